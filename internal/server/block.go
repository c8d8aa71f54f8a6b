package server

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
)

type waiter struct {
	taker command.Taker
	keys  [][]byte
	// The wait ends once: by an offer from one of the keys, by the timeout, or by
	// the client's leaving. Whichever comes first sets ended and closes done.
	ended atomic.Bool
	done  chan struct{}
	// An offer either serves it, or leaves that to the waiter itself.
	wasOffered, wasServed bool
	reply                 protocol.Writer
}

func (w *waiter) Offer(tx *state.Tx, locked [][]byte, key []byte) (done bool) {
	if !w.taker.CanTake(tx.Get(key)) {
		return false
	}
	hadEnded := w.ended.Swap(true)
	if hadEnded {
		return true
	}
	defer close(w.done)
	w.wasOffered = true
	if to := w.taker.Destination(); to != nil {
		// Waiting for that could deadlock with a script that has it.
		isReady := tx.TryExtend(locked, to) && tx.Reserve(state.RecordSize(key, to)) == nil
		if !isReady {
			return true
		}
	}
	// If a transaction has filled several of the keys, the first one named wins.
	first := slices.IndexFunc(w.keys, func(key []byte) bool { return tx.Listeners().IsFilled(key) && w.taker.CanTake(tx.Get(key)) })
	w.taker.Take(tx, w.keys[first], &w.reply)
	w.wasServed = true
	return true
}

func (w *waiter) giveUp() {
	hadEnded := w.ended.Swap(true)
	if !hadEnded {
		close(w.done)
	}
}

// Block is as in [command.Caller]. A timeout runs on real time, as the client's own do. A
// client with no connection does not wait.
func (c *Client) Block(keys [][]byte, timeout time.Duration, taker command.Taker) (timedOut bool, _ error) {
	if c.Conn == nil {
		return true, nil
	}
	c.meter.Stop()
	defer c.meter.Start()
	c.Command = c.Spec.Name
	named := map[string]bool{}
	keys = slices.DeleteFunc(slices.Clone(keys), func(key []byte) bool {
		repeated := named[string(key)]
		named[string(key)] = true
		return repeated
	})
	for deadline := time.Now().Add(timeout); ; timeout = min(timeout, max(time.Until(deadline), 1)) {
		w := c.waitInLine(keys, timeout, taker)
		c.Reply.Raw(w.reply.Bytes())
		if w.wasServed || !w.wasOffered || c.hasLeft {
			return !w.wasServed && !c.hasLeft, nil
		}
		// Only a move is left to serve itself, and it has one key to take from.
		if err := c.Lock(c.Keys, keyspace.Hint{}, 0); err != nil {
			return false, err
		}
		if err := c.Reserve(state.RecordSize(c.Keys...)); err != nil {
			return false, err
		}
		if taker.CanTake(c.Tx.Get(keys[0])) {
			taker.Take(c.Tx, keys[0], c.Reply)
			return false, nil
		}
	}
}

// waitInLine takes keys that are locked, and returns with none.
func (c *Client) waitInLine(keys [][]byte, timeout time.Duration, taker command.Taker) *waiter {
	w := &waiter{taker: taker, keys: keys, done: make(chan struct{})}
	w.reply.RESP3 = c.Reply.RESP3
	for _, key := range keys {
		c.Tx.Listeners().Enqueue(key, w)
	}
	c.Tx.Unlock()
	if timeout > 0 {
		defer time.AfterFunc(timeout, w.giveUp).Stop()
	}

	c.updateStatus(true)
	connected := c.Conn.Await(w.done)
	w.giveUp()
	<-w.done

	c.Tx.Lock(keys)
	for _, key := range keys {
		c.Tx.Listeners().Dequeue(key, w)
	}
	c.Tx.Unlock()
	c.hasLeft = !connected
	return w
}
