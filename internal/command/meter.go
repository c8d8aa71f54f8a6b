package command

import (
	"bytes"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/protocol"
)

// Reading the clock costs a tenth of a quick command. So a streak, a few commands in
// a row that share a row of the table, is timed as one. Whatever may be slow by
// itself ends its streak, which lets the slow log name it.
type streak struct {
	spec  *spec
	args  [][]byte // of the latest
	calls int
	alone bool // whether the latest is the one to have taken the time
	// unfinished, if set, takes the time in place of the slow log; see streamMetered.
	unfinished *time.Duration
}

// tally is a command's statistics.
type tally struct{ calls, nanoseconds, rejected, failed atomic.Int64 }

// A Usage is how a command has been used.
type Usage struct {
	Name     string // as in "zadd" or "client|id"
	Calls    int64
	Time     time.Duration // including waits for locks, but not for the disk or the network
	Rejected int64         // before it ran
	Failed   int64
}

// CommandStats lists the commands that have been used, by name.
func (s *Server) CommandStats() (stats []Usage) {
	for _, row := range sortedSpecs(func(*spec) bool { return true }) {
		t := &s.tallies[row.number]
		stat := Usage{row.name, t.calls.Load(), time.Duration(t.nanoseconds.Load()), t.rejected.Load(), t.failed.Load()}
		if stat.Calls+stat.Rejected > 0 {
			stats = append(stats, stat)
		}
	}
	return stats
}

// ResetStats starts the statistics of commands and connections from zero.
func (s *Server) ResetStats() {
	for i := range s.tallies {
		t := &s.tallies[i]
		if t.calls.Load()|t.nanoseconds.Load()|t.rejected.Load()|t.failed.Load() != 0 { // a load is cheaper than a store
			for _, n := range []*atomic.Int64{&t.calls, &t.nanoseconds, &t.rejected, &t.failed} {
				n.Store(0)
			}
		}
	}
	for i := range s.latencies {
		if s.latencies[i].Load() != 0 {
			s.latencies[i].Store(0)
		}
	}
	s.hub.ResetTotals()
}

// startClock leaves the time until now out of the next streak.
func (c *Client) startClock() { c.ActiveAt = time.Since(c.engine.Started) }

// runMetered is run, with its statistics.
func (c *Client) runMetered(s *spec, args [][]byte) {
	if s != c.streak.spec {
		c.endStreak()
	}
	failed := c.run(s, args) != nil
	if s != c.streak.spec { // EXEC has had streaks of its own
		c.endStreak()
		c.streak.spec, c.Command = s, s.name
	}
	if failed {
		c.server.tallies[s.number].failed.Add(1)
	}

	const fewArguments, fineThreshold = 16, 1000 // microseconds
	st := &c.streak
	st.args, st.alone = args, s.flags&(admin|allKeys|counts) != 0 || len(args) > fewArguments || c.work >= longWork ||
		uint64(c.engine.Tunables.SlowerThan.Load()) < fineThreshold
	if st.calls++; st.alone || st.calls == window {
		c.endStreak()
	}
}

func (c *Client) endStreak() {
	st := &c.streak
	if st.calls == 0 || c.server.isObserver {
		st.args, st.calls = nil, 0
		return
	}
	began := c.ActiveAt
	c.startClock()
	took := c.ActiveAt - began

	t := &c.server.tallies[st.spec.number]
	t.calls.Add(int64(st.calls))
	t.nanoseconds.Add(int64(took))
	c.engine.Stats.Commands.Add(int64(st.calls))
	c.Commands += int64(st.calls)
	mean := took / time.Duration(st.calls)
	c.server.latencies.add(st.calls, mean)

	if !st.alone {
		took = mean
	}
	if st.unfinished != nil {
		*st.unfinished = took
	} else if c.isSlow(took) {
		c.noteSlow(st.spec, st.args, took)
	}
	st.args, st.calls, st.unfinished = nil, 0, nil
}

func (c *Client) isSlow(took time.Duration) bool {
	limit := c.engine.Tunables.SlowerThan.Load()
	return limit >= 0 && took.Microseconds() >= limit
}

// streamMetered is [protocol.Writer.Stream] for a command that is timed alone and does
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
