package engine

import (
	"testing"
	"time"
)

func TestRateFollowsTheLatestSamples(t *testing.T) {
	var stats Stats
	var now time.Time
	for _, rate := range []int64{5000, 20, 0} {
		for range rateWindow + 1 {
			now = now.Add(sampleInterval)
			stats.Commands.Add(rate / int64(time.Second/sampleInterval))
			stats.sample(now)
		}
		if got := stats.CommandsPerSecond(); got != rate {
			t.Errorf("the rate is %d, want %d", got, rate)
		}
	}
}
