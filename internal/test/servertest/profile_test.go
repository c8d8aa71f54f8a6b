package servertest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd"
)

// BenchmarkLeaderboards is a mix of what leaderboards do, and some restarts. Its profile
// guides the compiler's inlining in cmd/rankd; scripts/update-profile renews it.
func BenchmarkLeaderboards(b *testing.B) {
	options := rankd.Options{Dir: b.TempDir(), SyncEverySecond: true}
	server := must(rankd.Start(options))
	defer server.Close()
	client := redis.NewClient(&redis.Options{Addr: server.Addr(), Protocol: 2})
	defer client.Close()

	const players = 400_000
	r := rand.New(rand.NewPCG(1, 1))
	player := func() string { return fmt.Sprint("player-", r.IntN(players)) }
	day := func() string { return fmt.Sprint("day:", r.IntN(3)) }
	likes := func() string { return fmt.Sprint("likes:", r.IntN(20_000)) }
	league := func() string { return fmt.Sprint("league:", r.IntN(500)) }
	mix := []struct {
		times   int
		command func(key string) []any
	}{
		{400_000, func(key string) []any { return []any{"ZINCRBY", key, 1 + r.IntN(1000), player()} }},
		{100_000, func(key string) []any { return []any{"ZADD", key, "GT", r.IntN(5000), player()} }},
		{300_000, func(key string) []any { return []any{"ZSCORE", key, player()} }},
		{300_000, func(key string) []any { return []any{"ZREVRANK", key, player()} }},
		{40_000, func(key string) []any { return []any{"ZREVRANGE", key, 0, 49, "WITHSCORES"} }},
		{50_000, func(key string) []any {
			return []any{"EVAL", "local score = redis.call('zincrby', KEYS[1], ARGV[1], ARGV[2]) return {score, tonumber(score) > 100}", 1, key, r.IntN(9), player()}
		}},
		{40_000, func(string) []any { return []any{"LPUSH", "feed", player()} }},
		{20_000, func(string) []any { return []any{"RPOP", "feed"} }},
		{5000, func(string) []any { return []any{"LRANGE", "feed", 0, 19} }},
		{20_000, func(key string) []any { return []any{"ZREM", key, player()} }},
		{150_000, func(string) []any { return []any{"ZINCRBY", league(), 1 + r.IntN(1000), player()} }},
		{100_000, func(string) []any { return []any{"ZSCORE", league(), player()} }},
		{100_000, func(string) []any { return []any{"SADD", likes(), player()} }},
		{150_000, func(string) []any { return []any{"SET", player(), "some text", "EX", 3600} }},
		{200_000, func(string) []any { return []any{"GET", player()} }},
		{100_000, func(string) []any { return []any{"INCR", fmt.Sprint("views:", r.IntN(50_000))} }},
		{50_000, func(string) []any { return []any{"EXPIRE", player(), 7200} }},
		{50_000, func(string) []any { return []any{"DEL", player()} }},
		{100_000, func(string) []any { return []any{"HSET", "avatars", player(), "a link"} }},
		{100_000, func(string) []any { return []any{"HGET", "avatars", player()} }},
		{1, func(string) []any {
			return []any{"RANK.CREATE", "hot", "PERIOD", "day", "PERIOD", "all", "ROLLING", "7d"}
		}},
		{100_000, func(string) []any { return []any{"RANK.ADD", "hot", player(), 1 + r.IntN(1000)} }},
		{1, func(string) []any {
			return []any{"RANK.CREATE", "game", "PERIOD", "week", "GROUP", "country", "GROUP", "guild"}
		}},
		{50_000, func(string) []any {
			n := r.IntN(players / 4)
			return []any{"RANK.ADD", "game", n, 1 + r.IntN(1000), "IN", "country", n % 50, "IN", "guild", n / 10, "ID", r.Int()}
		}},
		{50_000, func(string) []any { return []any{"ZINCRBY", "hot", 1, player()} }},
		{100_000, func(string) []any { return []any{"RANK.GET", "hot@7d", player()} }},
		{10_000, func(string) []any { return []any{"RANK.TOP", "hot@day", 50} }},
		{3, func(string) []any { return []any{"ZUNIONSTORE", "week", 3, "day:0", "day:1", "day:2"} }},
		{3, func(string) []any { return []any{"ZINTERSTORE", "regulars", 2, "day:0", "day:1"} }},
		{6, func(key string) []any { return []any{"ZRANGESTORE", "archive", key, 0, -1} }},
		{50_000, func(string) []any { return []any{"SINTER", likes(), likes()} }},
	}
	for b.Loop() {
		for _, part := range mix {
			const depth = 100
			for left := part.times; left > 0; left -= depth {
				pipeline, key := client.Pipeline(), day()
				for range min(left, depth) {
					pipeline.Do(b.Context(), part.command(key)...)
				}
				if _, err := pipeline.Exec(b.Context()); err != nil && !errors.Is(err, redis.Nil) {
					b.Fatal(err)
				}
			}
		}
	}

	if err := errors.Join(client.Save(b.Context()).Err(), server.Close()); err != nil {
		b.Fatal(err)
	}
	for range b.N {
		if err := must(rankd.Start(options)).Close(); err != nil {
			b.Fatal(err)
		}
	}
}
