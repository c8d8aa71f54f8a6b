package board

import (
	"bytes"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/base/codec"
)

const midnightAfterNoon = 12 * hourLength

func TestChangesAtIsTheFirstChange(t *testing.T) {
	for definition, want := range map[string]int64{
		"PERIOD all":          forever,
		"PERIOD day":          noon + midnightAfterNoon,
		"PERIOD day LATE 13h": noon + hourLength,
		"TRENDING 1m":         noon + 40*minuteLength,
	} {
		b := newBoard(t, definition)
		mustAdd(t, b, Event{Member: []byte("ann"), Value: 1})
		if got := b.ChangesAt(); got != want {
			t.Errorf("%s changes at %d, want %d", definition, got, want)
		}
	}
}

func TestAnIdleBoardIsLeftAloneUntilSomethingCanBeFreed(t *testing.T) {
	b := newBoard(t, "PERIOD all PERIOD day KEEP 3 ROLLING 60m DEDUP 30d")
	if b.FreeAt() != forever || b.PrepareAt() != forever {
		t.Errorf("an empty board asks for %d and %d", b.FreeAt(), b.PrepareAt())
	}
	mustAdd(t, b, Event{Member: []byte("ann"), Value: 1, ID: []byte("id")})
	for _, want := range []int64{noon + hourLength, noon + midnightAfterNoon + 3*dayLength, noon + 30*dayLength} {
		if got := b.FreeAt(); got != want || b.PrepareAt() != forever {
			t.Fatalf("it asks for %d and %d, want only %d", got, b.PrepareAt(), want)
		}
		b.CatchUp(trustedTime(want))
		maintainFully(b, want)
	}
	if b.FreeAt() != forever {
		t.Errorf("with nothing left to free, it asks for %d", b.FreeAt())
	}
}

func TestRecordedZonesStandInForThoseOfTheMachine(t *testing.T) {
	b := newBoard(t, "PERIOD day TZ Asia/Tokyo")
	rename := func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("Asia/Tokyo"), []byte("Mars/Tokyo")) }
	recorded := &Time{noon, noon, map[string]*time.Location{"Mars/Tokyo": time.FixedZone("", 9*60*60)}}
	replayed := New()
	if err := replayed.Replay(recorded, rename(journalOf(b))); err != nil {
		t.Fatal(err)
	}
	decoded, err := Decode(codec.NewDecoder(rename(encoded(b))))
	if err != nil {
		t.Fatal(err)
	}
	for _, other := range []*Board{b, replayed, decoded} {
		other.CatchUp(recorded)
		other.Advance(noon + 3*dayLength)
	}
	requireSame(t, "the replayed answers", answers(replayed), answers(b))
	requireSame(t, "the decoded answers", answers(decoded), answers(b))
}

func TestExp2HasTheSameBitsEverywhere(t *testing.T) {
	const points = 100_000
	var sum uint64
	for i := range points {
		x := float64(i) / points
		got, want := math.Float64bits(exp2(x)), math.Float64bits(math.Exp2(x))
		if max(got, want)-min(got, want) > 2 {
			t.Fatalf("2^%v is %x, want about %x", x, got, want)
		}
		sum = sum*31 + got
	}
	got := fmt.Sprintf("%x %x %x %x", exp2(0), exp2(0.5), exp2(0.9), sum)
	if want := "0x1p+00 0x1.6a09e667f3bccp+00 0x1.ddb680117ab12p+00 da6b29a1eb990804"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func addAsACommand(t testing.TB) func() {
	b, members, n := newBoard(t, "PERIOD all PERIOD day ROLLING 7d TRENDING 6h"), make([][]byte, 1000), 0
	recorded := trustedTime(noon)
	for i := range members {
		members[i] = fmt.Append(nil, "user:", i)
		mustAdd(t, b, Event{Member: members[i], Value: 1})
	}
	return func() {
		n++
		b.CatchUp(recorded)
		b.Advance(noon + int64(n/1000))
		if _, err := b.Add(&Event{Member: members[n*7919%len(members)], Value: 1}); err != nil {
			t.Fatal(err)
		}
		b.FlushJournal(func([]byte) {})
	}
}

func TestAddAllocatesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("counts the buffers that a pool drops under -race, which runs this package with -short")
	}
	if n := testing.AllocsPerRun(5000, addAsACommand(t)); n != 0 {
		t.Errorf("an event allocates %v times", n)
	}
}

func BenchmarkAdd(b *testing.B) {
	add := addAsACommand(b)
	for b.Loop() {
		add()
	}
}
