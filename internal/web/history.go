package web

import (
	"math"
	"sync"
	"time"

	"github.com/rankd/rankd/internal/base/memory"
	"github.com/rankd/rankd/internal/server/stats"
)

const (
	sampleInterval = time.Second
	keptSamples    = 300
)

type sample struct {
	Time              int64    `json:"time"`
	CommandsPerSecond int64    `json:"commandsPerSecond"`
	LatencyMean       *float64 `json:"latencyMeanMicros"`
	LatencyP99        *float64 `json:"latencyP99Micros"`
	MemoryBytes       uint64   `json:"memoryBytes"`
	Clients           int      `json:"clients"`
	LogBytes          int64    `json:"logBytes"`
	Snapshots         int      `json:"snapshots"`
}

// A history is the latest samples, so that a chart is full when its page opens.
type history struct {
	mu      sync.Mutex
	samples []sample // oldest first

	// As of the latest sample:
	sampled   time.Time // by the system's clock
	latencies stats.Latencies
}

// sample takes no lock of the keyspace.
func (s *Server) sample() {
	files, _ := s.rankd.Persistence()
	s.history.add(time.Now(), s.rankd.Stats.Latencies(), sample{
		Time:        s.rankd.Now().UnixMilli(),
		MemoryBytes: memory.Measure().Heap,
		Clients:     s.rankd.ClientCensus().Clients,
		LogBytes:    files.LogSize,
		Snapshots:   files.Saves,
	})
}

// add completes a sample with the commands that have run since the one before.
func (h *history) add(now time.Time, latencies stats.Latencies, s sample) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if latencies.Calls() < h.latencies.Calls() { // CONFIG RESETSTAT
		h.samples = nil
	}
	recent := latencies.Since(h.latencies)
	if calls := recent.Calls(); calls > 0 {
		s.CommandsPerSecond = int64(math.Round(float64(calls) / now.Sub(h.sampled).Seconds()))
		s.LatencyMean, s.LatencyP99 = micros(recent.Total/time.Duration(calls)), micros(recent.Quantile(0.99))
	}
	h.sampled, h.latencies = now, latencies
	h.samples = append(h.samples[max(len(h.samples)+1-keptSamples, 0):], s)
}

func micros(d time.Duration) *float64 { return new(float64(d) / float64(time.Microsecond)) }

func (h *history) since(ms int64) []sample {
	h.mu.Lock()
	defer h.mu.Unlock()
	later := []sample{}
	for _, s := range h.samples {
		if s.Time > ms {
			later = append(later, s)
		}
	}
	return later
}
