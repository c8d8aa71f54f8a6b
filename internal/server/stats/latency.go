package stats

import (
	"math/bits"
	"sync/atomic"
	"time"
)

// The buckets of latency double from 128 ns to 8.6 s, and one more takes the rest.
const (
	firstBucketBits = 7
	latencyBuckets  = 28
)

type histogram [latencyBuckets]atomic.Int64

func (h *histogram) add(calls int, each time.Duration) {
	bucket := bits.Len64(uint64(max(each-1, 0)) >> firstBucketBits)
	h[min(bucket, latencyBuckets-1)].Add(int64(calls))
}

// Latencies tell how long commands have taken. Each command of a batch counts as
// its share.
type Latencies struct {
	// Counts are by bucket. The last has no upper bound.
	Counts [latencyBuckets]int64
	Total  time.Duration
}

// LatencyBound returns the longest time that falls in a bucket.
func LatencyBound(bucket int) time.Duration { return 1 << (firstBucketBits + bucket) }

// Latencies returns those since the start, or since ResetCommands.
func (s *Stats) Latencies() (l Latencies) {
	for i := range s.latencies {
		l.Counts[i] = s.latencies[i].Load()
	}
	for i := range s.tallies {
		l.Total += time.Duration(s.tallies[i].nanoseconds.Load())
	}
	return l
}

// Since leaves out what had been counted earlier, unless there has been a reset.
func (l Latencies) Since(earlier Latencies) Latencies {
	later := Latencies{Total: max(l.Total-earlier.Total, 0)}
	for i, n := range l.Counts {
		if n < earlier.Counts[i] {
			return l
		}
		later.Counts[i] = n - earlier.Counts[i]
	}
	return later
}

// Calls returns how many commands are counted.
func (l Latencies) Calls() (calls int64) {
	for _, n := range l.Counts {
		calls += n
	}
	return calls
}

// Quantile estimates the time within which a share of the commands ran, taking them
// to be spread evenly over each bucket.
func (l Latencies) Quantile(share float64) time.Duration {
	rest, from := share*float64(l.Calls()), time.Duration(0)
	for i, n := range l.Counts {
		to := LatencyBound(i)
		if n > 0 && rest <= float64(n) {
			return from + time.Duration(float64(to-from)*rest/float64(n))
		}
		rest, from = rest-float64(n), to
	}
	return 0
}
