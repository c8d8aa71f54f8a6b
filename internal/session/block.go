package session

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/protocol"
)

// A Taker is what a blocking command wants from a key. Its methods run on the
// goroutine and in the transaction of whichever client fills the key.
type Taker interface {
	// CanTake reports whether a key's value, which may be nil, has what it wants.
	CanTake(keyspace.Value) bool
	// Take takes it, and writes the command's reply.
	Take(tx *keyspace.Tx, key []byte, reply *protocol.Writer)
}

type waiter struct {
	taker Taker
	keys  [][]byte
	// The wait ends once: by an offer from one of the keys, by the timeout, or by
	// the client's leaving. Whichever comes first sets ended and closes done.
	ended  atomic.Bool
	done   chan struct{}
	served bool
	reply  protocol.Writer
}

func (w *waiter) Offer(tx *keyspace.Tx, key []byte) (done bool) {
	if !w.taker.CanTake(tx.Get(key)) {
		return false
	}
	if !w.ended.Swap(true) {
		// If a transaction has filled several of the keys, the first one named wins.
		first := slices.IndexFunc(w.keys, func(key []byte) bool { return tx.IsFilled(key) && w.taker.CanTake(tx.Get(key)) })
		w.taker.Take(tx, w.keys[first], &w.reply)
		w.served = true
		close(w.done)
	}
	return true
}

func (w *waiter) giveUp() {
	if !w.ended.Swap(true) {
		close(w.done)
	}
}

// An Ending is how a wait ended.
type Ending uint8

// The endings.
const (
	Served Ending = iota
	TimedOut
	Left // the client disconnected, or the server is closing
)

// Block queues on keys, which must be locked, and waits with no lock held until
// taker has been served, whose reply it then writes.
//
// A timeout of 0 is none. It runs on real time, as the client's own timeouts do.
func (s *Session) Block(keys [][]byte, timeout time.Duration, taker Taker) Ending {
	named := map[string]bool{}
	keys = slices.DeleteFunc(slices.Clone(keys), func(key []byte) bool {
		repeated := named[string(key)]
		named[string(key)] = true
		return repeated
	})
	w := &waiter{taker: taker, keys: keys, done: make(chan struct{})}
	w.reply.RESP3 = s.Conn.Writer().RESP3
	for _, key := range keys {
		s.Tx.Enqueue(key, w)
	}
	s.Tx.Unlock()
	if timeout > 0 {
		defer time.AfterFunc(timeout, w.giveUp).Stop()
	}

	s.publish(true)
	connected := s.Conn.Await(w.done)
	w.giveUp()
	<-w.done

	s.Tx.Lock(keys)
	for _, key := range keys {
		s.Tx.Dequeue(key, w)
	}
	s.Tx.Unlock()
	s.Conn.Writer().Raw(w.reply.Bytes())
	switch {
	case !connected:
		return Left
	case w.served:
		return Served
	}
	return TimedOut
}
