//go:build !linux

package poller

import (
	"errors"
	"net"
)

// A Poller cannot be made on this system.
type Poller struct{}

// New fails.
func New() (*Poller, error) { return nil, errors.ErrUnsupported }

// Adopt returns conn.
func (*Poller) Adopt(conn net.Conn) net.Conn { return conn }

// Close does nothing.
func (*Poller) Close() {}
