package clienttest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/redis/rueidis"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

// TestCachedTop100 has rueidis hold a top 100, and requires each kind of change to
// drop it without the client asking.
func TestCachedTop100(t *testing.T) {
	var players []string // best first
	setUp := []string{"RANK.CREATE hot PERIOD day ROLLING 2d"}
	for i := range 150 {
		player := fmt.Sprint("player", i)
		players = append(players, player)
		setUp = append(setUp, fmt.Sprint("ZADD scores ", 150-i, " ", player), fmt.Sprint("RANK.ADD hot ", player, " ", 150-i))
	}
	setUp = append(setUp, fmt.Sprint("EXPIREAT scores ", noon.Add(12*time.Hour-time.Second).Unix()))
	top := players[:100]
	overtaken := slices.Concat([]string{"newcomer"}, players[:99])

	tests := []struct {
		name, key     string
		write         string
		midnights     int
		before, after []string
	}{
		{name: "key after a write", key: "scores", write: "ZADD scores 999 newcomer", before: top, after: overtaken},
		{name: "key after it expires", key: "scores", midnights: 1, before: top},
		{name: "board after a write", key: "hot", write: "RANK.ADD hot newcomer 999", before: top, after: overtaken},
		{name: "view after a write", key: "hot@day", write: "RANK.ADD hot newcomer 999", before: top, after: overtaken},
		{name: "board at midnight", key: "hot", midnights: 1, before: top},
		{name: "today at midnight", key: "hot@day", midnights: 1, before: top},
		{name: "yesterday at midnight", key: "hot@day-1", midnights: 1, after: top},
		{name: "window once the day has left it", key: "hot@2d", midnights: 2, before: top},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			server := rankdtest.Start(t)
			server.SetTime(noon)
			writer := resptest.Open(t, server.Addr(), resptest.RESP2)
			writer.Prepare(setUp...)
			node := newNode(t, server.Addr(), test.key)
			node.expectTop(t, test.before)

			if test.write != "" {
				writer.Prepare(test.write)
			} else {
				server.SetTime(noon.AddDate(0, 0, test.midnights).Add(-12 * time.Hour))
			}
			if key := receive(t, node.invalidated); key != test.key {
				t.Fatalf("%q was invalidated, want %q", key, test.key)
			}
			node.expectTop(t, test.after)
		})
	}
}

func TestCachedBoardCommand(t *testing.T) {
	server := serve(t, rankd.Options{})
	writer := resptest.Open(t, server.addr, resptest.RESP2)
	writer.Prepare("RANK.CREATE hot", "RANK.ADD hot ann 5")
	node := newNode(t, server.addr, "hot@day")
	expectTotal := func(want int64, wantHit bool) {
		t.Helper()
		top := rueidis.Cacheable(node.client.B().Arbitrary("RANK.TOP").Keys(node.key).Args("100").ReadOnly())
		reply := node.client.DoCache(t.Context(), top, time.Hour)
		page := must(reply.ToAny())(t).(map[string]any)
		if page["total"] != want || reply.IsCacheHit() != wantHit {
			t.Fatalf("total %v, from the cache: %v; want %d, %v", page["total"], reply.IsCacheHit(), want, wantHit)
		}
	}

	expectTotal(1, false)
	expectTotal(1, true)
	writer.Prepare("RANK.ADD hot bob 7")
	receive(t, node.invalidated)
	expectTotal(2, false)
}

// A node is an instance of an application, which caches the top of one key.
type node struct {
	client      rueidis.Client
	key         string
	invalidated chan string
}

func newNode(t *testing.T, addr, key string) *node {
	n := &node{key: key, invalidated: make(chan string, 16)}
	n.client = must(rueidis.NewClient(rueidis.ClientOption{
		InitAddress: []string{addr},
		OnInvalidations: func(keys []rueidis.RedisMessage) {
			for _, key := range keys {
				name, _ := key.ToString() // anything else is reported as the wrong key
				n.invalidated <- name
			}
		},
	}))(t)
	t.Cleanup(n.client.Close)
	return n
}

// expectTop reads the top 100 twice: from the server, and then from the cache.
func (n *node) expectTop(t *testing.T, want []string) {
	t.Helper()
	for _, wantHit := range []bool{false, true} {
		reply := n.client.DoCache(t.Context(), n.client.B().Zrevrange().Key(n.key).Start(0).Stop(99).Cache(), time.Hour)
		if got := must(reply.AsStrSlice())(t); !slices.Equal(got, want) {
			t.Fatalf("top of %s (-want +got):\n%s", n.key, cmp.Diff(want, got))
		}
		if reply.IsCacheHit() != wantHit {
			t.Fatalf("top of %s came from the cache: %v, want %v", n.key, reply.IsCacheHit(), wantHit)
		}
	}
}
