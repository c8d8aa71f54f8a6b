package command

import (
	"sync/atomic"
	"time"
)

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
