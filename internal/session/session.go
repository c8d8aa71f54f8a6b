// Package session is what a connection carries from one command to the next: its
// identity, its database, an open MULTI, the keys that it watches, and its place
// in the queues of a blocking command. It knows no command.
package session

import (
	"github.com/rankd/rankd/internal/engine"
	"github.com/rankd/rankd/internal/keyspace"
)

// A Session belongs to one goroutine.
type Session struct {
	ID                      int64
	Name                    string
	Library, LibraryVersion string // as given to CLIENT SETINFO

	// Tx is the way into the keyspace, and knows the selected database.
	Tx *keyspace.Tx
	// Multi is the open transaction, or nil.
	Multi *Multi

	engine  *engine.Engine
	watched watchList
}

// Open starts a session. Close must follow.
func Open(e *engine.Engine) *Session {
	e.Stats.Clients.Add(1)
	return &Session{ID: e.Stats.Connections.Add(1), Tx: e.NewTx(), engine: e}
}

// Reset returns to the state of a new session, keeping the ID and the library.
func (s *Session) Reset() {
	s.Unwatch()
	s.Name, s.Multi, s.Tx.DB = "", nil, 0
}

// Close ends the session.
func (s *Session) Close() {
	s.Unwatch()
	s.engine.Stats.Clients.Add(-1)
}
