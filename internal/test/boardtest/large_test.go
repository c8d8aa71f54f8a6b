package boardtest

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankd/rankd/internal/test/durability"
	"github.com/rankd/rankd/internal/test/resptest"
)

// startLarge starts a server whose board has so many members in each of three days.
// Member n scores 3n in all.
func startLarge(t *testing.T, members int) (*overdue, *resptest.Client) {
	if testing.Short() {
		t.Skip("is large")
	}
	s := startIn(t, t.TempDir())
	s.SetTime(instant(wednesday))
	c := resptest.Open(t, s.Addr(), resptest.RESP2)
	c.Prepare("RANK.CREATE b PERIOD day GROUP guild")
	for back := range int64(3) {
		var events []resptest.Command
		for n := range members {
			events = append(events, command("RANK.ADD", "b", fmt.Sprint("m", n), n, "AT", s.Now().UnixMilli()-back*aDay, "IN", "guild", n%2))
		}
		for batch := range slices.Chunk(events, 2000) {
			c.Pipeline(batch...)
		}
	}
	return s, c
}

func TestManyReadersOfALargeRangeAgree(t *testing.T) {
	const members, readers = 20_000, 60
	s, _ := startLarge(t, members)
	for key, want := range map[string]string{
		"b@day-2..day":         `["m19999" "59997" "m19998" "59994"]`,
		"b@day-2..day/guild:0": `["m19998" "59994" "m19996" "59988"]`,
		"b@day-2..day/guild":   `["1" "300000000" "0" "299970000"]`,
	} {
		var clients []*resptest.Client
		for range readers {
			clients = append(clients, resptest.Open(t, s.Addr(), resptest.RESP2))
		}
		for _, c := range clients {
			c.Send("ZREVRANGE "+key+" 0 1 WITHSCORES", "RANK.TOP "+key+" 50 OFFSET 5000")
		}
		var pages []string
		for _, c := range clients {
			c.Expect(want)
			pages = append(pages, must(c.Conn.Receive()).String())
		}
		if pages = slices.Compact(pages); len(pages) > 1 {
			t.Errorf("%s: the readers got %.300v", key, pages)
		}
	}
}

func TestLongWritesAmidOthersSurviveARestart(t *testing.T) {
	const members = 10_000
	s, c := startLarge(t, members)
	c.Prepare("ZRANGESTORE source b@day-2..day 1000 -1")
	var isDone atomic.Bool
	var writers errgroup.Group
	for w := range 2 {
		conn := resptest.Open(t, s.Addr(), resptest.RESP2).Conn
		writers.Go(func() (err error) {
			for n := w; !isDone.Load() && err == nil; n += 2 {
				member, yesterday := fmt.Sprint("m", n*7919%(members+100)), s.Now().Add(-24*time.Hour).UnixMilli()
				_, err = conn.Pipeline(
					command("RANK.ADD", "b", member, 0.1, "IN", "guild", n%3), command("RANK.VOTE", "b", member, "fan", "AT", yesterday),
					[]resptest.Command{
						command("RANK.REM", "b", member), command("RANK.HIDE", "b", member), command("RANK.MOVE", "b", member, "guild", 2),
						command("RANK.MERGE", "b", member, fmt.Sprint("m", n)), command("ZADD", "source", n, member),
					}[n%5])
			}
			return err
		})
	}
	for _, line := range []string{
		"RANK.ALTER b PERIOD all ROLLING 3d", "RANK.REPLACE b@day-1 source", "RANK.ALTER b PERIOD month", "RANK.REPLACE b@day/guild:1 source source",
	} {
		if reply := c.Do(resptest.Words(line)...); reply.Type == resptest.Error {
			t.Errorf("%s: %v", line, reply)
		}
	}
	isDone.Store(true)
	if err := writers.Wait(); err != nil {
		t.Fatal(err)
	}

	// The log, replayed, must come to what a snapshot of the live board holds.
	var reads []resptest.Command
	for _, view := range []string{"all", "3d", "month", "day-1", "3d/guild", "3d/guild:1", "day/guild:1"} {
		reads = append(reads, command("ZRANGE", "b@"+view, 0, -1, "WITHSCORES"))
	}
	log, before := durability.ReadFiles(t, s.dir).Write(t, t.TempDir()), c.Pipeline(reads...)
	c.Prepare("SAVE")
	s.stop()
	if replayed, live := digestOf(t, log), digestOf(t, s.dir); replayed != live {
		t.Errorf("the log has the digest %s, and the snapshot %s", replayed, live)
	}
	s.dir = log
	s.start()
	for i, after := range resptest.Open(t, s.Addr(), resptest.RESP2).Pipeline(reads...) {
		if !slices.Equal(after.Strings(), before[i].Strings()) {
			t.Errorf("%v has changed", reads[i])
		}
	}
}

// The test is not parallel because maxmemory weighs the whole process.
func TestAMergedRangeGoesBeforeAWriteIsRefused(t *testing.T) {
	s, c := startLarge(t, 30_000)
	c.Prepare("SAVE") // so that none is under way
	s.Tick()
	bare := liveHeap()
	c.Prepare("ZCARD b@day-2..day", "ZCARD b@day-1..day", "ZCARD b@day-2..day-1", "ZCARD b@day-3..day", "ZCARD b@day-4..day")
	merged := liveHeap() - bare
	if merged < 2<<20 {
		t.Fatalf("the merges take only %d bytes", merged)
	}
	c.Prepare(fmt.Sprint("CONFIG SET maxmemory ", bare+merged/2))
	c.Check("RANK.ADD b m7 1", ":1")
	if left := liveHeap() - bare; left > merged/2 {
		t.Errorf("%d of the merges' %d bytes are left", left, merged)
	}
	c.Check("ZSCORE b@day-2..day m7", `"22"`)
}
