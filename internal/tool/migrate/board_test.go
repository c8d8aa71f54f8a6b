package migrate

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/durability"
	"github.com/rankd/rankd/internal/test/peer"
	"github.com/rankd/rankd/internal/test/resptest"
)

// fillBoard makes one that takes several pieces.
func (e *end) fillBoard(name string) {
	e.Prepare("RANK.CREATE " + name + " PERIOD all PERIOD day TRENDING 1h GROUP country")
	var events []resptest.Command
	for i := range 4000 {
		events = append(events, resptest.Command{"RANK.ADD", name, fmt.Sprintf("%0200d", i), "1", "ID", "x", "IN", "country", fmt.Sprint(i % 7)})
	}
	e.Pipeline(events...)
}

func TestBoardsAreCopiedAndVerified(t *testing.T) {
	if testing.Short() {
		t.Skip("large boards")
	}
	for _, skew := range []time.Duration{-10 * time.Minute, 10 * time.Minute} {
		from, to := startRankd(t, 0), startRankd(t, skew)
		from.fillBoard("large")
		from.Prepare("RANK.CREATE empty", "RANK.CREATE small", "RANK.VOTE small ann zoe ON", "EXPIRE small 5000", "EXPIRE large 5000", "SET plain 1")
		expectCount(t, expectRun(t, from, to, Options{DryRun: true}, reported{}), WouldCopy, 4)
		to.expectKeys()
		expectCount(t, expectRun(t, from, to, Options{}, reported{}), Copied, 4)
		to.expectKeys("empty", "large", "plain", "small")
		to.Check("ZCARD large@all/country:3", ":571")
		to.Check("PERSIST small", ":1")
		expectCount(t, expectRun(t, from, to, Options{}, reported{"small": Exists}), Identical, 3)

		from.Prepare("RANK.ADD large ann 1")
		expectRun(t, from, to, Options{}, reported{"small": Exists, "large": Exists})
		expectCount(t, expectRun(t, from, to, Options{Replace: true}, reported{}), Copied, 4)
		to.Check("ZSCORE large ann", `"1"`)
	}
}

func TestABoardThatIsWrittenToMeanwhileIsReported(t *testing.T) {
	from, to := startRankd(t, 0), startRankd(t, 0)
	from.Prepare("RANK.CREATE a", "RANK.CREATE b", "RANK.CREATE c", "RANK.CREATE d")
	to.after(1, "RESTORE", func() {
		from.Prepare("RANK.ADD a ann 1", "DEL b")
		to.Prepare("RANK.BAN c ann", "DEL d")
	})
	expectRun(t, from, to, Options{}, reported{"a": BoardDiffers, "b": Deleted, "c": BoardDiffers, "d": Faulty})
}

func TestBoardsThatCannotMoveAreSkipped(t *testing.T) {
	from, to := startRankd(t, 0), startRankd(t, 0)
	from.fillBoard("hot")
	to.Prepare("SET hot@home 1")
	expectRun(t, from, to, Options{}, reported{"hot": BoardRefused})
	to.expectKeys("hot@home")
	expectRun(t, from, startRankd(t, -2*time.Hour), Options{}, reported{"hot": BoardRefused})
	expectRun(t, from, startPeer(t, peer.Redis), Options{}, reported{"hot": SourceBoard})
}

func TestBoardsOfEveryFormatCanMove(t *testing.T) {
	skew := time.Until(time.Date(2030, 1, 4, 0, 0, 0, 0, time.UTC)) // past the samples' boards
	for _, name := range []string{"format-3", "format-3-boards", "format-4"} {
		files := durability.ReadFiles(t, filepath.Join("../../test/durability/testdata", name, "data"))
		server, err := rankd.Start(rankd.Options{Dir: files.Write(t, t.TempDir()), Clock: func() time.Time { return time.Now().Add(skew) }})
		must(t, err)
		t.Cleanup(func() { _ = server.Close() })
		expectRun(t, open(t, server.Addr(), 0), startRankd(t, skew), Options{}, reported{})
	}
}
