package keyspace

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/rankd/rankd/internal/base/codec"
)

type number struct{ n int }

func (*number) Type() string   { return "number" }
func (*number) Len() int       { return 1 }
func (v *number) Clone() Value { return &number{v.n} }
func (*number) Release()       {}

func (v *number) Encode(e *codec.Encoder) { e.Uint(uint64(v.n)) }

func (*number) Digest(func([]byte)) {}

func newTx(s *Store, clock func() int64) *Tx { return new(s.NewTx(clock, nil)) }

func sweep(tx *Tx) bool { return (&Sweep{MayExpire: func([]byte) bool { return true }}).Run(tx) }

func keys(names ...string) (list [][]byte) {
	for _, name := range names {
		list = append(list, []byte(name))
	}
	return list
}

func stoppedClock() int64 { return 1 }

// neighbourOf returns another key in the same stripe.
func neighbourOf(key string) string {
	for i := 0; ; i++ {
		if other := fmt.Sprint("other", i); stripeOf([]byte(other)) == stripeOf([]byte(key)) {
			return other
		}
	}
}

func TestLongCommandDelaysOnlyItsOwnKeys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := new(Store)
		long := newTx(s, stoppedClock)
		long.Lock(keys("source", "destination"))
		long.Narrow(keys("destination"))

		var through sync.Map
		try := func(name string, lock func(*Tx)) {
			go func() {
				tx := newTx(s, stoppedClock)
				lock(tx)
				through.Store(name, true)
				tx.Unlock()
			}()
		}
		free, delayed := []string{"source", neighbourOf("destination")}, []string{"destination", "destination@day"}
		for _, key := range append(free, delayed...) {
			try(key, func(tx *Tx) { tx.Lock(keys(key)) })
		}
		try("everything", (*Tx).LockAll)
		delayed = append(delayed, "everything")

		expect := func(names []string, want bool) {
			t.Helper()
			synctest.Wait()
			for _, name := range names {
				if _, got := through.Load(name); got != want {
					t.Errorf("%s got through: %v", name, got)
				}
			}
		}
		expect(free, true)
		expect(delayed, false)
		long.Put([]byte("destination"), &number{}, Never)
		long.Unlock()

		// The next long command must not overtake those who have waited.
		long.Lock(keys("destination"))
		long.Narrow(keys("destination"))
		expect(delayed, true)
		long.Unlock()
	})
}

func TestTransfersKeepTheirTotal(t *testing.T) {
	const accounts = 200
	s := new(Store)
	setup := newTx(s, stoppedClock)
	setup.LockAll()
	for i := range accounts {
		setup.Put(fmt.Append(nil, i), &number{}, Never)
	}
	setup.Unlock()

	var clients sync.WaitGroup
	for seed := range uint64(8) {
		clients.Go(func() {
			r, tx := rand.New(rand.NewPCG(seed, 0)), newTx(s, stoppedClock)
			defer tx.Unlock()
			for step := range 3000 {
				if step%100 == 0 {
					tx.LockAll()
					total := 0
					for key := range tx.Database().Keys {
						total += tx.Get(key).(*number).n
					}
					if total != 0 {
						t.Errorf("saw half a transfer: the total is %d", total)
					}
				}
				pair := keys(fmt.Sprint(r.IntN(accounts)), fmt.Sprint(r.IntN(4)))
				tx.Lock(pair)
				tx.Edit(pair[0]).(*number).n--
				if r.IntN(3) == 0 {
					tx.Narrow(pair)
				}
				tx.Edit(pair[1]).(*number).n++
				if tx.IsNarrowed() {
					tx.Unlock()
				}
			}
		})
	}
	clients.Wait()
}

func TestSweepRemovesWhatIsDueInBoundedSteps(t *testing.T) {
	const n = 40_000
	now := int64(0)
	s := new(Store)
	tx := newTx(s, func() int64 { return now })
	r := rand.New(rand.NewPCG(1, 1))
	deadlines := map[string]int64{}
	tx.LockAll()
	for range 2 * n {
		key := fmt.Sprint(r.IntN(n))
		deadlines[key] = r.Int64N(4)
		if r.IntN(5) > 0 {
			tx.Put([]byte(key), &number{}, deadlines[key])
		} else {
			delete(deadlines, key)
			tx.Delete([]byte(key))
		}
	}
	tx.Unlock()

	for _, now = range []int64{1, 3, 4} {
		for more := true; more; {
			before := tx.Census().Keys[0]
			more = sweep(tx)
			if gone := before - tx.Census().Keys[0]; gone > expiryStep*stripeCount {
				t.Fatalf("one sweep removed %d keys", gone)
			}
		}
		want := 0
		for _, deadline := range deadlines {
			if deadline == Never || deadline >= now {
				want++
			}
		}
		if got := tx.Census().Keys[0]; got != want {
			t.Fatalf("at %d there are %d keys, want %d", now, got, want)
		}
	}
}

func TestSweepLeavesAClaimedKey(t *testing.T) {
	s := new(Store)
	long, key := newTx(s, stoppedClock), keys("key")
	long.Lock(key)
	long.Put(key[0], &number{}, 5)
	long.Narrow(key)
	sweep(newTx(s, func() int64 { return 9 }))
	if long.Get(key[0]) == nil {
		t.Error("the key expired in the middle of a command")
	}
	long.Unlock()
}

func TestOnlyAWriteRemovesAnOverdueKey(t *testing.T) {
	now := int64(1)
	tx, key := newTx(new(Store), func() int64 { return now }), keys("key")
	tx.Lock(key)
	tx.Put(key[0], &number{}, 5)
	tx.Unlock()

	now = 6
	tx.Lock(key)
	isHidden := tx.Get(key[0]) == nil
	tx.Unlock()
	if census := tx.Census(); !isHidden || census.Total() != 1 {
		t.Errorf("after a read, hidden is %v and there are %d keys", isHidden, census.Total())
	}
	tx.Lock(key)
	tx.Edit(key[0])
	tx.Unlock()
	if census := tx.Census(); census.Total() != 0 || census.Expired != 1 {
		t.Errorf("after a write, there is %+v", census)
	}
}
