package transfer

import (
	"strconv"
	"testing"
)

const attempts = "member,score\nann,5\nbob,4\nann,9\nann,2\ncat,1\nann,7\n"

func TestRepeatedMembers(t *testing.T) {
	onBothSites(t, func(t *testing.T, s *site) {
		for _, c := range []struct {
			options ImportOptions
			want    Imported
			holds   string
		}{
			{ImportOptions{}, Imported{Applied: 6, Overwrote: 3}, "ann 7 bob 4 cat 1"},
			{ImportOptions{GT: true}, Imported{Applied: 3, Beaten: 3}, "ann 9 bob 6 cat 1"},
			{ImportOptions{LT: true}, Imported{Applied: 3, Beaten: 3}, "bob 4 ann 2 cat 0"},
			{ImportOptions{GT: true, Replace: true}, Imported{Applied: 3, Beaten: 3}, "ann 9 bob 4 cat 1"},
			{ImportOptions{LT: true, Replace: true, Top: new(2)}, Imported{Applied: 2, Beaten: 3}, "bob 4 ann 2"},
			{ImportOptions{GT: true, Follow: true}, Imported{Applied: 6}, "ann 9 bob 6 cat 1"},
		} {
			s.Prepare("DEL z", "ZADD z 6 bob 0 cat")
			c.want.Key = "z"
			if got := s.mustLoad("z", c.options, attempts); got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
			s.holds("z", c.holds)
		}
	})
}

func TestBestAttemptsInAPeriod(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b", "RANK.SET b@all bob 6 cat 0")
	if got, want := s.mustLoad("b@all", ImportOptions{GT: true}, attempts), (Imported{Key: "b@all", Applied: 2, Beaten: 4}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	s.holds("b@all", "ann 9 bob 6 cat 1")
	s.mustLoad("b@all", ImportOptions{LT: true}, "cat,1\n", "cat,2\n")
	s.mustLoad("b@day-1", ImportOptions{LT: true}, attempts)
	s.holds("b@day-1", "bob 4 ann 2 cat 1")

	// Of equal scores the first was reached first, though all are on one line.
	s.mustLoad("b@all", ImportOptions{GT: true, Replace: true, Top: new(2)},
		`[{"name":"bob","score":3,"meta":"best"},{"name":"cat","score":3},{"name":"ann","score":3},{"name":"bob","score":3,"meta":"again"}]`)
	s.Check("ZREVRANGE b@all 0 -1", `["bob" "cat"]`)
	s.Check("RANK.META b bob", `"best"`)
}

func TestRepeatsAreFoundAcrossPartitions(t *testing.T) {
	const members, rounds = partitionRows, 3
	b := new(batch)
	for i := range members * rounds {
		b.add(&row{Member: []byte(strconv.Itoa(i % members)), Score: float64(i / members % 2)})
	}
	source := func(yield func(*batch, error) bool) { yield(b, nil) }
	losers, err := findRepeats(t.Context(), source, b.rows, keepHighest)
	if err != nil || losers.count != members*(rounds-1) {
		t.Fatalf("got %d repeats, %v", losers.count, err)
	}
	for winners, err := range losers.without(source) {
		if err != nil {
			t.Fatal(err)
		}
		for r := range winners.all {
			if r.Score != 1 {
				t.Fatalf("%s won with %v", r.Member, r.Score)
			}
		}
	}
}
