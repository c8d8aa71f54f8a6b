package toplist_test

import (
	"context"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/rankdtest"
	"github.com/rankd/rankd/toplist"
)

func TestEveryPartFollowsTheLeader(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for elections")
	}
	for name, lose := range map[string]func(*rankdtest.Set){
		"stopped": func(set *rankdtest.Set) { set.FailLeader() },
		"cut off": func(set *rankdtest.Set) { set.Partition(set.Leader()) },
	} {
		t.Run(name, func(t *testing.T) {
			set := rankdtest.StartSet(t)
			client := redis.NewFailoverClient(&redis.FailoverOptions{MasterName: "rankd", SentinelAddrs: set.Addrs()})
			t.Cleanup(func() { client.Close() })
			f := &fixture{T: t, Client: client, Key: "top", Size: 3}
			cache := must(toplist.NewCache(f.List, toplist.CacheOptions{}))
			wantError(t, f.refill(holding(table{{"ann", 1.0}, {"bob", 2.0}})), nil)
			wantError(t, cache.Refresh(t.Context()), nil)

			// The lease and the draft outlive the leader, so the update survives the swap.
			wantError(t, f.refill(func(context.Context) (table, error) {
				lose(set)
				f.update("ann", 5)
				return table{{"ann", 1.0}, {"bob", 2.0}, {"cat", 3.0}}, nil
			}), nil)
			wantError(t, cache.Refresh(t.Context()), nil)
			wantEqual(t, "the cache", cache.Load().Entries, entries{entry("ann", 5), entry("cat", 3), entry("bob", 2)})
		})
	}
}

// A client can reach a node just after that has stepped down.
func TestAConnectionToAFollowerIsGivenUp(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for an election")
	}
	set := rankdtest.StartSet(t)
	leader := set.Leader()
	follower := slices.DeleteFunc(set.Addrs(), func(addr string) bool { return addr == leader })[0]
	misled := func() *fixture {
		var hasDialled atomic.Bool
		client := redis.NewClient(&redis.Options{Dialer: func(ctx context.Context, _, _ string) (net.Conn, error) {
			addr := follower
			hadDialled := hasDialled.Swap(true)
			if hadDialled {
				addr = leader
			}
			return new(net.Dialer).DialContext(ctx, "tcp", addr)
		}})
		t.Cleanup(func() { client.Close() })
		return &fixture{T: t, Client: client, Key: "top", Size: 3}
	}

	f, shard := misled(), holding(table{{"ann", 1.0}})
	wantErrorText(t, f.refill(shard), "READONLY")
	wantError(t, f.refill(shard), nil)

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	batcher := must(toplist.NewBatcher(misled().List, toplist.BatchOptions{}))
	must(batcher.Add(ctx, "ann", 5))
	wantError(t, batcher.Close(ctx), nil)
	f.wantList(entry("ann", 5))
}
