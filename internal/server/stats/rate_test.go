package stats

import (
	"testing"
	"time"
)

func TestRateFollowsTheLatestSamples(t *testing.T) {
	var stats Samples
	var now time.Time
	for _, rate := range []int64{5000, 20, 0} {
		for range rateWindow + 1 {
			now = now.Add(SampleInterval)
			stats.Commands.Add(rate / int64(time.Second/SampleInterval))
			stats.Sample(now)
		}
		if got := stats.CommandsPerSecond(); got != rate {
			t.Errorf("the rate is %d, want %d", got, rate)
		}
	}
}
