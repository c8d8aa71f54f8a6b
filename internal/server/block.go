package server

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/state"
)

type waiter struct {
	taker command.Taker
	keys  [][]byte
	// The wait ends once: by an offer from one of the keys, by the timeout, or by
	// the client's leaving. Whichever comes first sets ended and closes done.
	ended  atomic.Bool
	done   chan struct{}
	served bool
	reply  protocol.Writer
}

func (w *waiter) Offer(tx *state.Tx, key []byte) (done bool) {
	if !w.taker.CanTake(tx.Get(key)) {
		return false
	}
	hadEnded := w.ended.Swap(true)
	if !hadEnded {
		// If a transaction has filled several of the keys, the first one named wins.
		first := slices.IndexFunc(w.keys, func(key []byte) bool { return tx.Listeners().IsFilled(key) && w.taker.CanTake(tx.Get(key)) })
		w.taker.Take(tx, w.keys[first], &w.reply)
		w.served = true
		close(w.done)
	}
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
func (c *Client) Block(keys [][]byte, timeout time.Duration, taker command.Taker) (timedOut bool) {
	if c.Conn == nil {
		return true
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
	c.Reply.Raw(w.reply.Bytes())
	c.hasLeft = !connected
	return connected && !w.served
}
