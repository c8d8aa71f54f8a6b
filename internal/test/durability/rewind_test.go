package durability

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

// boardWrite draws a command for the board b. Some are refused, which is as good.
func (w *writer) boardWrite(now time.Time) string {
	member, value := w.pick("ann", "bob", "cat", "dan", "eve"), w.pick("1", "1", "2", "0.1")
	period := "b@" + w.pick("day", "day-1", "day-2", "all", "month")
	at := w.pick("", fmt.Sprint(" AT ", now.Add(-time.Duration(w.rand.IntN(72))*time.Hour).UnixMilli()))
	return w.pick(
		"RANK.ADD b "+member+" "+value+at+w.pick("", " ID x", " ID y")+w.pick("", " META "+value),
		"RANK.ADD b "+member+" "+value+at,
		"RANK.VOTE b "+member+w.pick(" yan", " zoe")+" TOGGLE"+at,
		"RANK.SET "+period+w.pick(" ", " INORDER ")+member+" "+value+" fay 1",
		w.pick("RANK.REM "+period+" "+member, "RANK.REPLACE "+period+" scores order"),
		w.pick("RANK.ALTER b REWIND", "RANK.TOP b@3d 1", "SAVE", "RANK.ALTER b DEDUP "+w.pick("1h", "9d"), "RANK.ALTER b LATE "+w.pick("1h", "never")),
	)
}

func TestBoardsComeBackTheSameWhateverTheClockDid(t *testing.T) {
	if testing.Short() {
		t.Skip("many restarts")
	}
	for _, options := range []string{"TRENDING 6h", "TIES member TRENDING 1h", "MODE latest ORDER asc", "MODE latest TIES member", "MODE best TIES tiebreak"} {
		t.Run(options, func(t *testing.T) {
			t.Parallel()
			eachSeed(t, func(t *testing.T, r *rand.Rand) {
				server, w := rankdtest.Start(t), writer{rand: r}
				resptest.Open(t, server.Addr(), resptest.RESP2).Prepare(
					"RANK.CREATE b PERIOD day KEEP 4 PERIOD month KEEP 1 PERIOD all ROLLING 3d ROLLING 2h "+options,
					"ZADD scores 1 ann 1 bob 1 gus", "ZADD order 1 bob 2 gus 3 ann")
				for range 6 {
					c := resptest.Open(t, server.Addr(), resptest.RESP2)
					for range 4 {
						leap := []time.Duration{time.Hour, 2 * day, 9 * day, 400 * day}[r.IntN(4)]
						for _, step := range []time.Duration{leap, time.Duration(r.IntN(3))*time.Hour - time.Duration(r.IntN(2))*leap} {
							server.Advance(step)
							for range r.IntN(6) {
								c.Do(resptest.Words(w.boardWrite(server.Now()))...)
							}
						}
					}
					c.Prepare("RANK.ALTER b REWIND") // a time that only a read has seen is not stored
					before := Dump(t, server.Addr())
					server.Restart(0)
					before.Expect(t, server.Addr())
				}
			})
		})
	}
}
