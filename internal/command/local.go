package command

import (
	"io"
	"slices"

	"github.com/rankd/rankd/internal/board"
	"github.com/rankd/rankd/internal/session"
	"github.com/rankd/rankd/protocol"
)

// A Local runs commands with no connection. Its blocking commands do not wait.
type Local struct{ client *Client }

// NewLocal returns a client for use by one goroutine. Close must follow.
func (s *Server) NewLocal() *Local {
	opened := s.hub.OpenLocal()
	if s.isObserver {
		opened.Role = session.Reader
	}
	return &Local{s.newClient(opened, new(protocol.Writer))}
}

// Do runs commands and returns their replies, which are valid until the next call.
// If their writes cannot be made durable it returns nil.
func (l *Local) Do(batch []protocol.Command) []byte {
	if l.run(batch) != nil {
		return nil
	}
	return l.client.reply.Bytes()
}

// Stream is Do for a reply of any size, which is produced as fast as out takes it.
// No lock is held meanwhile, so out may use another Local.
func (l *Local) Stream(command protocol.Command, out io.Writer) error {
	if err := l.run([]protocol.Command{command}); err != nil {
		return err
	}
	_, err := l.client.reply.WriteTo(out)
	return err
}

func (l *Local) run(batch []protocol.Command) error {
	l.client.reply.Reset()
	for len(batch) > 0 {
		batch = batch[l.client.Handle(batch):]
	}
	return l.client.Settle()
}

// Definition returns the first field of RANK.INFO without the cost of the rest, which
// reads every view. It returns nil if the key is not a board.
func (l *Local) Definition(key []byte) *board.Definition {
	tx := l.client.Tx
	tx.Lock([][]byte{key})
	defer tx.Unlock()
	b, isBoard := tx.Get(key).(*boardValue)
	if !isBoard {
		return nil
	}
	def := *b.Definition()
	def.Views = slices.Clone(def.Views)
	return &def
}

// Close ends the client's session.
func (l *Local) Close() {
	l.client.reply.Reset() // which releases what an unsent reply holds
	l.client.Close()
}
