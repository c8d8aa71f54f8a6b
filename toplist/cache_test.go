package toplist_test

import (
	"context"
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/rankdtest"
	"github.com/rankd/rankd/toplist"
)

func TestCachesRefreshOnTheSameTick(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		f.do("ZADD", f.Key, 3, "ann", 2, "bob", 1, "cy")
		var caches []*toplist.Cache
		for range 3 {
			advance(17 * time.Second)
			cache := must(toplist.NewCache(f.List, toplist.CacheOptions{Size: 2}))
			background(f, cache.Run)
			caches = append(caches, cache)
		}
		advance(0)
		f.update("cy", 9)
		advance(9*time.Second - 1)
		before := caches[0].Load()
		advance(1)
		for _, cache := range caches {
			want := &toplist.Snapshot{Entries: entries{entry("cy", 9), entry("ann", 3)}, Fetched: time.Now()}
			wantEqual(f, "the snapshot on the minute", cache.Load(), want)
		}
		wantEqual(f, "the snapshot from before", before.Entries, entries{entry("ann", 3), entry("bob", 2)})
	})
}

func TestCacheKeepsItsLastGoodList(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		cache := must(toplist.NewCache(f.List, toplist.CacheOptions{}))
		want := func(err error, age time.Duration, list ...toplist.Entry) {
			f.Helper()
			wantError(f, cache.Load().Err, err)
			wantEqual(f, "the age", cache.Load().Age(), age)
			wantEqual(f, "the entries", cache.Load().Entries, list)
		}
		want(toplist.ErrNotFetched, math.MaxInt64)

		f.do("ZADD", f.Key, 1, "ann")
		background(f, cache.Run)
		advance(time.Second)
		want(nil, time.Second, entry("ann", 1))

		f.link.down.Store(true)
		advance(time.Hour)
		want(errDown, time.Hour+time.Second, entry("ann", 1))

		f.link.down.Store(false)
		f.do("FLUSHALL")
		advance(time.Minute)
		want(toplist.ErrEmpty, time.Hour+time.Minute+time.Second, entry("ann", 1))

		f.do("ZADD", f.Key, 2, "bob")
		advance(time.Minute)
		want(nil, time.Second, entry("bob", 2))
	})
}

func TestCacheFollowsAViewOfABoard(t *testing.T) {
	for _, protocol := range []int{2, 3} {
		server := rankdtest.Start(t)
		client := redis.NewClient(&redis.Options{Addr: server.Addr(), Protocol: protocol})
		defer client.Close()
		do := func(args ...any) { must(client.Do(t.Context(), args...).Result()) }
		cacheOf := func(key string) *toplist.Cache {
			return must(toplist.NewCache(toplist.List{Client: client, Key: key, Size: 2}, toplist.CacheOptions{}))
		}
		want := func(cache *toplist.Cache, err error, list ...toplist.Entry) {
			t.Helper()
			wantError(t, cache.Refresh(t.Context()), err)
			wantEqual(t, "the entries", cache.Load().Entries, append(entries{}, list...))
		}
		for _, order := range []string{"asc", "desc"} {
			do("RANK.CREATE", order, "PERIOD", "day", "PERIOD", "all", "ORDER", order)
			for i, member := range []string{"ann", "bob", "cy"} {
				do("ZINCRBY", order, i, member)
			}
		}
		today, ever := cacheOf("desc@day"), cacheOf("asc@all")
		want(today, nil, entry("cy", 2), entry("bob", 1))
		want(ever, nil, entry("ann", 0), entry("bob", 1))
		want(cacheOf("asc"), nil, entry("ann", 0), entry("bob", 1))

		server.Advance(24 * time.Hour)
		want(today, nil)
		do("FLUSHALL")
		want(ever, toplist.ErrEmpty, entry("ann", 0), entry("bob", 1))
	}
}

func TestCacheHoldsGroupsAndMetadata(t *testing.T) {
	for _, protocol := range []int{2, 3} {
		client := redis.NewClient(&redis.Options{Addr: rankdtest.Start(t).Addr(), Protocol: protocol})
		defer client.Close()
		do := func(args ...any) { must(client.Do(t.Context(), args...).Result()) }
		do("RANK.CREATE", "game", "PERIOD", "quarter", "CYCLE", "sprint", "2w", "FROM", "2027-01-04", "GROUP", "guild", "LEAGUE", "sprint")
		do("RANK.ADD", "game", "ann", 1.5, "META", "Ann A.", "IN", "guild", "ann")
		do("RANK.ADD", "game", "bob", 2, "IN", "guild", "ann")
		do("ZADD", "plain", 1, "ann")
		both := toplist.Snapshot{Entries: entries{entry("bob", 2), entry("ann", 1.5)}, Meta: map[string]string{"ann": "Ann A."}}
		for key, want := range map[string]toplist.Snapshot{
			"game":                   both,
			"game@quarter/guild:ann": both,
			"game@sprint/league:1-1": both,
			"game@sprint/guild":      {Entries: entries{entry("ann", 3.5)}},
			"game@sprint/guild:none": {},
			"plain":                  {Entries: entries{entry("ann", 1)}},
		} {
			for _, withMeta := range []bool{false, true} {
				cache := must(toplist.NewCache(toplist.List{Client: client, Key: key, Size: 5}, toplist.CacheOptions{Meta: withMeta}))
				wantError(t, cache.Refresh(t.Context()), nil)
				got := cache.Load()
				if !slices.Equal(got.Entries, want.Entries) || withMeta && !maps.Equal(got.Meta, want.Meta) || !withMeta && got.Meta != nil {
					t.Errorf("%s with Meta %v: %+v", key, withMeta, got)
				}
			}
		}
	}
}

// afterCommand is a go-redis hook that is told the name of each command that has run.
type afterCommand func(name string)

func (afterCommand) DialHook(next redis.DialHook) redis.DialHook { return next }

func (afterCommand) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (tell afterCommand) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		defer tell(command.Name())
		return next(ctx, command)
	}
}

func TestCacheOutlivesABoardThatIsLostDuringARefresh(t *testing.T) {
	client := connect(t, rankdtest.Start(t).Addr())
	must(client.Do(t.Context(), "RANK.CREATE", "hot").Result())
	must(client.ZIncrBy(t.Context(), "hot", 1, "ann").Result())
	cache := must(toplist.NewCache(toplist.List{Client: client, Key: "hot@day", Size: 2}, toplist.CacheOptions{}))
	wantError(t, cache.Refresh(t.Context()), nil)

	client.AddHook(afterCommand(func(name string) {
		if name == "rank.info" {
			must(client.FlushAll(t.Context()).Result())
		}
	}))
	wantError(t, cache.Refresh(t.Context()), toplist.ErrEmpty)
	wantEqual(t, "the entries", cache.Load().Entries, entries{entry("ann", 1)})
}

// top100 returns a full cache and its list.
func top100(t testing.TB) (*toplist.Cache, toplist.List) {
	list := toplist.List{Client: connect(t, rankdtest.Start(t).Addr()), Key: "top", Size: 100}
	for i := range list.Size {
		must(list.Client.Do(t.Context(), "ZADD", list.Key, i+1, i).Result())
	}
	cache := must(toplist.NewCache(list, toplist.CacheOptions{}))
	wantError(t, cache.Refresh(t.Context()), nil)
	return cache, list
}

func TestLoadAllocatesNothing(t *testing.T) {
	cache, _ := top100(t)
	var size int
	wantEqual(t, "allocations", testing.AllocsPerRun(1000, func() { size = len(cache.Load().Entries) }), 0)
	wantEqual(t, "the size", size, 100)
}

// BenchmarkRead compares a read of the cache with two round trips over loopback:
// the cheapest there is, and the one that the cache saves.
func BenchmarkRead(b *testing.B) {
	cache, list := top100(b)
	b.Run("cache", func(b *testing.B) {
		for b.Loop() {
			if cache.Load().Entries[0].Score != 100 {
				b.Fatal("the wrong entry leads")
			}
		}
	})
	b.Run("ping", func(b *testing.B) {
		for b.Loop() {
			must(list.Client.Ping(b.Context()).Result())
		}
	})
	b.Run("zrevrange", func(b *testing.B) {
		for b.Loop() {
			must(list.Client.ZRevRangeWithScores(b.Context(), list.Key, 0, 99).Result())
		}
	})
}
