package peertest

import (
	"testing"

	"github.com/rankd/rankd/internal/test/peer"
)

// NewCertificate makes a certificate whose files last as long as the test.
func NewCertificate(t testing.TB) peer.Certificate {
	t.Helper()
	c, err := peer.NewCertificate(t.TempDir())
	if err != nil {
		t.Fatalf("making a certificate: %v", err)
	}
	return c
}
