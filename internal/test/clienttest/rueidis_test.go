package clienttest

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/redis/rueidis"

	"github.com/rankd/rankd/internal/test/resptest"
)

func TestRueidis(t *testing.T) { checkScenario(t, playRueidis) }

func playRueidis(t *testing.T, server endpoint) []byte {
	ctx := t.Context()
	client := must(rueidis.NewClient(rueidis.ClientOption{
		InitAddress: []string{server.addr}, Password: server.password, TLSConfig: server.tls,
	}))(t)
	defer client.Close()
	b := client.B()
	do := func(command rueidis.Completed) any {
		t.Helper()
		return must(client.Do(ctx, command).ToAny())(t)
	}
	cached := func(command rueidis.Cacheable) any {
		t.Helper()
		return must(client.DoCache(ctx, command, time.Hour).ToAny())(t)
	}
	results := map[string]any{}

	results["added"] = do(b.Zadd().Key("scores").ScoreMember().
		ScoreMember(10, "ann").ScoreMember(20, "bob").ScoreMember(15.5, "cy").Build())
	results["score"] = do(b.Zincrby().Key("scores").Increment(15).Member("ann").Build())
	results["top"] = cached(b.Zrevrange().Key("scores").Start(0).Stop(9).Withscores().Cache())
	results["rank"] = cached(b.Zrevrank().Key("scores").Member("cy").Cache())
	if rueidis.IsRedisNil(client.Do(ctx, b.Zscore().Key("scores").Member("nobody").Build()).Error()) {
		results["absent"] = nil
	}

	results["visits"] = do(b.Incrby().Key("visits").Increment(5).Build())
	do(b.Hset().Key("profile:ann").FieldValue().FieldValue("name", "Ann Ångström").FieldValue("country", "se").Build())
	results["profile"] = cached(b.Hgetall().Key("profile:ann").Cache())

	lap := b.Zincrby().Key("laps").Increment(1).Member("ann").Build().Pin()
	var laps []any
	for _, reply := range client.DoMulti(ctx, lap, lap, lap) {
		laps = append(laps, must(reply.ToAny())(t))
	}
	results["pipeline"] = laps

	replies := client.DoMulti(ctx,
		b.Multi().Build(),
		b.Zincrby().Key("scores").Increment(10).Member("bob").Build(),
		b.Incr().Key("visits").Build(),
		b.Expire().Key("scores").Seconds(3600).Build(),
		b.Exec().Build(),
	)
	done := must(replies[len(replies)-1].ToArray())(t)
	results["transaction"] = []any{must(done[0].ToAny())(t), must(done[1].ToAny())(t), must(done[2].AsBool())(t)}

	do(b.Arbitrary("RANK.CREATE").Keys("hot").Build())
	add := func(member, value string) any {
		return do(b.Arbitrary("RANK.ADD").Keys("hot").Args(member, value, "ID", "match-1").Build())
	}
	results["counted"] = []any{add("ann", "5"), add("ann", "5"), add("bob", "7.5")}
	results["today"] = cached(b.Zrevrange().Key("hot@day").Start(0).Stop(9).Cache())
	page := do(b.Arbitrary("RANK.TOP").Keys("hot@week").Args("10").Build()).(map[string]any)
	results["total"], results["entries"] = page["total"], page["entries"]

	subscriber, release := client.Dedicate()
	defer release()
	messages := make(chan string, 1)
	subscriber.SetPubSubHooks(rueidis.PubSubHooks{OnMessage: func(m rueidis.PubSubMessage) { messages <- m.Message }})
	check(t, subscriber.Do(ctx, b.Subscribe().Channel("news").Build()).Error())
	do(b.Publish().Channel("news").Message("bob leads").Build())
	results["message"] = receive(t, messages)

	return must(json.Marshal(results))(t)
}

// receive waits for something that the server owes.
func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(resptest.Patience):
		t.Fatalf("nothing arrived within %v", resptest.Patience)
	}
	return value
}
