package toplist_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/test/seed"
	"github.com/rankd/rankd/rankdtest"
	"github.com/rankd/rankd/toplist"
)

var errShard = errors.New("out of connections")

func TestRefillMergesShardsQueriedTogether(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		var queries sync.WaitGroup
		queries.Add(2)
		together := func(rows table) database {
			return func(context.Context) (table, error) {
				queries.Done()
				queries.Wait()
				return rows, nil
			}
		}
		f.do("ZADD", f.Key, 99, "gone", 99, "ann")
		wantError(f, f.refill(
			together(table{{"ann", 5.0}, {"low", math.Inf(-1)}, {int64(42), "7.5"}}),
			together(table{{"ann", int64(6)}, {[]byte("\xff\x00"), math.Inf(1)}}),
			holding(nil),
		), nil)
		f.wantList(entry("\xff\x00", math.Inf(1)), entry("42", 7.5), entry("ann", 6))
	})
}

func TestRefillKeepsWhatTheServerWouldRankFirst(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		random := seed.Rand(t)
		for range 30 {
			f.Size = 1 + random.IntN(20)
			f.do("DEL", "all")
			var shards [2]table
			for i := range 1 + random.IntN(100) {
				member, score := fmt.Sprint(random.IntN(60)), float64(random.IntN(8)-4)
				shards[i%2] = append(shards[i%2], table{{member, score}}...)
				f.do("ZADD", "all", "GT", score, member)
			}
			wantError(f, f.refill(holding(shards[0]), holding(shards[1])), nil)
			wantEqual(f, "the list",
				f.Client.ZRevRangeWithScores(f.Context(), f.Key, 0, -1).Val(),
				must(f.Client.ZRevRangeWithScores(f.Context(), "all", 0, int64(f.Size-1)).Result()))
		}
	})
}

func TestFailedRefillLeavesTheList(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		hangs := func(ctx context.Context) (table, error) { <-ctx.Done(); return nil, ctx.Err() }
		fails := func(context.Context) (table, error) { return nil, errShard }
		good := holding(table{{"bob", 2.0}})
		f.do("ZADD", f.Key, 1, "ann")
		for want, shards := range map[string][]database{
			`toplist: refill "top": shard 1: out of connections`: {hangs, fails},
			`shard 1: context deadline exceeded`:                 {good, hangs},
			`shard 1: the score of "cy" is NULL`:                 {good, holding(table{{"cy", nil}})},
			`shard 0: the score of "cy" is NaN`:                  {holding(table{{"cy", math.NaN()}}), good},
			`shard 1: a member is NULL`:                          {good, holding(table{{nil, 1.0}})},
			`shard 1: sql: Scan error`:                           {good, holding(table{{"cy", "many"}})},
			toplist.ErrEmpty.Error():                             {holding(nil), holding(nil)},
		} {
			wantErrorText(f, f.refill(shards...), want)
			f.wantList(entry("ann", 1))
		}
	})
}

func TestRefillLeavesAKeyOfAnotherType(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		f.do("SET", f.Key, "precious")
		wantErrorText(f, f.refill(holding(table{{"ann", 1.0}})), "WRONGTYPE")
		wantEqual(f, "the value", f.Client.Get(f.Context(), f.Key).Val(), "precious")
	})
}

func TestRefillLeavesABoard(t *testing.T) {
	f := &fixture{T: t, Client: connect(t, rankdtest.Start(t).Addr()), Size: 3}
	declare := func() {
		f.do("RANK.CREATE", "hot")
		f.do("RANK.ADD", "hot", "ann", 5)
	}
	wantOnlyTheBoard := func() {
		f.Key = "hot@all"
		f.wantList(entry("ann", 5))
		wantEqual(f, "the keys", f.Client.Keys(f.Context(), "*").Val(), []string{"hot"})
	}
	rows := table{{"bob", 1.0}}

	f.Key = "hot"
	wantError(f, f.refill(func(context.Context) (table, error) { declare(); return rows, nil }), toplist.ErrBoard)
	wantOnlyTheBoard()

	for _, f.Key = range []string{"hot", "hot@day"} {
		wantError(f, f.refill(holding(rows)), toplist.ErrBoard)
		wantOnlyTheBoard()
	}
}

func TestUpdatesDuringARefillSurviveItAndNoOthers(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		f.Size = 4
		f.do("ZADD", f.Key, 10, "rises", 50, "falls", 60, "dips", 70, "leaves")
		f.update("falls", 80)
		f.update("leaves", 90)
		rows := table{{"rises", 10.0}, {"falls", 5.0}, {"dips", 6.0}, {"enters", 7.0}}
		wantError(f, f.refill(func(context.Context) (table, error) {
			f.update("rises", 40)
			f.update("dips", 30)   // GT refuses it on the old list
			f.update("enters", 20) // XX refuses it on the old list
			f.update("falls", 4)   // out of order
			f.update("too low", 1)
			return rows, nil
		}), nil)
		f.wantList(entry("rises", 40), entry("dips", 30), entry("enters", 20), entry("falls", 5))

		wantError(f, f.refill(holding(rows)), nil)
		f.wantList(entry("rises", 10), entry("enters", 7), entry("dips", 6), entry("falls", 5))
	})
}

func TestLagGivesReplicasTimeToCatchUp(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		f.update("ann", 9)
		committed := time.Now()
		replica := func(context.Context) (table, error) {
			if time.Since(committed) < 5*time.Second {
				return table{{"ann", 1.0}}, nil
			}
			return table{{"ann", 9.0}}, nil
		}
		wantError(f, f.refiller(toplist.RefillOptions{Lag: 5 * time.Second}, replica).Refill(f.Context()), nil)
		f.wantList(entry("ann", 9))
	})
}

func TestOvertakenRefillChangesNothing(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		overtake := func() { wantError(f, f.refill(holding(table{{"new", 1.0}})), nil) }
		for _, duringQuery := range []func(){
			overtake,
			func() { f.link.beforeExec = overtake }, // after the lease was checked
			func() { f.do("DEL", f.Key+":refill:lease") }, // as if it ran out
		} {
			wantError(f, f.refill(func(context.Context) (table, error) {
				duringQuery()
				return table{{"old", 2.0}}, nil
			}), toplist.ErrSuperseded)
			f.wantList(entry("new", 1))
		}
	})
}

func TestNodesShareOneSchedule(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		var queries atomic.Int64
		counting := database(func(context.Context) (table, error) { return table{{"queries", queries.Add(1)}}, nil })
		startNode := func() {
			opts := toplist.RefillOptions{OnError: func(err error) { f.Error(err) }}
			background(f, f.refiller(opts, counting).Run)
		}
		after := func(d time.Duration, want float64) {
			f.Helper()
			advance(d)
			f.wantList(entry("queries", want))
		}
		advance(55*time.Minute + 3*time.Second)
		for range 3 {
			startNode()
		}
		after(0, 1)
		after(4*time.Minute+57*time.Second-1, 1)
		after(1, 2) // on the hour
		startNode()
		after(time.Minute, 2)
		f.do("FLUSHALL")
		after(10*time.Second, 3)
	})
}

func TestRunTriesAgainWhenTheLeaseRunsOut(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		var queries atomic.Int64
		failures := make(chan error, 10)
		opts := toplist.RefillOptions{OnError: func(err error) { failures <- err }}
		background(f, f.refiller(opts, func(context.Context) (table, error) {
			if queries.Add(1) == 1 {
				return nil, errShard
			}
			return table{{"ann", 1.0}}, nil
		}).Run)
		advance(50 * time.Second)
		wantError(f, <-failures, errShard)
		f.wantList()

		lease := f.Key + ":refill:lease"
		if left := f.Client.PTTL(f.Context(), lease).Val(); left <= 0 || left > time.Minute {
			f.Fatalf("the lease has %v left", left)
		}
		f.do("DEL", lease) // the server's clock is not the bubble's
		advance(10 * time.Second)
		f.wantList(entry("ann", 1))
		wantEqual(f, "further failures", len(failures), 0)
	})
}

func TestBadOptionsAreRefused(t *testing.T) {
	client := redis.NewClient(&redis.Options{}) // never used
	defer client.Close()
	list := toplist.List{Client: client, Key: "top", Size: 3}
	refusal := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"List.Client is nil":           refusal(toplist.NewCache(toplist.List{}, toplist.CacheOptions{})),
		"List.Key is empty":            refusal(toplist.NewBatcher(toplist.List{Client: client}, toplist.BatchOptions{})),
		"List.Size is 0":               refusal(toplist.NewRefiller(toplist.List{Client: client, Key: "top"}, toplist.RefillOptions{})),
		"CacheOptions.Size is 4":       refusal(toplist.NewCache(list, toplist.CacheOptions{Size: 4})),
		"BatchOptions.Delay is -1s":    refusal(toplist.NewBatcher(list, toplist.BatchOptions{Delay: -time.Second})),
		"Shards is empty":              refusal(toplist.NewRefiller(list, toplist.RefillOptions{})),
		"less than the Timeout of 1m0": refusal(toplist.NewRefiller(list, toplist.RefillOptions{Lag: time.Hour})),
		"shard east needs a DB":        refusal(toplist.NewRefiller(list, toplist.RefillOptions{Shards: []toplist.Shard{{Name: "east"}}})),
	} {
		wantErrorText(t, err, want)
	}
}
