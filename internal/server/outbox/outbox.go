// Package outbox holds a client's messages back until what they tell of is committed.
package outbox

import (
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
)

// An Outbox is how other goroutines reach a client.
type Outbox struct {
	ClientID int64
	Conn     *protocol.Conn
	// Dependencies must be waited for before anything leaves by Conn.
	Dependencies keyspace.Dependencies
}

// Push is [protocol.Conn.Push] for a message that depends on a transaction.
func (o *Outbox) Push(after keyspace.Dependency, size int, write func(*protocol.Writer)) (isOpen bool) {
	o.Dependencies.Add(after)
	return o.Conn.Push(size, write)
}
