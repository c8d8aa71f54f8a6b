// Package peertest gives a test a real Redis to compare with.
package peertest

import (
	"errors"
	"os"
	"testing"

	"github.com/rankd/rankd/internal/peer"
)

// Redis starts an empty Redis with no persistence, passing it any further
// arguments, and stops it when the test ends. If Redis is not installed the
// test is skipped, unless $CI is set: there a skip would hide lost coverage.
func Redis(t testing.TB, args ...string) (addr string) {
	t.Helper()
	command, err := peer.Redis.Command()
	if errors.Is(err, peer.ErrNotInstalled) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	server, err := peer.Start(append(command, args...)...)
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
