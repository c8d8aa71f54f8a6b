package board

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/value/zset"
)

// What users see is tested through the server, in internal/test/boardtest. These tests
// are of what they cannot see, and of the parsers.

var noon = time.Date(2027, time.January, 2, 12, 0, 0, 0, time.UTC).UnixMilli()

const (
	minuteLength = 60 * 1000
	hourLength   = 60 * minuteLength
	yearLength   = 365 * dayLength
)

func trustedTime(now int64) *Time { return &Time{Now: now, Trusted: now} }

func newBoard(t testing.TB, definition string) *Board {
	t.Helper()
	def, err := Parse(strings.Fields(definition))
	if err != nil {
		t.Fatal(err)
	}
	b := New()
	b.Define(def, trustedTime(noon), noon)
	return b
}

func mustAdd(t testing.TB, b *Board, e Event) {
	t.Helper()
	if _, err := b.Add(&e); err != nil {
		t.Fatal(err)
	}
}

// busyBoard has something of everything, and its journal is still to be taken.
func busyBoard(t testing.TB) *Board {
	b := newBoard(t, "PERIOD day KEEP 2 PERIOD all ROLLING 2h TRENDING 1h SPAN cup 2027-01-01T00:00:00Z 2027-02-01T00:00:00Z")
	for i, member := range []string{"ann", "bob", "eve"} {
		mustAdd(t, b, Event{Member: []byte(member), Value: float64(i) / 2, ID: []byte("id"), Meta: []byte("meta")})
		if err := b.Vote(&Vote{Member: []byte(member), Voter: []byte("zoe"), Choice: Choice(i)}); err != nil {
			t.Fatal(err)
		}
		b.Advance(b.clock + 40*minuteLength)
	}
	b.Ban([]byte("bob"), true)
	now := b.clock
	b.Advance(now + 3*dayLength/2)
	mustAdd(t, b, Event{Member: []byte("max"), Value: 1, ID: []byte("id")})
	if err := b.Rewind(now); err != nil {
		t.Fatal(err)
	}
	return b
}

// groupedBoard has groups, a league, and the traces of a competition.
func groupedBoard(t testing.TB) *Board {
	b := newBoard(t, "PERIOD hour KEEP 3 CYCLE pair 2d FROM 2027-01-01 KEEP 0 ROLLING 2h GROUP a GROUP b LEAGUE hour COHORT 2 DIVISIONS 3 PROMOTE 1")
	w := newWorkload(0)
	for range 60 {
		b.Advance(b.clock + 2*minuteLength)
		w.inGroups(b.clock)(b)
	}
	return b
}

func isDue(b *Board, now int64) bool { return b.FreeAt() <= b.trusted || b.PrepareAt() <= now }

func maintainFully(b *Board, now int64) {
	for isDue(b, now) {
		b.Maintain(now)
	}
}

func TestWindowIsReadyAtItsBoundary(t *testing.T) {
	const members = 1000
	b := newBoard(t, "ROLLING 2d")
	for i := range members {
		mustAdd(t, b, Event{Member: fmt.Append(nil, i), Value: 1, At: noon - int64(i%2)*dayLength})
	}
	midnight := noon + dayLength/2
	unprepared := b.Clone()
	maintainFully(b, midnight-1000)
	mustAdd(t, b, Event{Member: []byte("1"), Value: 5})

	for _, c := range []struct {
		board      *Board
		work, size int
	}{{b, 0, members/2 + 1}, {unprepared, members / 2, members / 2}} {
		c.board.Advance(midnight)
		window := c.board.First()
		if work, size := c.board.Work(&window), c.board.Read(&window).Len(); work != c.work || size != c.size {
			t.Errorf("the read handled %d members and found %d, want %d and %d", work, size, c.work, c.size)
		}
	}
}

func TestMaintainFreesInBoundedSteps(t *testing.T) {
	b := newBoard(t, "PERIOD day KEEP 0 DEDUP 1h")
	for i := range 5000 {
		mustAdd(t, b, Event{Member: fmt.Append(nil, i), Value: 1, ID: []byte("id")})
	}
	b.CatchUp(trustedTime(noon + dayLength))
	for stored := b.Len() + b.recent.ids.len(); isDue(b, b.clock); {
		b.Maintain(b.clock)
		left := b.Len() + b.recent.ids.len()
		if stored-left > 4*step {
			t.Fatalf("one step freed %d", stored-left)
		}
		stored = left
	}
	if b.Len() != 0 || b.recent.ids.len() != 0 {
		t.Errorf("%d names and %d IDs are left", b.Len(), b.recent.ids.len())
	}
}

func journalOf(b *Board) (journal []byte) {
	b.FlushJournal(func(operations []byte) { journal = bytes.Clone(operations) })
	return journal
}

func encoded(b *Board) []byte {
	var e codec.Encoder
	b.Encode(&e)
	return e.Buffer
}

func TestReplayAndDecodeGiveTheSameBoard(t *testing.T) {
	b, replayed := busyBoard(t), New()
	if err := replayed.Replay(trustedTime(noon), journalOf(b)); err != nil {
		t.Fatal(err)
	}
	decoded, err := Decode(codec.NewDecoder(encoded(b)))
	if err != nil {
		t.Fatal(err)
	}
	for name, other := range map[string]*Board{"replayed": replayed, "decoded": decoded} {
		if len(encoded(other)) != len(encoded(b)) || !bytes.Equal(describe(other), describe(b)) {
			t.Errorf("the %s board is\n%s\nwant\n%s", name, describe(other), describe(b))
		}
	}
}

func describe(b *Board) (text []byte) {
	for name, s := range b.Views {
		for member, score := range b.Read(s).All() {
			_, voters := b.Voted(member, nil)
			text = fmt.Appendf(text, "%s %s %v %s %d\n", name, member, score, b.Meta(member), voters)
		}
	}
	return text
}

func FuzzDefinitionSurvivesItsWords(f *testing.F) {
	f.Add("PERIOD day KEEP 3 ROLLING 24h SPAN s1 1800000000000 2028-01-01T00:00:00.5+08:00 TZ Asia/Shanghai LATE 90m")
	f.Add("mode best order asc ties tiebreak daystart 04:30 weekstart sun dedup 1w voteweight -0.5")
	f.Add("PERIOD quarter CYCLE sprint 2w FROM 2027-01-04 KEEP 2 GROUP guild LEAGUE sprint COHORT 9 DIVISIONS 3 PROMOTE 2 DEMOTE 1")
	f.Add("TRENDING 1500ms PERIOD all KEEP")
	f.Fuzz(func(t *testing.T, text string) {
		def, err := Parse(strings.Fields(text))
		if err != nil {
			return
		}
		again, err := Parse(def.Words())
		if err != nil || fmt.Sprint(again.Words()) != fmt.Sprint(def.Words()) || again.checkShape(def) != nil {
			t.Errorf("%q became %q: %v", def.Words(), again.Words(), err)
		}
	})
}

func FuzzViewName(f *testing.F) {
	for _, name := range []string{"day", "day-2", "day:2027-01-02..day:2030-01-01", "day-1..day", "day:0001-01-01", "voters:ann", "2h", "cup-1", "2h/a:1", "hour-1/league:1-1", "hour-2..hour/b"} {
		f.Add(name)
	}
	boards := [...]*Board{busyBoard(f), groupedBoard(f)}
	f.Fuzz(func(t *testing.T, name string) {
		b := boards[min(strings.Count(name, "/"), 1)]
		s, err := b.Select([]byte(name))
		if err != nil {
			return
		}
		b.Expiry(&s)
		if size := b.Read(&s).Len(); b.IsEmpty(&s) != (size == 0) {
			t.Errorf("%q has %d members, and IsEmpty disagrees", name, size)
		}
	})
}

func FuzzCursor(f *testing.F) {
	s := new(zset.Set)
	for i := range 300 {
		s.Add(fmt.Append(nil, i), math.Floor(float64(i)/7))
	}
	r := RankingOf(s)
	f.Add(r.Cursor(0))
	f.Add(r.Cursor(150))
	f.Fuzz(func(t *testing.T, cursor []byte) {
		position, err := r.After(cursor)
		if err != nil || position == 0 {
			return
		}
		if again, err := r.After(r.Cursor(position - 1)); again != position {
			t.Errorf("position %d comes back as %d: %v", position, again, err)
		}
	})
}

// Checksums keep damage out, but a repair reads what is left around a hole.
func FuzzStoredBoard(f *testing.F) {
	f.Add(encoded(busyBoard(f)))
	f.Add(journalOf(busyBoard(f)))
	f.Add(encoded(groupedBoard(f)))
	f.Add(journalOf(groupedBoard(f)))
	f.Fuzz(func(t *testing.T, data []byte) {
		b, _ := Decode(codec.NewDecoder(data))
		if b == nil {
			b = New()
			if err := b.Replay(trustedTime(noon), data); err != nil {
				return
			}
		}
		if _, err := Decode(codec.NewDecoder(encoded(b))); err != nil {
			t.Errorf("what was read cannot be saved and read again: %v", err)
		}
	})
}

func TestAlterRefuses(t *testing.T) {
	b := newBoard(t, "PERIOD day PERIOD hour KEEP 0")
	for days := range int64(2) {
		mustAdd(t, b, Event{Member: []byte("m"), Value: MaxScore, At: noon - days*dayLength})
	}
	for words, want := range map[string]string{
		"DROP hour PERIOD hour": "in another",
		"PERIOD all":            "2^53",
		"ROLLING 7d":            "2^53",
	} {
		def, err := b.Definition().Altered(strings.Fields(words))
		if err == nil {
			err = b.Alter(def)
		}
		if err == nil || !strings.Contains(err.Error(), want) || len(b.def.Views) != 2 {
			t.Errorf("%s gave %v, and left %s", words, err, b.def.viewNames())
		}
	}
}

func TestValuesThatRoundToTheLimitAreRefused(t *testing.T) {
	for text, want := range map[string]bool{
		"9007199254740992": true, "-9.007199254740992e15": true,
		"9007199254740993": false, "-9.007199254740993e15": false, "9007199254740992.9": false,
	} {
		if _, err := ParseValue([]byte(text)); (err == nil) != want {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestSnapshotHoldsNothingThatIsGone(t *testing.T) {
	b := newBoard(t, "PERIOD day KEEP 1 ROLLING 2d TRENDING 1m DEDUP 1h LATE 1h")
	vote := func(member, voter string, c Choice) {
		if err := b.Vote(&Vote{Member: []byte(member), Voter: []byte(voter), Choice: c}); err != nil {
			t.Fatal(err)
		}
	}
	for _, member := range []string{"gone-erased", "gone-removed"} {
		mustAdd(t, b, Event{Member: []byte(member), Value: 1, ID: []byte("gone-id"), Meta: []byte("gone-meta")})
		vote(member, "gone-voter", On)
		vote(member, "gone-critic", Off)
	}
	mustAdd(t, b, Event{Member: []byte("stays"), Value: 1})
	b.CatchUp(trustedTime(noon + 2*hourLength))
	b.Erase([]byte("gone-erased"))
	day := b.First()
	if _, err := b.Remove(&day, [][]byte{[]byte("gone-removed")}); err != nil {
		t.Fatal(err)
	}
	if data := encoded(b); bytes.Contains(data, []byte("gone")) || bytes.Count(data, []byte("stays")) != 1 {
		t.Errorf("the snapshot is %q", data)
	}
}
