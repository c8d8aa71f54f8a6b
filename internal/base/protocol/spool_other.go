//go:build !unix

package protocol

import "net"

// nonblockingWriter leaves every write to the spool's goroutine.
func nonblockingWriter(net.Conn) func([]byte) int { return writeNothing }
