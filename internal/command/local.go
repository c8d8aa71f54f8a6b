package command

import (
	"bytes"
	"io"
	"slices"

	"github.com/rankd/rankd/internal/session"
	"github.com/rankd/rankd/internal/value/board"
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
func (l *Local) Definition(key []byte) (def *board.Definition) {
	l.inspect(key, func(b *boardValue) {
		def = new(*b.Definition())
		def.Views = slices.Clone(def.Views)
	})
	return def
}

// Meta returns what RANK.META reads for each member, or nil, with no reply to parse.
func (l *Local) Meta(key []byte, members ...[]byte) ([][]byte, error) {
	metas := make([][]byte, len(members))
	for first := 0; first < len(members); first += window {
		l.inspect(key, func(b *boardValue) {
			for i := first; i < min(first+window, len(members)); i++ {
				metas[i] = bytes.Clone(b.Meta(members[i]))
			}
		})
	}
	return metas, l.client.Settle()
}

// inspect calls read under the key's lock, if the key is a board.
func (l *Local) inspect(key []byte, read func(*boardValue)) {
	tx := l.client.Tx
	tx.Lock([][]byte{key})
	defer tx.Unlock()
	if b, isBoard := tx.Get(key).(*boardValue); isBoard {
		read(b)
	}
}

// Close ends the client's session.
func (l *Local) Close() {
	l.client.reply.Reset() // which releases what an unsent reply holds
	l.client.Close()
}
