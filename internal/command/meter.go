package command

import (
	"bytes"
	"time"

	"github.com/rankd/rankd/protocol"
)

// Reading the clock costs a tenth of a quick command. So a streak, a few quick commands in
// a row, is timed as one, and they share its time. Whatever may be slow by itself ends
// its streak, which lets the slow log name it.
type streak struct {
	calls int
	kinds []kindInStreak
	room  [4]kindInStreak
	// isHeavy says that its commands have long replies, so other kinds would not get a
	// fair share.
	isHeavy bool

	// Of the latest command:
	spec  *spec
	args  [][]byte
	alone bool // whether it is the one to have taken the time
	// unfinished, if set, takes the time in place of the slow log; see streamMetered.
	unfinished *time.Duration
}

type kindInStreak struct {
	spec  *spec
	calls int
}

const (
	// quickTime is the most that a command is taken to cost when another is to blame.
	quickTime = time.Microsecond
	// Up to these, a command is quick.
	fewArguments, fewMembers, shortReply = 16, 64, 1 << 10
	// A slow log with a lower threshold, in microseconds, has every command timed.
	fineThreshold = 1000
)

// startClock leaves the time until now out of the next streak.
func (c *Client) startClock() { c.ActiveAt = time.Since(c.engine.Started) }

// runMetered is run, with its statistics.
func (c *Client) runMetered(s *spec, args [][]byte) {
	st := &c.streak
	// What reports on the server must find the commands before it counted.
	reports := s.flags&(admin|counts) != 0
	if s != st.spec && (reports || st.isHeavy || st.isFull()) {
		c.endStreak()
	}
	before := c.reply.Len()
	if c.run(s, args) != nil {
		c.server.tallies[s.number].failed.Add(1)
	}

	if s != st.spec && st.isFull() { // EXEC has added its own commands
		c.endStreak()
	}
	st.add(s, args)
	c.Command = s.name
	c.Commands++
	st.isHeavy = st.isHeavy || c.reply.Len()-before > shortReply
	mayBeSlow := c.Tx.HasWaited() || len(args) > fewArguments || c.work > fewMembers || st.unfinished != nil
	timesAll := uint64(c.engine.Tunables.SlowerThan.Load()) < fineThreshold // not -1, which logs nothing
	st.alone = mayBeSlow || reports || timesAll || st.isHeavy && len(st.kinds) > 1
	if st.alone || st.calls == window {
		c.endStreak()
	}
}

// isFull reports whether there is no room for another kind of command.
func (st *streak) isFull() bool { return len(st.kinds) == len(st.room) }

func (st *streak) add(s *spec, args [][]byte) {
	st.spec, st.args = s, args
	st.calls++
	for i := range st.kinds {
		if st.kinds[i].spec == s {
			st.kinds[i].calls++
			return
		}
	}
	st.kinds = append(st.room[:len(st.kinds)], kindInStreak{s, 1})
}

func (c *Client) endStreak() {
	st := &c.streak
	if st.calls > 0 && !c.server.isObserver {
		began := c.ActiveAt
		c.startClock()
		c.account(st, c.ActiveAt-began)
	}
	st.calls, st.kinds, st.isHeavy, st.args, st.unfinished = 0, nil, false, nil, nil
}

func (c *Client) account(st *streak, took time.Duration) {
	c.engine.Stats.Commands.Add(int64(st.calls))

	// The latest command gets what the shares of the others leave.
	share := took / time.Duration(st.calls)
	if st.alone {
		share = min(share, quickTime)
	}
	latest := took - share*time.Duration(st.calls-1)
	for _, kind := range st.kinds {
		t, total := &c.server.tallies[kind.spec.number], share*time.Duration(kind.calls)
		if kind.spec == st.spec {
			total += latest - share
		}
		t.calls.Add(int64(kind.calls))
		t.nanoseconds.Add(int64(total))
	}
	if st.alone && st.calls > 1 {
		c.server.latencies.add(st.calls-1, share)
		c.server.latencies.add(1, latest)
	} else {
		c.server.latencies.add(st.calls, latest)
	}

	if st.unfinished != nil {
		*st.unfinished = latest
	} else if c.isSlow(latest) {
		c.noteSlow(st.spec, st.args, latest)
	}
}

func (c *Client) isSlow(took time.Duration) bool {
	limit := c.engine.Tunables.SlowerThan.Load()
	return limit >= 0 && took.Microseconds() >= limit
}

// streamMetered is [protocol.Writer.Stream] for a command that does
// its real work in the stream. That counts as its time, less the waits for the client.
func (c *Client) streamMetered(args [][]byte, produce func(w *protocol.Writer, flush func() bool)) {
	s, underLock, kept := c.spec, new(time.Duration), make([][]byte, len(args))
	for i, arg := range args {
		kept[i] = bytes.Clone(arg)
	}
	c.streak.unfinished = underLock
	c.reply.Stream(func(w *protocol.Writer, flush func() bool) {
		var worked time.Duration
		resumed := time.Now()
		produce(w, func() bool {
			worked += time.Since(resumed)
			defer func() { resumed = time.Now() }()
			return flush()
		})
		worked += time.Since(resumed)
		c.server.tallies[s.number].nanoseconds.Add(int64(worked))
		if took := *underLock + worked; c.isSlow(took) && !c.server.isObserver {
			c.noteSlow(s, kept, took)
		}
	})
}
