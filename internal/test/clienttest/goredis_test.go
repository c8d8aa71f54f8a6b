package clienttest

import (
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

func TestGoRedis(t *testing.T) { checkScenario(t, playGoRedis) }

func playGoRedis(t *testing.T, server endpoint) []byte {
	ctx := t.Context()
	client := redis.NewClient(&redis.Options{Addr: server.addr, Password: server.password, TLSConfig: server.tls})
	defer client.Close()
	results := map[string]any{}

	results["added"] = must(client.ZAdd(ctx, "scores",
		redis.Z{Member: "ann", Score: 10}, redis.Z{Member: "bob", Score: 20}, redis.Z{Member: "cy", Score: 15.5},
	).Result())(t)
	results["score"] = must(client.ZIncrBy(ctx, "scores", 15, "ann").Result())(t)
	var top [][]any
	for _, z := range must(client.ZRevRangeWithScores(ctx, "scores", 0, 9).Result())(t) {
		top = append(top, []any{z.Member, z.Score})
	}
	results["top"] = top
	results["rank"] = must(client.ZRevRank(ctx, "scores", "cy").Result())(t)
	if errors.Is(client.ZScore(ctx, "scores", "nobody").Err(), redis.Nil) {
		results["absent"] = nil
	}

	results["visits"] = must(client.IncrBy(ctx, "visits", 5).Result())(t)
	check(t, client.HSet(ctx, "profile:ann", "name", "Ann Ångström", "country", "se").Err())
	results["profile"] = must(client.HGetAll(ctx, "profile:ann").Result())(t)

	pipeline := client.Pipeline()
	lap := func() *redis.FloatCmd { return pipeline.ZIncrBy(ctx, "laps", 1, "ann") }
	first, second, third := lap(), lap(), lap()
	must(pipeline.Exec(ctx))(t)
	results["pipeline"] = []any{first.Val(), second.Val(), third.Val()}

	transaction := client.TxPipeline()
	score := transaction.ZIncrBy(ctx, "scores", 10, "bob")
	visits := transaction.Incr(ctx, "visits")
	expires := transaction.Expire(ctx, "scores", time.Hour)
	must(transaction.Exec(ctx))(t)
	results["transaction"] = []any{score.Val(), visits.Val(), expires.Val()}

	check(t, client.Do(ctx, "RANK.CREATE", "hot").Err())
	add := func(member string, value float64) any {
		return must(client.Do(ctx, "RANK.ADD", "hot", member, value, "ID", "match-1").Result())(t)
	}
	results["counted"] = []any{add("ann", 5), add("ann", 5), add("bob", 7.5)}
	results["today"] = must(client.ZRangeArgs(ctx, redis.ZRangeArgs{Key: "hot@day", Start: 0, Stop: 9, Rev: true}).Result())(t)
	page := must(client.Do(ctx, "RANK.TOP", "hot@week", 10).Result())(t).(map[any]any)
	results["total"], results["entries"] = page["total"], page["entries"]

	subscriber := client.Subscribe(ctx, "news")
	defer subscriber.Close()
	must(subscriber.Receive(ctx))(t) // the confirmation
	check(t, client.Publish(ctx, "news", "bob leads").Err())
	results["message"] = must(subscriber.ReceiveMessage(ctx))(t).Payload

	return must(json.Marshal(results))(t)
}
