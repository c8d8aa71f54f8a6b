// Package stats counts and times what a server does, and keeps its slow log.
package stats

import (
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/command"
)

// Stats are those of one server. They are safe for concurrent use.
type Stats struct {
	Samples
	SlowLog SlowLog

	table     *command.Table
	tallies   []tally // by a row's number
	latencies histogram
}

// New returns statistics for the commands of a table.
func New(table *command.Table) *Stats {
	s := &Stats{table: table, tallies: make([]tally, len(table.Rows))}
	s.SlowLog.SlowerThan.Store(10_000)
	s.SlowLog.MaxLen.Store(128)
	return s
}

// NoteRejected counts a command that was not run.
func (s *Stats) NoteRejected(row *command.Spec) { s.tallies[row.Number].rejected.Add(1) }

// NoteFailed counts a command that answered an error.
func (s *Stats) NoteFailed(row *command.Spec) { s.tallies[row.Number].failed.Add(1) }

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
func (s *Stats) CommandStats() (stats []Usage) {
	for _, row := range s.table.Rows {
		t := &s.tallies[row.Number]
		stat := Usage{row.Name, t.calls.Load(), time.Duration(t.nanoseconds.Load()), t.rejected.Load(), t.failed.Load()}
		if stat.Calls+stat.Rejected > 0 {
			stats = append(stats, stat)
		}
	}
	return stats
}

// ResetCommands starts the statistics of commands from zero.
func (s *Stats) ResetCommands() {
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
}
