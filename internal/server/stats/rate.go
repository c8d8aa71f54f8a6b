package stats

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/base/memory"
)

// Samples are what a server has counted and sampled since it started, or since Reset.
type Samples struct {
	Commands atomic.Int64 // run so far

	mu            sync.Mutex
	samples       []sample // oldest first
	peakHeap      uint64
	expiredBefore int64
}

type sample struct {
	at       time.Time
	commands int64
}

const (
	// SampleInterval is how often Sample is to be called.
	SampleInterval = 100 * time.Millisecond
	rateWindow     = 16 // intervals
)

// Sample notes the count of commands.
func (s *Samples) Sample(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.samples = append(s.samples[max(len(s.samples)-rateWindow, 0):], sample{now, s.Commands.Load()})
}

// CommandsPerSecond returns the rate over the last second or two.
func (s *Samples) CommandsPerSecond() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.samples) < 2 {
		return 0
	}
	first, last := s.samples[0], s.samples[len(s.samples)-1]
	return int64(float64(last.commands-first.commands) / max(last.at.Sub(first.at), SampleInterval).Seconds())
}

// MeasureMemory returns the process's memory now, and the largest heap that any
// call has seen. The server calls it ten times a second.
func (s *Samples) MeasureMemory() (now memory.Usage, peakHeap uint64) {
	now = memory.Measure()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.peakHeap = max(s.peakHeap, now.Heap)
	return now, s.peakHeap
}

// ExpiredSinceReset takes what a census says has expired since the start.
func (s *Samples) ExpiredSinceReset(expired int64) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return max(expired-s.expiredBefore, 0)
}

// Reset starts the counts and the peak anew. expired is as in ExpiredSinceReset.
func (s *Samples) Reset(expired int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Commands.Store(0)
	s.samples, s.peakHeap, s.expiredBefore = nil, 0, expired
}
