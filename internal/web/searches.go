package web

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	stepsPerCall = 16 // of some 4,000 keys each

	// A thousand keys take about 0.1 ms to scan. So this rest, for each thousand and each open
	// search, keeps all renewals together to about 1% of a processor.
	restPerThousand = 10 * time.Millisecond

	maxSearches    = 64
	searchLifetime = 10 * time.Second // since it was last asked for
)

// searches lets all who ask the same question share its scans. Each call takes the scan a little
// further, so that none is long, and nothing runs once nobody asks.
type searches struct {
	mu   sync.Mutex
	open map[searchQuery]*search
}

type search struct {
	running, finished *scan // either may be nil
	askedAt, renewAt  time.Time
}

// advance returns a copy of the latest scan that has finished, or else of the first so far.
func (all *searches) advance(q searchQuery, now time.Time, step scanStep) scan {
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.find(q, now)
	if s.running == nil && !now.Before(s.renewAt) {
		s.running = newScan(q, now)
	}
	for i := 0; i < stepsPerCall && s.running != nil; i++ {
		s.running.step(step)
		if s.running.isDone {
			s.running, s.finished = nil, s.running
			s.renewAt = now.Add(restPerThousand * time.Duration(s.finished.scanned/1000*len(all.open)))
		}
		runtime.Gosched() // for the clients that have waited for the locks
	}
	latest := *cmp.Or(s.finished, s.running)
	latest.page = slices.Clone(latest.page)
	return latest
}

// find opens a search if need be.
func (all *searches) find(q searchQuery, now time.Time) *search {
	maps.DeleteFunc(all.open, func(_ searchQuery, s *search) bool { return now.Sub(s.askedAt) > searchLifetime })
	if all.open[q] == nil {
		if len(all.open) == maxSearches {
			oldest := slices.MinFunc(slices.Collect(maps.Keys(all.open)), func(a, b searchQuery) int {
				return all.open[a].askedAt.Compare(all.open[b].askedAt)
			})
			delete(all.open, oldest)
		}
		all.open[q] = new(search)
	}
	all.open[q].askedAt = now
	return all.open[q]
}
