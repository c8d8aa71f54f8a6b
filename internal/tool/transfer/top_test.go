package transfer

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/seed"
)

// With little to spare, most cases take several passes.
func TestTopIsTheHeadOfAWholeImport(t *testing.T) {
	random := seed.Rand(t)
	for round := range 500 {
		s, n := selector{ascending: round%2 == 0, spare: random.IntN(3)}, 1+random.IntN(8)
		b, last := new(batch), map[string]float64{}
		for range random.IntN(200) {
			member, score := strconv.Itoa(random.IntN(30)), float64(random.IntN(12))
			b.add(&row{Member: []byte(member), Score: score})
			last[member] = score
		}
		want := slices.SortedFunc(maps.Keys(last), func(a, b string) int { return cmp.Or(cmp.Compare(last[a], last[b]), cmp.Compare(a, b)) })
		if !s.ascending {
			slices.Reverse(want)
		}
		want = want[:min(n, len(want))]

		got, err := s.best(t.Context(), func(yield func(*batch, error) bool) { yield(b, nil) }, n)
		if err != nil || !slices.EqualFunc(got, want, func(r *row, member string) bool { return string(r.Member) == member && r.Score == last[member] }) {
			t.Fatalf("round %d: got %v, %v; want %v", round, got, err, want)
		}
	}
}

func TestTopSpansTheFiles(t *testing.T) {
	onBothSites(t, func(_ *testing.T, s *site) {
		shards := []string{"member,score\nann,9\nbob,5\n", "member,score\ncat,7\nann,1\n"}
		s.mustLoad("high", ImportOptions{Top: new(2)}, shards...)
		s.holds("high", "cat 7 bob 5")
		s.mustLoad("low", ImportOptions{Top: new(2), Asc: true}, shards...)
		s.holds("low", "bob 5 ann 1")
	})
}

func TestTopOfAPeriodIsTheHeadOfAWholeImport(t *testing.T) {
	const file = "member,score,meta\nbob,1,Bob\nann,5,\ncat,9,\ndan,5,\neve,5,\nbob,7,\ncat,2,\n"
	s := rankdSite(t, "RANK.CREATE whole", "RANK.CREATE top")
	s.mustLoad("whole@day", ImportOptions{Replace: true}, file)
	s.mustLoad("top@day", ImportOptions{Replace: true, Top: new(3)}, file)
	whole, top := s.export("whole@day", ExportOptions{}), s.export("top@day", ExportOptions{})
	s.counts(3, "ZCARD", "top@day")
	if !strings.HasPrefix(whole, top) {
		t.Errorf("the best three:\n%sare not the head of:\n%s", top, whole)
	}
}

func TestTopGivesNoPlaceToABannedMember(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b", "RANK.BAN b eve", "RANK.BAN b unknown")
	for key, replace := range map[string]bool{"b@day": false, "b@all": true} {
		s.mustLoad(key, ImportOptions{Replace: replace, Top: new(2)}, "member,score\nann,3\neve,9\nbob,2\ncat,1\n")
		s.holds(key, "ann 3 bob 2")
	}
	s.Check("RANK.BANNED b", `["eve" "unknown"]`)

	_, err := s.load("b@all", ImportOptions{Replace: true, Top: new(2)}, "member,score\neve,9\n")
	if err == nil || !strings.Contains(err.Error(), "banned") {
		t.Errorf("a file of banned members gives %v", err)
	}
	s.holds("b@all", "ann 3 bob 2")
}
