package keyspace

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/rankd/rankd/internal/base/cpucache"
)

// Between prefetching and use, keys come and go, others take their IDs, and the database changes.
func TestStaleHintsGiveRightValues(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	tx := newTx(new(Store), func() int64 { return 1 })
	values := map[DBKey]Value{}
	for range 2000 {
		batch := make([][]byte, cpucache.Batch)
		for i := range batch {
			batch[i] = []byte(strconv.Itoa(random.IntN(300)))
		}
		hints := make([]Hint, len(batch))
		tx.Prefetch(batch, hints, func([cpucache.Batch]Value) {})
		for i, key := range batch {
			if random.IntN(20) == 0 {
				tx.DB = 1 - tx.DB
			}
			name := DBKey{tx.DB, string(key)}
			tx.LockHinted(batch[i:i+1], hints[i])
			if tx.Get(key) != values[name] {
				t.Fatalf("%v has the wrong value", name)
			}
			delete(values, name)
			if !tx.Delete(key) {
				values[name] = new(number)
				tx.Put(key, values[name], Never)
			}
		}
	}
}
