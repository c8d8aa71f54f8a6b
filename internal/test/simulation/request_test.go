package simulation

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/commit/replica"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
)

var table = command.NewTable()

// An outcome is what a client learns of a command.
type outcome uint8

const (
	unknown outcome = iota // the connection has closed, or the client has given up
	refused
	answered
)

type reply struct {
	outcome
	text       string // the last line, which is "" for a null
	fromLeader bool
}

// serve takes a command through the steps that a server does. The process may pause between any two.
func (p *process) serve(line string, answer func(reply)) {
	isRead := strings.HasPrefix(line, "GET") || strings.HasPrefix(line, "ZSCORE")
	p.waiters = append(p.waiters, func() bool {
		view := p.view
		switch {
		case view.IsChanging && (view.Term == nil || !isRead):
			return false
		case view.Refusal != nil, view.Term == nil && !isRead:
			answer(reply{outcome: refused})
		default:
			p.withState(p.stall(), func() { p.execute(line, view, answer) })
		}
		return true
	})
}

// stall returns how long a command takes over a step.
func (p *process) stall() time.Duration {
	w := p.world
	if !w.isCalm && w.chance(0.0005) {
		p.pause(w.upTo(2 * time.Second))
	}
	return w.latency(pick(w, ms/4, ms/4, 3*ms))
}

func (p *process) execute(line string, view *replica.View, answer func(reply)) {
	call := newCall(p.node.State, p.wall)
	result := reply{outcome: refused, fromLeader: view.Term != nil}
	err := runCommand(call, line)
	if err == nil {
		lines := strings.Fields(string(call.Reply.Bytes()))
		result.outcome, result.text = answered, strings.TrimPrefix(lines[len(lines)-1], "$-1")
	}
	p.isLocked = true
	p.after(p.stall(), func() {
		call.Unlock() // which appends the record
		p.isLocked = false
		p.after(p.stall(), func() {
			p.awaitClaim(replica.Claim{Position: call.Tx.Observed(), View: view, ReadAt: p.Now()}, result, answer)
		})
	})
}

func (p *process) awaitClaim(claim replica.Claim, result reply, answer func(reply)) {
	isDone := func() bool {
		holds, err := p.node.Ledger.Check(claim)
		if holds {
			answer(result)
		} else if err != nil {
			answer(reply{outcome: unknown})
		}
		return holds || err != nil
	}
	if done := isDone(); !done {
		p.node.Flush()
		p.waiters = append(p.waiters, isDone)
	}
}

func newCall(s *state.State, clock func() int64) *command.Call {
	return &command.Call{Tx: s.NewTx(clock), Reply: new(protocol.Writer)}
}

// runCommand leaves the command's keys locked.
func runCommand(c *command.Call, line string) error {
	args := bytes.Fields([]byte(line))
	if string(args[0]) == "PUBLISH" { // which belongs to the server, not the table
		if err := cmp.Or(c.Lock(args[1:2], keyspace.Hint{}, 0), c.Reserve(state.RecordSize(args...))); err != nil {
			return err
		}
		c.Tx.NotePublish(false, args[1], args[2])
		return c.OK()
	}
	spec, err := table.Resolve(args)
	if err != nil {
		panic(err)
	}
	if err := cmp.Or(c.Lock(c.KeysOf(spec, args), keyspace.Hint{}, 0), c.Reserve(spec.RecordSize(args))); err != nil {
		return err
	}
	return c.Run(spec, args)
}
