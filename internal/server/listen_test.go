package server

import (
	"strings"
	"testing"
)

// Only the address is checked here: no test listens beyond loopback.
func TestBindRule(t *testing.T) {
	for bind, isLoopback := range map[string]bool{
		"": true, "127.0.0.1": true, "127.0.0.2": true, "::1": true, "localhost": true,
		"0.0.0.0": false, "::": false, "192.0.2.1": false, "::ffff:192.0.2.1": false,
	} {
		_, err := (&Network{Bind: bind}).bindAddress(0, false)
		if isLoopback != (err == nil) || err != nil && !strings.Contains(err.Error(), "--requirepass-file") {
			t.Errorf("%q with no password: %v", bind, err)
		}
		if _, err := (&Network{Bind: bind}).bindAddress(0, true); err != nil {
			t.Errorf("%q with a password: %v", bind, err)
		}
	}
}
