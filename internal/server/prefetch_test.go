package server

import (
	"bytes"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
)

// newLargeLocal returns a client of a store that has enough keys to be prefetched across them.
// The other way in, a large heap, waits for a timer and a collection.
func newLargeLocal(t *testing.T) *Local {
	local := startLocal(t)
	for n := 0; !local.client.Tx.IsLarge(); local.client.server.Tick() {
		for range 5000 {
			n++
			local.Do(commandf("SET filler%d 1", n))
		}
	}
	return local
}

// A command that comes alone is not prefetched, so it shows what a pipeline must answer.
func TestPrefetchingAcrossKeysChangesNoReply(t *testing.T) {
	if testing.Short() {
		t.Skip("many keys")
	}
	random := rand.New(rand.NewPCG(1, 2))
	// From the compact forms to a tree with two levels of branches.
	sizes := []int{1, 20, 150, 150, 600, 600, 600, 5000}
	member := func(n int) string { return strings.Repeat("m", n%97/96*300) + strconv.Itoa(n) }
	score := func() string {
		if odd := []string{"inf", "-inf", "nan", "0.5", "7", "7", "7"}; random.IntN(3) == 0 {
			return odd[random.IntN(len(odd))]
		}
		return strconv.Itoa(random.IntN(1000))
	}
	together, alone := newLargeLocal(t), newLargeLocal(t)
	compare := func(batch []protocol.Command) {
		got := together.Do(batch)
		for i := range batch {
			want := alone.Do(batch[i : i+1])
			if !bytes.HasPrefix(got, want) {
				t.Fatalf("%.40q: got %.80q, want %.80q", batch[i], got, want)
			}
			got = got[len(want):]
		}
	}
	for key, size := range sizes {
		for n := range size {
			compare(commandf("ZADD z%d %s %s", key, score(), member(n)))
			compare(commandf("SADD s%d %s", key, member(n)))
			compare(commandf("HSET h%d %s 1", key, member(n)))
		}
	}

	forms := []string{
		"ZADD zK S M", "ZINCRBY zK S M", "ZSCORE zK M", "ZREVRANK zK M", "ZREM zK M",
		"SADD sK M", "SISMEMBER sK M", "SREM sK M", "HSET hK M S", "HGET hK M", "HDEL hK M",
		// Other types, missing keys and missing arguments.
		"ZADD sK S M", "HGET zK M", "ZRANK fillerK M", "ZINCRBY noneK S M", "DEL noneK", "ZADD zK GT CH", "ZSCORE zK",
		// Counts of keys, some out of range.
		"ZINTERCARD N z0 z1", "MSETEX N fillerK S noneK", "MSETEX N fillerK S",
	}
	for range 200 {
		var batch []protocol.Command
		for range 1 + random.IntN(2*command.Window) {
			key := random.IntN(len(sizes))
			name, rest, _ := strings.Cut(forms[random.IntN(len(forms))], " ")
			fill := strings.NewReplacer("K", strconv.Itoa(key), "M", member(random.IntN(sizes[key]+1)), "S", score(), "N", strconv.Itoa(random.IntN(5)-1))
			batch = append(batch, commandf("%s %s", name, fill.Replace(rest))...)
		}
		compare(batch)
	}
	for key := range sizes {
		compare(commandf("ZRANGE z%d 0 -1 WITHSCORES", key))
	}
}
