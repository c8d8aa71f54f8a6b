package boardtest

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/resptest"
)

// Every day brings new members, IDs, voters and titles, so whatever is not freed
// adds up. The test is not parallel because it weighs the whole process.
func TestMemoryLevelsOffOverAYear(t *testing.T) {
	if testing.Short() {
		t.Skip("a year of events")
	}
	const newEachDay, steadyBy = 150, 90
	empty := liveHeap()
	s := startIn(t, "") // a snapshot under way would weigh as much as the board
	advance := func(d time.Duration) {
		s.SetTime(s.Now().Add(d))
		s.Tick()
	}
	s.SetTime(instant("2027-01-01T00:00:00Z"))
	client := resptest.Open(t, s.Addr(), resptest.RESP3)
	client.Prepare("RANK.CREATE b PERIOD day KEEP 7 PERIOD week KEEP 3 ROLLING 14d ROLLING 24h TRENDING 6h DEDUP 3d LATE 1d")

	var steady int64
	for today := range 365 {
		for shift := range 3 {
			var traffic []resptest.Command
			for i := shift; i < newEachDay; i += 3 {
				n := today*newEachDay + i
				post, older := fmt.Sprint("post:", n), fmt.Sprint("post:", n-i*7)
				traffic = append(traffic,
					command("RANK.ADD", "b", post, i, "ID", n, "META", fmt.Sprintf("%064d", n)),
					command("RANK.VOTE", "b", older, fmt.Sprint("fan:", n), "ID", fmt.Sprint("vote:", n)),
					command("RANK.VOTE", "b", post, fmt.Sprint("critic:", n), "OFF"))
			}
			for i, reply := range client.Pipeline(traffic...) {
				if reply.Type == resptest.Error {
					t.Fatalf("%v: %v", traffic[i], reply)
				}
			}
			advance(8 * time.Hour)
		}
		if today == steadyBy {
			steady = liveHeap() - empty
		}
	}

	// An eighth allows for pages and tables that fill unevenly. It is less than
	// five bytes for each member that has come and gone.
	final := liveHeap() - empty
	t.Logf("live heap: %d KiB after %d days, %d KiB after a year", steady>>10, steadyBy, final>>10)
	if final > steady+steady/8 {
		t.Error("the heap has grown")
	}

	advance(60 * 24 * time.Hour)
	if info := client.Do("RANK.INFO", "b"); field(info, "members").Text != "0" || field(info, "ids").Text != "0" {
		t.Errorf("two months after the last event, the board still has %.500v", info)
	}
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // a sync.Pool lets go on the second
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
