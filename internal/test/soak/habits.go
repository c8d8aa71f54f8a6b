package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
	"github.com/rankd/rankd/internal/test/resptest"
)

type habit struct {
	name    string
	clients int
	visit   func(visit) error
}

// A visit is one connection's life. It should end soon after its context does.
type visit struct {
	server
	ctx context.Context
	rng *rand.Rand
}

var habits = []habit{
	{"sorted sets", 4, behaves(repeating(20*time.Millisecond, 8,
		"ZINCRBY scores:$few $few user:$many", "ZREVRANK scores:$few user:$many", "ZREVRANGE scores:$few 0 9 WITHSCORES",
		"ZREM scores:$few user:$many", "ZINCRBY huge 1 user:$many", "SADD likes:$many $few", "DEL likes:$many"))},
	{"boards", 2, behaves(repeating(20*time.Millisecond, 8,
		"RANK.ADD board user:$many $few ID $many META $many", "RANK.VOTE votes post:$few user:$many TOGGLE", "RANK.TOP board@day 10"))},
	{"strings and hashes", 2, behaves(repeating(20*time.Millisecond, 8,
		"SET text:$many $many PX 5000", "GET text:$many", "INCR count:$few", "HSET profile:$few $many $many", "HDEL profile:$few $many"))},
	{"transactions", 2, behaves(repeating(20*time.Millisecond, 2,
		"WATCH count:$few", "MULTI", "INCR count:$few", "ZINCRBY scores:$few 1 user:$many", "EXEC"))},
	{"producers", 1, behaves(repeating(20*time.Millisecond, 1, "ZADD jobs $many $many"))},
	{"consumers", 4, behaves(repeating(20*time.Millisecond, 1, "BZPOPMIN jobs 0.2"))},
	{"publishers", 1, behaves(repeating(20*time.Millisecond, 1, "PUBLISH news:$few $few", "PUBLISH flood "+strings.Repeat("x", 32<<10)))},
	{"subscribers", 4, behaves(subscribe, repeating(100*time.Millisecond, 1, "PING"))},
	{"caches", 4, behaves(track("CLIENT TRACKING ON"), repeating(50*time.Millisecond, 4,
		"GET text:$many", "HLEN profile:$few", "ZREVRANGE board@day 0 9"))},
	{"broadcast caches", 1, behaves(track("CLIENT TRACKING ON BCAST PREFIX count:"), repeating(100*time.Millisecond, 1, "PING"))},
	{"huge replies", 1, behaves(repeating(2*time.Second, 1, "ZRANGE huge 0 -1 WITHSCORES"))},
	{"merges", 1, behaves(repeating(3*time.Second, 1, "ZUNIONSTORE merged 3 huge scores:$few board@day"))},
	{"snapshots", 1, behaves(repeating(15*time.Second, 1, "BGSAVE SCHEDULE"))},

	{"slow readers", 2, readsSlowly("ZRANGE huge 0 -1 WITHSCORES", "ZRANDMEMBER huge -9999999999")},
	{"stalled subscribers", 2, stalls(time.Minute, "SUBSCRIBE flood")},
	{"stalled caches", 1, stalls(time.Minute, "HELLO 3", "CLIENT TRACKING ON BCAST")},
	{"abandoned pops", 4, stalls(time.Second, "BZPOPMIN never 0")},
	{"abandoned transactions", 2, stalls(time.Second, "WATCH count:1", "MULTI", "INCR count:1")},
	{"unauthenticated", 8, neverAuthenticates},
	{"vanishers", 4, vanishesMidCommand},
}

// The variables of a command are random numbers below these, so the data levels off.
var variables = map[string]int{"few": 20, "many": 20_000}

// fixtures make what the habits expect to find.
func fixtures() []resptest.Command {
	huge := resptest.Command{"ZADD", "huge"}
	for i := range 100_000 {
		huge = append(huge, strconv.Itoa(i), "user:"+strconv.Itoa(i))
	}
	return append(resptest.Lines("RANK.CREATE board PERIOD all PERIOD day ROLLING 2h TRENDING 1h", "RANK.CREATE votes PERIOD all"), huge)
}

// keep makes one client's visits until ctx ends.
func (h habit) keep(ctx context.Context, s server, client int) error {
	v := visit{s, ctx, rand.New(rand.NewPCG(uint64(client), uint64(len(h.name))))}
	for peer.Pause(ctx, 100*time.Millisecond) == nil {
		if err := h.visit(v); err != nil {
			return fmt.Errorf("%s: %w", h.name, err)
		}
	}
	return nil
}

// An act is a part of a well-behaved visit.
type act func(visit, client) error

// behaves is a visit that does its acts in turn, and fails on any error.
func behaves(acts ...act) func(visit) error {
	return func(v visit) error {
		return v.connect(func(c client) error {
			for _, act := range acts {
				if err := act(v, c); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

func subscribe(_ visit, c client) error {
	return c.Send(resptest.Lines("SUBSCRIBE news:1 flood", "PSUBSCRIBE news:*")...) // whose replies are pushes
}

func track(line string) act {
	return func(_ visit, c client) error {
		_, err := c.do(resptest.Words(line))
		return err
	}
}

// repeating sends a pipeline of so many copies of the lines at each interval, up to
// a few hundred times.
func repeating(interval time.Duration, copies int, lines ...string) act {
	return func(v visit, c client) error {
		random := func(name string) string { return strconv.Itoa(v.rng.IntN(variables[name])) }
		for left := v.rng.IntN(300); left > 0 && peer.Pause(v.ctx, interval) == nil; left-- {
			var pipeline []resptest.Command
			for range copies {
				for _, line := range lines {
					pipeline = append(pipeline, resptest.Words(os.Expand(line, random)))
				}
			}
			if _, err := c.do(pipeline...); err != nil {
				return err
			}
		}
		return nil
	}
}
