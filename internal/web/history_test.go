package web

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rankd/rankd/internal/server/stats"
)

func TestASampleCoversOnlyItsOwnInterval(t *testing.T) {
	var h history
	var latencies stats.Latencies
	take := func(at int64) { h.add(h.sampled.Add(2*time.Second), latencies, sample{Time: at}) }

	latencies.Counts[20], latencies.Total = 1000, time.Minute
	take(1)
	latencies.Counts[0], latencies.Counts[3], latencies.Total = 98, 2, time.Minute+20*time.Microsecond
	take(2)
	take(3)

	want := []sample{
		{Time: 2, CommandsPerSecond: 50, LatencyMean: new(0.2), LatencyP99: new(0.768)},
		{Time: 3},
	}
	if diff := cmp.Diff(want, h.since(1)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	for range keptSamples - 1 {
		take(4)
	}
	if kept := h.since(0); len(kept) != keptSamples || kept[0].Time != 3 {
		t.Errorf("%d samples are kept, from %d", len(kept), kept[0].Time)
	}
}

func TestResettingTheStatisticsClearsTheSamples(t *testing.T) {
	var h history
	var before, after stats.Latencies
	before.Counts[0], after.Counts[0], after.Total = 50_000, 4, 400
	h.add(h.sampled.Add(time.Second), before, sample{Time: 1})
	h.add(h.sampled.Add(2*time.Second), after, sample{Time: 2})

	want := []sample{{Time: 2, CommandsPerSecond: 2, LatencyMean: new(0.1), LatencyP99: new(0.126)}}
	if diff := cmp.Diff(want, h.since(0)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
