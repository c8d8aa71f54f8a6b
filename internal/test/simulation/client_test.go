package simulation

import (
	"fmt"
	"time"
)

// A kind is what an operation does.
type kind uint8

const (
	appendItem kind = iota
	readList
	setRegister
	readRegister
	addEvent
	readScore
	createBoard
	setExpiring
	publish
)

// An operation is a command, with all its attempts.
type operation struct {
	kind kind
	id   int // which is also the value that it writes
	reply
	calledAt, returnedAt time.Duration
}

func (op *operation) item() string { return fmt.Sprint(op.id, ",") }

func (op *operation) line() string {
	switch op.kind {
	case appendItem:
		return fmt.Sprintf("APPEND %s %s", listKey, op.item())
	case readList:
		return "GET " + listKey
	case setRegister:
		return fmt.Sprintf("SET %s %d", registerKey, op.id)
	case readRegister:
		return "GET " + registerKey
	case addEvent:
		return fmt.Sprintf("RANK.ADD %s player %d ID %[2]d", boardKey, op.id)
	case readScore:
		return fmt.Sprintf("ZSCORE %s player", boardKey)
	case createBoard:
		return fmt.Sprintf("RANK.CREATE %s PERIOD all PERIOD hour KEEP 1", boardKey)
	case setExpiring:
		return fmt.Sprintf("SET %s %d PX 300", expiringKey, op.id)
	}
	return fmt.Sprintf("PUBLISH %s %d", channel, op.id)
}

// A client runs one operation at a time, until the faults stop.
type client struct {
	world  *world
	kinds  []kind
	server *machine
	// roaming is the odds that it leaves a node which has answered.
	roaming float64
}

func (w *world) addClient(roaming float64, kinds ...kind) {
	w.clients++
	(&client{w, kinds, pick(w, w.machines...), roaming}).next()
}

func (c *client) next() {
	w := c.world
	if w.isCalm {
		w.clients--
		return
	}
	k := pick(w, c.kinds...)
	if w.now < w.lullUntil {
		k = readList
	} else if k == addEvent && !w.history.hasBoard {
		k = createBoard
	}
	w.after(w.upTo(pick(w, 5*ms, 150*ms)), func() { c.attempt(w.begin(k), c.next) })
}

// attempt sends an event again until it is answered, once it may have counted.
func (c *client) attempt(op *operation, done func()) {
	w, m, isOver := c.world, c.server, false
	shown := m.shown
	end := func(r reply) {
		if isOver {
			return
		}
		isOver = true
		w.note("%s gives operation %d of kind %d outcome %d, %d bytes", m, op.id, op.kind, r.outcome, len(r.text))
		if r.outcome != answered || w.chance(c.roaming) {
			c.server = pick(w, w.target(), pick(w, w.machines...))
		}
		if op.kind == addEvent && (r.outcome == unknown || r.outcome == refused && op.outcome == unknown) {
			op.outcome = unknown
			w.after(w.upTo(100*ms), func() { c.attempt(op, done) })
			return
		}
		op.reply, op.returnedAt = r, w.now
		w.checkReply(op, m, shown)
		done()
	}
	if m.process == nil {
		end(reply{outcome: refused})
		return
	}
	p := m.process
	p.after(w.upTo(ms), func() {
		p.serve(op.line(), func(r reply) { w.after(w.upTo(ms), func() { end(r) }) })
	})
	w.after(pick(w, 300*ms, 3*time.Second), func() { end(reply{outcome: unknown}) })
}

// readFromLeader tries until a leader has answered.
func (w *world) readFromLeader(k kind) string {
	var last *operation
	var try func()
	try = func() {
		op := w.begin(k)
		(&client{world: w, server: w.target()}).attempt(op, func() {
			if op.outcome == answered && op.fromLeader {
				last = op
			} else {
				w.after(100*ms, try)
			}
		})
	}
	try()
	w.await(func() error { return unless(last != nil, "no leader answers a read") })
	return last.text
}
