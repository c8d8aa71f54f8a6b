// Package peer finds and runs real servers for tests and benchmarks.
//
// A peer is a server that rankd is compared with: Redis or Valkey, at the
// version that scripts/install-tools pins. PATH is never searched, because
// replies and speed differ from one version to the next.
//
// A [Server] listens on loopback, keeps its files in a directory of its own,
// and leaves nothing behind once stopped.
package peer

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// A Kind names a peer, and the prefix that it is installed in.
type Kind string

// The peers.
const (
	Redis  Kind = "redis"
	Valkey Kind = "valkey"
)

// ErrNotInstalled is wrapped by the error for a program that is missing.
var ErrNotInstalled = errors.New("not installed: run scripts/install-tools")

// Find returns the path of one of a peer's programs, such as "redis-benchmark".
// It looks under $RANKD_TOOLS, or else under rankd in the user's cache directory.
func Find(kind Kind, program string) (path string, err error) {
	tools := os.Getenv("RANKD_TOOLS")
	if tools == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("%s is %w (%w)", program, ErrNotInstalled, err)
		}
		tools = filepath.Join(cache, "rankd")
	}
	want, err := filepath.Abs(filepath.Join(tools, string(kind), "bin", program))
	if err != nil {
		return "", err
	}
	if path, err = exec.LookPath(want); err != nil {
		return "", fmt.Errorf("%s is %w", want, ErrNotInstalled)
	}
	return path, nil
}

// Command returns the command line that serves the peer on loopback with no
// persistence. Arguments appended to it override those settings.
func (k Kind) Command() ([]string, error) {
	path, err := Find(k, string(k)+"-server")
	if err != nil {
		return nil, err
	}
	return []string{path, "--bind", loopback, "--save", "", "--appendonly", "no"}, nil
}
