package state

import (
	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/keyspace"
)

// A Tx is a [keyspace.Tx] whose writes are recorded. A value from Edit may be changed only
// by the methods of this package that take it.
type Tx struct {
	keyspace.Tx
	state    *State
	recorder recorder
	// Writes counts the changes so far, apart from what time brought.
	Writes int
}

// NewTx returns a transaction for one goroutine, which reads Unix milliseconds from clock.
func (s *State) NewTx(clock func() int64) *Tx { return s.newTx(clock, s.log) }

// timelessTx returns a transaction that records nothing, and to which no key is overdue.
func (s *State) timelessTx() *Tx { return s.newTx(nil, nil) }

func (s *State) newTx(clock func() int64, log Log) *Tx {
	tx := &Tx{state: s, recorder: recorder{state: s, log: log}}
	var journal keyspace.Journal
	if log != nil {
		journal = &tx.recorder
	}
	tx.Tx = s.keys.NewTx(clock, journal)
	return tx
}

// Reserve makes sure that the log will take size more bytes of records, before the change
// that they will record. It lasts until the locks are let go.
func (tx *Tx) Reserve(size int) error { return tx.recorder.reserve(size) }

// EndCommand says that what has been recorded so far is whole commands or whole
// transactions. If the locks are then narrowed, that part goes to the log.
func (tx *Tx) EndCommand() {
	r := &tx.recorder
	r.complete, r.selected = len(r.record.Buffer), nil
}

// note counts a change to a key, and returns where the fields of its operation go, or nil
// if there is no log. It comes after the change, which may have recorded an expiry.
func (tx *Tx) note(op opcode, key []byte) *codec.Encoder {
	tx.Writes++
	if tx.recorder.log == nil {
		return nil
	}
	return tx.recorder.begin(op, tx.DB, key)
}

// Expire removes a key if it is overdue, and that can be recorded here.
func (tx *Tx) Expire(key []byte) {
	if tx.IsOverdue(key) && tx.Reserve(RecordSize(key)) == nil {
		tx.Edit(key)
	}
}

// NotePublish records a message, for other nodes to deliver. There must be a log.
func (tx *Tx) NotePublish(isShard bool, channel, message []byte) {
	e := &tx.recorder.record
	e.Uint(uint64(opPublish))
	if isShard {
		e.Int(1)
	} else {
		e.Int(0)
	}
	e.Bytes(channel)
	e.Bytes(message)
}

// A Waiter queues for something to take from a key; see [keyspace.Listeners.Enqueue].
type Waiter interface {
	// Offer is called with the transaction that changed the key and the keys that it has
	// locked, and reports whether the waiter is done with the key.
	Offer(tx *Tx, locked [][]byte, key []byte) (done bool)
}

// ServeWaiters offers the keys that have changed to their queues. Call it at the
// end of each command or transaction, with the keys that it has locked.
func (tx *Tx) ServeWaiters(locked [][]byte) {
	if tx.Listeners().AnyFilled() {
		tx.Listeners().Serve(func(w any, key []byte) bool { return w.(Waiter).Offer(tx, locked, key) })
	}
}
