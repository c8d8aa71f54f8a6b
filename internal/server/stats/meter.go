package stats

import (
	"bytes"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
)

// A Meter times the commands of one client.
//
// Reading the clock costs a tenth of a quick command. So a batch, a few quick commands in
// a row, is timed as one, and they share its time. Whatever may be slow by itself ends
// its batch, which lets the slow log name it.
type Meter struct {
	// Stats may be nil, for a client whose commands show nowhere.
	Stats  *Stats
	Client interface{ Origin() Origin }
	// Epoch is what ActiveAt counts from.
	Epoch    time.Time
	ActiveAt time.Duration

	batch  batch
	isLong bool // see [Meter.NoteLong]
}

type batch struct {
	calls int
	kinds []kindInBatch
	room  [4]kindInBatch
	// isHeavy says that its commands have long replies, so other kinds would not get a
	// fair share.
	isHeavy bool

	// Of the latest command:
	spec  *command.Spec
	args  [][]byte
	alone bool // whether it is the one to have taken the time
	// unfinished, if set, takes the time in place of the slow log; see [Meter.Stream].
	unfinished *time.Duration
}

type kindInBatch struct {
	spec  *command.Spec
	calls int
}

const (
	// quickTime is the most that a command is taken to cost when another is to blame.
	quickTime = time.Microsecond
	// Up to these, a command is quick.
	fewArguments, fewMembers, shortReply = 16, 64, 1 << 10
	// A slow log with a lower threshold, in microseconds, has every command timed.
	fineThreshold = 1000
	// reporting commands must find those before them counted.
	reporting = command.Admin | command.Counts
)

// Start leaves the time until now out of the next batch.
func (m *Meter) Start() { m.ActiveAt = time.Since(m.Epoch) }

// Before is called as a command starts.
func (m *Meter) Before(s *command.Spec) {
	if b := &m.batch; s != b.spec && (s.Flags&reporting != 0 || b.isHeavy || b.isFull()) {
		m.Stop()
	}
}

// After is called when a command has run, with the bytes of its reply, the members that it
// has handled and whether it has waited for a long command.
func (m *Meter) After(s *command.Spec, args [][]byte, replySize, work int, hasWaited bool) {
	if m.Stats == nil {
		return
	}
	b := &m.batch
	if s != b.spec && b.isFull() { // EXEC has added its own commands
		m.Stop()
	}
	b.add(s, args)
	b.isHeavy = b.isHeavy || replySize > shortReply
	mayBeSlow := hasWaited || m.isLong || len(args) > fewArguments || work > fewMembers || b.unfinished != nil
	m.isLong = false
	timesAll := uint64(m.Stats.SlowLog.SlowerThan.Load()) < fineThreshold // not -1, which logs nothing
	b.alone = mayBeSlow || s.Flags&reporting != 0 || timesAll || b.isHeavy && len(b.kinds) > 1
	if b.alone || b.calls == command.Window {
		m.Stop()
	}
}

// NoteLong says that the running command may be slow, whatever After is told.
func (m *Meter) NoteLong() { m.isLong = true }

// NoteInner counts a command that a script runs. Its time is the script's.
func (m *Meter) NoteInner(s *command.Spec) {
	if m.Stats != nil {
		m.Stats.Commands.Add(1)
		m.Stats.tallies[s.Number].calls.Add(1)
	}
}

// isFull reports whether there is no room for another kind of command.
func (b *batch) isFull() bool { return len(b.kinds) == len(b.room) }

func (b *batch) add(s *command.Spec, args [][]byte) {
	b.spec, b.args = s, args
	b.calls++
	for i := range b.kinds {
		if b.kinds[i].spec == s {
			b.kinds[i].calls++
			return
		}
	}
	b.kinds = append(b.room[:len(b.kinds)], kindInBatch{s, 1})
}

// Stop ends the batch, and counts it.
func (m *Meter) Stop() {
	b := &m.batch
	if b.calls > 0 {
		began := m.ActiveAt
		m.Start()
		m.account(m.ActiveAt - began)
	}
	b.calls, b.kinds, b.isHeavy, b.args, b.unfinished = 0, nil, false, nil, nil
}

func (m *Meter) account(took time.Duration) {
	b, stats := &m.batch, m.Stats
	stats.Commands.Add(int64(b.calls))

	// The latest command gets what the shares of the others leave.
	share := took / time.Duration(b.calls)
	if b.alone {
		share = min(share, quickTime)
	}
	latest := took - share*time.Duration(b.calls-1)
	for _, kind := range b.kinds {
		t, total := &stats.tallies[kind.spec.Number], share*time.Duration(kind.calls)
		if kind.spec == b.spec {
			total += latest - share
		}
		t.calls.Add(int64(kind.calls))
		t.nanoseconds.Add(int64(total))
	}
	if b.alone && b.calls > 1 {
		stats.latencies.add(b.calls-1, share)
		stats.latencies.add(1, latest)
	} else {
		stats.latencies.add(b.calls, latest)
	}

	if b.unfinished != nil {
		*b.unfinished = latest
	} else if stats.SlowLog.isSlow(latest) {
		stats.SlowLog.add(b.spec, b.args, latest, m.Client.Origin())
	}
}

// A Producer is what [protocol.Writer.Stream] takes.
type Producer = func(w *protocol.Writer, flush func() bool)

// Stream wraps the stream in which the running command does its real work. That counts as
// its time, less the waits for the client.
func (m *Meter) Stream(s *command.Spec, args [][]byte, produce Producer) Producer {
	if m.Stats == nil {
		return produce
	}
	underLock, kept := new(time.Duration), make([][]byte, len(args))
	for i, arg := range args {
		kept[i] = bytes.Clone(arg)
	}
	m.batch.unfinished = underLock
	return func(w *protocol.Writer, flush func() bool) {
		var worked time.Duration
		resumed := time.Now()
		produce(w, func() bool {
			worked += time.Since(resumed)
			defer func() { resumed = time.Now() }()
			return flush()
		})
		worked += time.Since(resumed)
		m.Stats.tallies[s.Number].nanoseconds.Add(int64(worked))
		if took := *underLock + worked; m.Stats.SlowLog.isSlow(took) {
			m.Stats.SlowLog.add(s, kept, took, m.Client.Origin())
		}
	}
}
