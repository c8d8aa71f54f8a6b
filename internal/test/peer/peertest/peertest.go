// Package peertest gives a test what lies outside rankd: a real Redis to compare
// with, other programs, and a certificate.
package peertest

import (
	"testing"

	"github.com/rankd/rankd/internal/test/peer"
)

// RequireRedis returns the command line that serves Redis. It skips as [Require] does.
func RequireRedis(t testing.TB) (command []string) {
	t.Helper()
	command, err := peer.Redis.Command()
	Require(t, err)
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
