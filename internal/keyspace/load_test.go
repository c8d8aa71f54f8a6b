package keyspace

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/codec"
)

// No snapshot of ours names a key twice, but a file that does must not leave a key that DEL cannot reach.
func TestLoadKeepsTheFirstOfAKeyThatComesAgain(t *testing.T) {
	if testing.Short() {
		t.Skip("many keys")
	}
	random := rand.New(rand.NewPCG(7, 8))
	var e codec.Encoder
	want := map[DBKey]int{}
	for i := range 100_000 {
		n := random.IntN(80_000)
		key := DBKey{n % 2, strings.Repeat("k", n%3*130) + strconv.Itoa(n)}
		e.Uint(uint64(key.DB))
		e.Bytes([]byte(key.Key))
		e.Uint(uint64(i % 2 * (1000 + i))) // every other has a deadline
		e.Uint(uint64(i))
		if _, seen := want[key]; !seen {
			want[key] = i
		}
	}
	s := new(Store)
	if err := s.Load(codec.NewDecoder(e.Buffer), func(d *codec.Decoder) (Value, error) { return &number{int(d.Uint())}, nil }); err != nil {
		t.Fatal(err)
	}
	s.EndLoading()

	tx := newTx(s, stoppedClock)
	tx.LockAll()
	defer tx.Unlock()
	for key, i := range want {
		tx.DB = key.DB
		value, _ := tx.Get([]byte(key.Key)).(*number)
		deadline, _ := tx.Deadline([]byte(key.Key))
		if value == nil || value.n != i || deadline != int64(i%2*(1000+i)) {
			t.Fatalf("%v has %v until %d, want entry %d", key, value, deadline, i)
		}
		tx.Delete([]byte(key.Key))
	}
	if left := tx.Census(); left != (Census{}) {
		t.Errorf("after removing each key once, there is still %+v", left)
	}
}
