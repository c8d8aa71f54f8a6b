package keyspace

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestSweepFollowsDeadlinesThatMove(t *testing.T) {
	random, now := rand.New(rand.NewPCG(1, 2)), int64(1)
	tx := NewStore().NewTx(func() int64 { return now })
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
			more = tx.Sweep()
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
