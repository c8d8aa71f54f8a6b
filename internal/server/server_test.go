package server

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/rankd/rankd/internal/base/protocol"
)

// start starts a server that the test may stop sooner, and then answers for how that ends.
func start(t *testing.T, options Options, network *Network) *Server {
	t.Helper()
	s, err := Start(options, network)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		select {
		case <-s.Done():
		default:
			if err := s.Close(); err != nil {
				t.Error(err)
			}
		}
	})
	return s
}

// startLocal returns the client of a server that has no files and no ports.
func startLocal(t *testing.T) *Local {
	t.Helper()
	local := start(t, Options{}, nil).NewLocal()
	t.Cleanup(local.Close)
	return local
}

// commandf returns a batch of one command, whose arguments are split at spaces.
func commandf(format string, args ...any) []protocol.Command {
	return []protocol.Command{bytes.Fields(fmt.Appendf(nil, format, args...))}
}
