package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/resptest"
)

func TestStringsAndHashesLeaveBoardsAlone(t *testing.T) {
	c := resptest.Open(t, startRankd(t).Addr(), resptest.RESP2)
	c.Prepare("RANK.CREATE b PERIOD all", "RANK.ADD b ann 5")
	for complaint, lines := range map[string][]string{
		"ERR this key is a board": {"SET b v", "SET b v PXAT 1", "SETEX b 9 v", "MSET k v b v", "MSETEX 2 k v b v EX 9"},
		"ERR a view of a board":   {"SET b@all v", "SETNX b@all v", "MSET k v b@all v", "INCR b@all", "HSET b@all f v", "GETDEL b@all"},
		"WRONGTYPE":               {"GET b", "GET b@all", "STRLEN b@all", "GETSET b v", "GETDEL b", "INCR b", "APPEND b v", "HSET b f v", "HGET b@all f"},
	} {
		for _, line := range lines {
			if reply := c.Do(resptest.Words(line)...); reply.Type != resptest.Error || !strings.HasPrefix(reply.Text, complaint) {
				t.Errorf("%s gives %v, want %s", line, reply, complaint)
			}
		}
	}
	c.Check("SETNX b v", ":0")
	c.Check("MGET k b b@all", "[$-1 $-1 $-1]")
	c.Check("ZSCORE b ann", `"5"`)
	c.Check("MSET k b@all", "+OK") // a value is not a key
}

// These replies are written after the transaction has removed what they show.
func TestHugeRepliesShowTheValuesOfTheirTime(t *testing.T) {
	c := resptest.Open(t, startRankd(t).Addr(), resptest.RESP2)
	long := strings.Repeat("0123456789", 100_000)
	var pairs []string
	for i := range 20_000 {
		pairs = append(pairs, fmt.Sprint("field", i), fmt.Sprint("value", i))
	}
	pairs = append(pairs, "long", long)
	c.Pipeline(resptest.Command{"MSET", "long", long, "short", "s"}, append(resptest.Command{"HSET", "h"}, pairs...))

	replies := c.Pipeline(resptest.Transaction(resptest.Lines(
		"GET long", "GETRANGE long 7 -8", "MGET long short long short", "HMGET h long field1 long", "HGETALL h",
		"SETRANGE long 900000 x", "SET short t", "HSET h field1 x field19999 x", "HDEL h long", "DEL long h",
	)...)...)
	results := replies[len(replies)-1].Elems
	slices.Sort(pairs)
	for i, want := range [][]string{{long}, {long[7 : len(long)-7]}, {long, "s", long, "s"}, {long, "value1", long}} {
		if got := results[i].Strings(); !slices.Equal(got, want) {
			t.Errorf("reply %d is %.40q", i, got)
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(results[4].Strings())), pairs) {
		t.Error("HGETALL differs from what was set")
	}
}
