package keyspace

import (
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/codec"
)

type timedNumber struct{ number }

func (*timedNumber) ChangesAt() int64 { return math.MaxInt64 }
func (*timedNumber) PrepareAt() int64 { return math.MaxInt64 }
func (*timedNumber) FreeAt() int64    { return math.MaxInt64 }

// valueOf makes the odd numbers Timed.
func valueOf(n int) Value {
	if n%2 == 1 {
		return &timedNumber{number{n}}
	}
	return &number{n}
}

func lockedTx(t *testing.T, s *Store) *Tx {
	t.Helper()
	tx := newTx(s, stoppedClock)
	tx.LockAll()
	t.Cleanup(tx.Unlock)
	return tx
}

// reload returns a store that is loaded from two copies of a checkpoint, so that every key comes again.
func reload(t *testing.T, tx *Tx) *Store {
	t.Helper()
	checkpoint, loaded := tx.Checkpoint(), new(Store)
	tx.Unlock()
	var e codec.Encoder
	if err := checkpoint.Encode(&e, func() {}); err != nil {
		t.Fatal(err)
	}
	decode := func(d *codec.Decoder) (Value, error) { return valueOf(int(d.Uint())), nil }
	if err := loaded.Load(codec.NewDecoder(slices.Repeat(e.Buffer, 2)), decode); err != nil {
		t.Fatal(err)
	}
	loaded.EndLoading()
	return loaded
}

func TestTimedKeysStayInOrder(t *testing.T) {
	if testing.Short() {
		t.Skip("many keys")
	}
	random := rand.New(rand.NewPCG(1, 2))
	anyKey := func() string {
		n := random.IntN(60_000)
		return strconv.Itoa(n) + strings.Repeat("k", n%3*130)
	}
	tx, timed := lockedTx(t, new(Store)), map[string]bool{}
	for round := range 4 {
		for range 50_000 {
			key, n := anyKey(), random.IntN(4)
			delete(timed, key)
			if n == 0 || round == 3 {
				tx.Delete([]byte(key))
				continue
			}
			tx.Put([]byte(key), valueOf(n), Never)
			if n%2 == 1 {
				timed[key] = true
			}
		}
		if round == 1 {
			tx = lockedTx(t, reload(t, tx))
		}
		all := slices.Sorted(maps.Keys(timed))
		for _, from := range []string{"", anyKey(), all[len(all)/2], "z"} {
			var got []string
			for key := range tx.Database().TimedKeysFrom([]byte(from)) {
				got = append(got, string(key))
			}
			if first, _ := slices.BinarySearch(all, from); !slices.Equal(got, all[first:]) {
				t.Fatalf("round %d, from %.10q: got %d keys, want %d in order", round, from, len(got), len(all)-first)
			}
		}
	}
}

// Keys that come in order leave every node half full, which is the worst case.
func TestOrderTakesTenBytesAKey(t *testing.T) {
	const n = 100_000
	heap := func() int {
		var m runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int(m.HeapAlloc)
	}
	table := new(stripe).tableOf(0)
	for i := range n {
		table.set(table.add([]byte(strconv.Itoa(n+i))), valueOf(1), Never, false)
	}
	with := heap()
	table.timed.tree = nil
	if size := float64(with-heap()) / n; size > 10 {
		t.Errorf("a key takes %.1f bytes", size)
	} else {
		t.Logf("%.1f bytes", size)
	}
	runtime.KeepAlive(table)
}
