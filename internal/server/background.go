package server

import (
	"runtime"
	"time"

	"github.com/rankd/rankd/internal/base/memory"
	"github.com/rankd/rankd/internal/server/process"
	"github.com/rankd/rankd/internal/server/stats"
)

const (
	// tickInterval is how long an overdue key may keep its memory. No client sees it
	// meanwhile.
	tickInterval = 100 * time.Millisecond
	// syncInterval bounds what a power failure can take with SyncEverySecond.
	syncInterval = time.Second
	// idleRange is how long a merged range stays, at least, after it was last read.
	idleRange = time.Minute
	// largeHeap is several times the cache that a core has to itself.
	largeHeap = 8 << 20
)

func (s *Server) startBackground() {
	s.Every(tickInterval, s.Tick)
	s.Every(idleRange, s.merges.DropIdle)
	s.Every(stats.SampleInterval, func() {
		s.Stats.Sample(time.Now())
		usage, _ := s.Stats.MeasureMemory()
		s.isHeapLarge.Store(usage.Live >= largeHeap)
	})
	if s.options.OwnsProcess {
		keeper := memory.Keeper{InBackground: process.InBackground}
		s.Every(memory.Interval, func() {
			activity := s.Stats.Commands.Load() + s.State.Census().Expired + s.sweeps.Load()
			keeper.Maintain(activity, uint64(s.Tunables.MaxMemory.Load()))
		})
	}
	if s.log == nil {
		return
	}
	if s.replica != nil {
		s.Every(tickInterval, s.dismissSentinelsIfLeaderless)
	}
	s.Every(syncInterval, s.log.Maintain)
	s.background.Go(func() {
		select {
		case <-s.log.Lost():
			s.stop()
		case <-s.stopping.Done():
		}
	})
}

// Every runs work in the background at each multiple of an interval on the system's
// clock, until the server stops. A period thus rolls over on the stroke.
func (s *Server) Every(interval time.Duration, work func()) {
	untilNext := func() time.Duration { return time.Until(time.Now().Truncate(interval).Add(interval)) }
	s.background.Go(func() {
		timer := time.NewTimer(untilNext())
		defer timer.Stop()
		for {
			select {
			case <-timer.C:
				work()
				timer.Reset(untilNext())
			case <-s.stopping.Done():
				return
			}
		}
	})
}

// Tick does all the work that is due by the clock, in steps that delay no client
// for long.
func (s *Server) Tick() {
	s.Timekeeper.Tick()
	tx := s.State.NewTx(s.nowInMilliseconds)
	for s.stopping.Err() == nil && tx.Sweep() {
		s.sweeps.Add(1)
		runtime.Gosched()
	}
	if s.log != nil {
		_ = s.log.Wait(tx.Observed()) // so that no read has to; whoever needs it meets the error
		s.log.Snapshots().SaveIfDue()
	}
}
