package stats

import (
	"slices"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/command"
)

func TestABatchSharesItsTime(t *testing.T) {
	table := command.NewTable()
	for name, c := range map[string]struct {
		alone           bool
		took, zadd, ttl time.Duration
	}{
		"equally":                     {false, 900, 600, 300},
		"unless the last is to blame": {true, time.Second, 2 * quickTime, time.Second - 2*quickTime},
	} {
		t.Run(name, func(t *testing.T) {
			m := Meter{Stats: New(table), batch: batch{alone: c.alone}}
			m.Stats.SlowLog.SlowerThan.Store(-1)
			for _, name := range []string{"zadd", "zadd", "ttl"} {
				m.batch.add(table.Named([]byte(name)), nil)
			}
			m.account(c.took)

			want := []Usage{{Name: "ttl", Calls: 1, Time: c.ttl}, {Name: "zadd", Calls: 2, Time: c.zadd}}
			if got := m.Stats.CommandStats(); !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
			if got := m.Stats.Latencies(); got.Calls() != 3 || got.Total != c.took {
				t.Errorf("the histogram has %d calls in %v", got.Calls(), got.Total)
			}
		})
	}
}

func TestALatencyBucketIncludesItsBound(t *testing.T) {
	for took, bucket := range map[time.Duration]int{
		0: 0, LatencyBound(0): 0, LatencyBound(0) + 1: 1, LatencyBound(9): 9, LatencyBound(9) + 1: 10, time.Hour: latencyBuckets - 1,
	} {
		var h histogram
		h.add(3, took)
		if h[bucket].Load() != 3 {
			t.Errorf("%v is not in bucket %d", took, bucket)
		}
	}
}
