// Package peertest gives a test a real Redis to compare with.
package peertest

import (
	"errors"
	"os"
	"testing"

	"github.com/rankd/rankd/internal/peer"
)

// RequireRedis returns the command line that serves Redis. If Redis is not
// installed it skips the test, or fails it when $CI is set: there a skip would
// hide lost coverage.
func RequireRedis(t testing.TB) (command []string) {
	t.Helper()
	command, err := peer.Redis.Command()
	if errors.Is(err, peer.ErrNotInstalled) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return command
}

// Redis starts an empty Redis with no persistence, passing it any further
// arguments, and stops it when the test ends. It skips as [RequireRedis] does.
func Redis(t testing.TB, args ...string) (addr string) {
	t.Helper()
	server, err := peer.Start(append(RequireRedis(t), args...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Stop(); err != nil {
			t.Error(err)
		}
	})
	return server.Addr()
}
