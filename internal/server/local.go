package server

import (
	"bytes"
	"io"
	"slices"

	"github.com/rankd/rankd/internal/base/memory"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/server/auth"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/board"
)

// A Local runs commands with no connection. Its blocking commands do not wait.
type Local struct {
	client *Client
	held   memory.Share
}

// NewLocal returns a client for use by one goroutine. Close must follow.
func (s *Server) NewLocal() *Local { return &Local{client: s.newClient(new(protocol.Writer))} }

// NewObserver is NewLocal for a client that can only read, and whose commands show in no
// statistics and no slow log.
func (s *Server) NewObserver() *Local {
	l := s.NewLocal()
	l.client.Role, l.client.meter.Stats = auth.Reader, nil
	return l
}

// Do runs commands and returns their replies, which are valid until the next call.
// If their writes cannot be made durable it returns nil.
func (l *Local) Do(batch []protocol.Command) []byte {
	if err := l.run(batch); err != nil {
		return nil
	}
	return l.client.Reply.Bytes()
}

// Stream is Do for a reply of any size, which is produced as fast as out takes it.
// No lock is held meanwhile, so out may use another Local.
func (l *Local) Stream(command protocol.Command, out io.Writer) error {
	if err := l.run([]protocol.Command{command}); err != nil {
		return err
	}
	_, err := l.client.Reply.WriteTo(out)
	return err
}

func (l *Local) run(batch []protocol.Command) error {
	l.client.Reply.Reset()
	l.client.view, l.client.hasLeft = nil, false // which a change of leader may have left
	for len(batch) > 0 {
		l.client.Reply.Bytes() // ends the streams so far, whose memory the next command might wait for
		batch = batch[l.client.Handle(batch):]
	}
	return l.client.Settle()
}

// Definition returns the first field of RANK.INFO without the cost of the rest, which
// reads every view. It returns nil if the key is not a board.
func (l *Local) Definition(key []byte) (def *board.Definition) {
	l.inspect(key, func(b *state.Board) {
		def = new(*b.Definition())
		def.Views, def.Dimensions = slices.Clone(def.Views), slices.Clone(def.Dimensions)
	})
	return def
}

// Meta returns what RANK.META reads for each member, or nil, with no reply to parse.
// If that is long, it answers only for the first of them.
func (l *Local) Meta(key []byte, members ...[]byte) ([][]byte, error) {
	metas, size := make([][]byte, len(members)), 0
	for first := 0; first < len(metas); first += command.Window {
		l.inspect(key, func(b *state.Board) {
			for i := first; i < min(first+command.Window, len(metas)); i++ {
				metas[i] = bytes.Clone(b.Meta(members[i]))
				size += len(metas[i])
				if size >= command.ShortRead {
					metas = metas[:i+1]
				}
			}
		})
	}
	return metas, l.client.Settle()
}

// ScanRankings is a step of SCAN that visits only boards and sorted sets, and tells them apart.
// Every key is locked meanwhile, and a name is valid only during its visit.
func (l *Local) ScanRankings(cursor uint64, visit func(key []byte, isBoard bool)) (next uint64, scanned int) {
	tx := l.client.Tx
	tx.LockAll()
	defer tx.Unlock()
	next = tx.Database().Scan(cursor, command.LongWork, func(key []byte, value keyspace.Value) {
		scanned++
		if _, isBoard := value.(keyspace.Timed); isBoard || value.Type() == "zset" {
			visit(key, isBoard)
		}
	})
	return next, scanned
}

// Hold charges the budget of long reads, until Close, for what the caller makes of a reply.
func (l *Local) Hold(bytes int) {
	if bytes >= command.ShortRead {
		l.client.Budget.Resize(&l.held, l.held.Size()+bytes)
	}
}

// inspect calls read under the key's lock, if the key is a board.
func (l *Local) inspect(key []byte, read func(*state.Board)) {
	tx := l.client.Tx
	tx.Lock([][]byte{key})
	defer tx.Unlock()
	if b := tx.Board(key); b != nil {
		read(b)
	}
}

// Close ends the client.
func (l *Local) Close() {
	l.client.Reply.Reset() // which releases what an unsent reply holds
	if l.held.Size() > 0 {
		l.client.Budget.Resize(&l.held, 0)
	}
	l.client.Close()
}
