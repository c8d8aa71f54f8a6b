package failover

import (
	"net"
	"testing"

	"github.com/rankd/rankd/internal/base/freeport"
)

// FreeAddr is [freeport.Next].
func FreeAddr(t testing.TB) string {
	t.Helper()
	addr, err := freeport.Next()
	if err != nil {
		t.Fatal(err)
	}
	return addr.String()
}

// Port returns the port of an address from [FreeAddr].
func Port(addr string) string {
	_, port, _ := net.SplitHostPort(addr)
	return port
}
