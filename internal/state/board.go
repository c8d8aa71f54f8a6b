package state

import (
	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/value/board"
)

// A Board is a board as the value of a key. It is [keyspace.Timed]. It may lag behind the
// recorded time, so use it only through [Tx.Board].
type Board struct{ *board.Board }

// Type is that of the board's first view.
func (*Board) Type() string { return "zset" }

// Encoding gives Redis's name for the nearest of its forms.
func (*Board) Encoding() string { return "skiplist" }

// Clone is as in [keyspace.Value].
func (b *Board) Clone() keyspace.Value { return &Board{b.Board.Clone()} }

// Size returns the bytes of heap that the value takes, itself included.
func (b *Board) Size() int { return paged.SizeOf(b) + paged.SizeOf(b.Board) + b.Board.Size() }

// Encode is as in [keyspace.Value].
func (b *Board) Encode(e *codec.Encoder) {
	e.Uint(kindBoard)
	b.Board.Encode(e)
}

// Board returns the board that a key holds, as of the present and ready for any use, or nil.
// If time has changed it since the latest record, that is recorded first. Where nothing can
// be, the board stays as the records have left it.
func (tx *Tx) Board(key []byte) *Board {
	if _, isBoard := tx.Get(key).(*Board); !isBoard {
		return nil
	}
	b := tx.catchUp(key)
	now := tx.BoardTime()
	switch changesAt := b.ChangesAt(); {
	case now < changesAt:
		b.Advance(now)
	case tx.recorder.promised > 0 || tx.Reserve(RecordSize(key)) == nil: // a write has room already
		b.Advance(now)
		tx.recordJournal(key, b, nil)
		tx.Aged(key)
	default:
		b.Advance(changesAt - 1)
	}
	return b
}

// BoardAtRest is Board under a shared lock, for [board.Board.IsReady] views alone. If the board has
// time to catch up with, it returns false.
func (tx *Tx) BoardAtRest(key []byte) (_ *Board, ok bool) {
	b, isBoard := tx.Get(key).(*Board)
	return b, !isBoard || b.IsAtRest(&tx.state.time.Load().Time, tx.BoardTime())
}

// catchUp returns a key's board as of the recorded time. That changes no state: it is what
// the records already imply.
func (tx *Tx) catchUp(key []byte) *Board {
	b, t := tx.Edit(key).(*Board), tx.state.time.Load()
	hasAged := b.ChangesAt() <= t.Now
	b.CatchUp(&t.Time)
	if hasAged {
		tx.Aged(key)
	}
	return b
}

// CreateBoard makes a missing key a new board.
func (tx *Tx) CreateBoard(key []byte, def *board.Definition) error {
	if err := tx.addZone(def.Calendar.Zone); err != nil {
		return err
	}
	b := &Board{board.New()}
	b.Define(def, &tx.state.time.Load().Time, tx.BoardTime())
	tx.Tx.Put(key, b, keyspace.Never)
	tx.SaveBoard(key, b)
	return nil
}

// SaveBoard completes whatever changes have been made to a board. After a [board.Board.Replace],
// sources are the keys of its sets. The record names those, since a copy could take so long to
// commit that it would hold up every client of the board.
func (tx *Tx) SaveBoard(key []byte, b *Board, sources ...[]byte) {
	hasChanged := tx.recordJournal(key, b, sources)
	if hasChanged {
		tx.Writes++
		tx.Changed(key)
	}
}

func (tx *Tx) recordJournal(key []byte, b *Board, sources [][]byte) (hasChanged bool) {
	return b.FlushJournal(func(journal []byte) {
		if tx.recorder.log == nil {
			return
		}
		for _, source := range sources {
			tx.recorder.begin(opSource, tx.DB, source)
		}
		tx.recorder.begin(opBoard, tx.DB, key).Bytes(journal)
	})
}

// ReplayBoard has replay change a key's board, or a new one that then replaces the key's value.
func (tx *Tx) ReplayBoard(key []byte, replay func(*board.Board) error) error {
	b, exists := tx.Edit(key).(*Board)
	if !exists {
		b = &Board{board.New()}
	}
	switch err := replay(b.Board); {
	case err != nil:
		return err
	case exists:
		tx.Changed(key)
	default:
		tx.Tx.Put(key, b, keyspace.Never)
	}
	return nil
}

// eachBoard visits the boards of every database, each as of the recorded time. It needs
// LockAll, and a transaction to which none is overdue.
func (tx *Tx) eachBoard(visit func(key []byte, b *Board)) {
	selected := tx.DB
	for tx.DB = range keyspace.Databases {
		for _, key := range tx.Database().TimedKeys() {
			visit(key, tx.catchUp(key))
		}
	}
	tx.DB = selected
}
