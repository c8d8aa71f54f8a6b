package boardtest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/resptest"
)

func TestFinalStaysFinalWhenTheClockGoesBackOverARestart(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day LATE 1h", "ZINCRBY b 1 ann")
	f.Advance(13 * time.Hour)
	f.checkField("RANK.TOP b@day-1 3", "final", ":1")
	f.restart(-13 * time.Hour)
	f.checkRefused("RANK.ADD b bob 5 AT "+wednesday, "final")
	f.Check("ZINCRBY b 5 bob", ",5")
	f.Check("ZRANGE b@day:2027-03-10 0 -1", `["ann"]`)
}

func TestTrendingAsTheFirstView(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b TRENDING 1h")
	f.Check("ZINCRBY b 8 ann", ",8")
	f.Advance(3 * time.Hour)
	f.Check("RANK.ADD b bob 2 RETURN trending", "[:1 :1 ,2 _]")
	f.Check("ZSCORE b ann", ",1")
	f.Advance(37 * time.Hour)
	f.Check("ZRANGE b 0 -1", `["bob"]`)
}

func TestBurstInTheLastMillisecondStaysInItsDayAndInOrder(t *testing.T) {
	f := startAt(t, "2027-03-10T23:59:59.999Z", "RANK.CREATE b PERIOD day")
	var burst []resptest.Command
	var arrivals []string
	for i := range 2500 {
		arrivals = append(arrivals, fmt.Sprint("m", i))
		burst = append(burst, command("ZINCRBY", "b", 1, arrivals[i]))
	}
	f.Pipeline(burst...)
	f.Advance(time.Millisecond)
	f.Check("ZCARD b@day", ":0")
	if got := f.ask("ZREVRANGE b@day-1 0 -1").Strings(); !slices.Equal(got, arrivals) {
		t.Errorf("yesterday has %d members, which are not the %d in their order of arrival", len(got), len(arrivals))
	}
}
