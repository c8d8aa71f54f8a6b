package keyspace

import (
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestSweepFollowsDeadlinesThatMove(t *testing.T) {
	random, now := rand.New(rand.NewPCG(1, 2)), int64(1)
	tx := newTx(new(Store), func() int64 { return now })
	deadlines := map[string]int64{}
	for ; now < 300; now++ {
		for range 100 {
			name, deadline := strconv.Itoa(random.IntN(2000)), now+random.Int64N(60)
			if random.IntN(10) == 0 {
				deadline = Never
			}
			tx.Lock(keys(name))
			tx.Put([]byte(name), new(number), deadline)
			tx.Unlock()
			deadlines[name] = deadline
		}
		for more := true; more; {
			more = sweep(tx)
		}
		for name, deadline := range deadlines {
			if deadline != Never && deadline < now {
				delete(deadlines, name)
			}
		}
		if got := tx.Census().Total(); got != len(deadlines) {
			t.Fatalf("at %d there are %d keys, want %d", now, got, len(deadlines))
		}
	}
}

func TestTimeIsReadAgainWhereAnotherHasGoneByALaterInstant(t *testing.T) {
	store, now := new(Store), int64(100)
	clock := func() int64 { return now }
	first, second := newTx(store, clock), newTx(store, clock)
	here, there := "here", farFrom("here")

	first.Lock(keys(here))
	first.Now()
	now = 200
	first.Lock(keys(there))
	if first.Now() != 100 {
		t.Errorf("the clock was read again for no reason")
	}
	second.Lock(keys(here))
	second.Now()
	second.Unlock()
	first.Lock(keys(here))
	if first.Now() != 200 {
		t.Errorf("went by %d after another had gone by 200", first.Now())
	}
	now = 300
	first.Unlock()
	first.Lock(keys(there))
	if first.Now() != 300 {
		t.Errorf("went by %d after Unlock", first.Now())
	}
}

// Whoever sees a write that was made after a deadline must find that the deadline has
// passed, even if the writer had no need of the clock.
func TestTimeIsReadAgainWhereAnotherHasBeenWithoutAnInstant(t *testing.T) {
	store, now := new(Store), int64(100)
	clock := func() int64 { return now }
	pipeline, writer := newTx(store, clock), newTx(store, clock)
	lease, flag := []byte("lease"), []byte(farFrom("lease"))

	pipeline.Lock([][]byte{lease})
	pipeline.Put(lease, new(number), pipeline.Now()+50)
	now = 200
	writer.Lock([][]byte{flag})
	writer.Put(flag, new(number), Never)
	writer.Unlock()

	pipeline.Lock([][]byte{flag})
	if pipeline.Get(flag) == nil {
		t.Fatal("the write is missing")
	}
	pipeline.Lock([][]byte{lease})
	if pipeline.Get(lease) != nil {
		t.Error("a key that expired at 150 was seen after a write at 200")
	}
}

func TestPrefetchingCostsAPipelineNoReadingOfTheClock(t *testing.T) {
	store, readings := new(Store), 0
	tx := newTx(store, func() int64 { readings++; return 100 })
	both := keys("here", farFrom("here"))
	tx.Prefetch(both, make([]Hint, len(both)), nil)
	for i := range both {
		tx.Lock(both[i : i+1])
		tx.Now()
	}
	if readings != 1 {
		t.Errorf("the clock was read %d times", readings)
	}
}

// farFrom returns a key in another stripe.
func farFrom(key string) string {
	other := key
	for stripeOf([]byte(other)) == stripeOf([]byte(key)) {
		other += "'"
	}
	return other
}

func TestScheduleMatchesAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	table, instants := new(stripe).tableOf(0), map[string]int64{}
	for step := range 60_000 {
		// Names of several widths, so that IDs have gaps.
		key := []byte(strings.Repeat("k", random.IntN(3)*10) + strconv.Itoa(random.IntN(1500)))
		id, found := table.keys.Find(key)
		switch at := max(random.Int64N(1100)-100, Never); {
		case !found:
			table.values.Extend(table.add(key))
		case random.IntN(4) == 0:
			table.remove(id)
			delete(instants, string(key))
		default:
			table.deadlines.set(id, at)
			instants[string(key)] = at
		}
		if step%200 != 0 {
			continue
		}
		by, got, want, scheduled := random.Int64N(50), map[string]bool{}, map[string]bool{}, 0
		for id := range table.deadlines.through(by) {
			got[string(table.keys.Name(id))] = true
		}
		for key, at := range instants {
			if at != Never {
				scheduled++
				if at <= by {
					want[key] = true
				}
			}
		}
		if !maps.Equal(got, want) || table.deadlines.len != scheduled {
			t.Fatalf("step %d: %d of %d keys are due by %d, want %d of %d", step, len(got), table.deadlines.len, by, len(want), scheduled)
		}
	}
}
