package peertest

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/rankd/rankd/internal/test/peer"
)

// Program returns the path of an outside program that is on PATH, or named by its
// path. It skips as [Require] does.
func Program(t testing.TB, name string) (path string) {
	t.Helper()
	path, err := exec.LookPath(name)
	Require(t, err)
	return path
}

// Pinned returns the path of a program that scripts/install-tools keeps in a prefix
// of its own, such as Redis's "redis-cli". It skips as [Require] does.
func Pinned(t testing.TB, kind peer.Kind, name string) (path string) {
	t.Helper()
	path, err := peer.Find(kind, name)
	Require(t, err)
	return path
}

// Require takes the error from a search for something that a test needs and Go does
// not supply. If there is one it skips the test, or fails it when $CI is set: there
// a skip would hide lost coverage. A short run skips the test in any case.
func Require(t testing.TB, err error) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs an outside program")
	}
	if err == nil {
		return
	}
	reason := fmt.Sprintf("%v\nscripts/install-tools --all installs everything that the tests need", err)
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
