package conformance

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

// A cache holds rankings as an application would, until it is told to drop them.
type cache struct {
	client  *resptest.Client
	entries map[string]string
}

func ranking(key string) string {
	if strings.HasSuffix(key, "@trending") { // whose scores decay unannounced
		return "ZREVRANGE " + key + " 0 -1"
	}
	return "ZREVRANGE " + key + " 0 -1 WITHSCORES"
}

// listen takes in what has been heard, among which may be the ranking of key.
func (c *cache) listen(key string, heard []resptest.Reply) {
	for _, reply := range heard {
		keys := invalidated(reply)
		for _, stale := range keys {
			delete(c.entries, stale)
			if stale == "*" {
				clear(c.entries)
			}
		}
		if keys == nil && reply.Type != resptest.Error {
			c.entries[key] = reply.String()
		}
	}
}

func TestCachedViewsAreNeverStale(t *testing.T) {
	if testing.Short() {
		t.Skip("clients under load")
	}
	const create = "RANK.CREATE hot PERIOD day KEEP 2 PERIOD week ROLLING 3d TRENDING 1h TZ Asia/Shanghai LATE 1h"
	keys := []string{"hot", "hot@day", "hot@day-1", "hot@day-2..day", "hot@day:2027-01-03", "hot@week", "hot@3d", "hot@trending", "hot@voters:a", "old", "old@day", "plain"}
	writes := []string{
		create, create, create, "RANK.ADD hot # 1", "RANK.ADD hot # 2", "ZINCRBY hot 3 #", "RANK.VOTE hot a # TOGGLE", "RANK.SET hot@day-1 # 9",
		"RANK.REM hot #", "RANK.BAN hot c", "ZINCRBY plain 1 #", "EXPIRE plain 20000", "ZUNIONSTORE plain 1 hot@3d",
		"MULTI;RANK.ADD hot # 1;DEL plain;EXEC", "COPY hot old REPLACE", "EXPIRE old 50000", "DEL old",
	}
	upheavals := []string{"RENAME hot old", "MOVE hot 1", "FLUSHALL", "DEL hot", "EXPIRE hot 100"}

	for _, mode := range []string{"ON", "ON BCAST", "ON BCAST PREFIX hot@ PREFIX old"} {
		t.Run(mode, func(t *testing.T) {
			s, random := rankdtest.Start(t), rand.New(rand.NewPCG(3, 4)) // fixed, for the count at the end
			s.SetTime(time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC))
			other := resptest.Open(t, s.Addr(), resptest.RESP3)
			c := cache{resptest.Open(t, s.Addr(), resptest.RESP3), map[string]string{}}
			c.client.Prepare("CLIENT TRACKING " + mode)
			checked := 0
			for step := range 600 {
				var event any
				switch n := random.IntN(40); {
				case n < 12:
					d := time.Duration(random.IntN(20*60)) * time.Minute
					s.Advance(d)
					event = d
				case n == 12:
					event = hear(t, other, fill(random, upheavals, nil)...)
				default:
					event = hear(t, other, fill(random, writes, []string{"a", "b", "c"})...)
				}
				c.listen("", hear(t, c.client))
				for key, cached := range c.entries {
					checked++
					if other.Do(resptest.Words(ranking(key))...).String() != cached {
						t.Fatalf("step %d, after %v: %s is stale: %s", step, event, key, cached)
					}
				}
				for _, key := range keys {
					isCovered := !strings.Contains(mode, "PREFIX") || strings.HasPrefix(key, "hot@") || strings.HasPrefix(key, "old")
					if c.entries[key] == "" && isCovered && random.IntN(2) == 0 {
						c.listen(key, hear(t, c.client, ranking(key)))
					}
				}
			}
			if checked < 1000 {
				t.Errorf("only %d entries outlived a step, which is no cache", checked)
			}
		})
	}
}

func TestMidnightReachesAnIdleCache(t *testing.T) {
	s := rankdtest.Start(t)
	s.SetTime(time.Date(2027, 1, 1, 23, 59, 0, 0, time.UTC))
	c := resptest.Open(t, s.Addr(), resptest.RESP3)
	c.Prepare("RANK.CREATE hot", "RANK.ADD hot a 1", "CLIENT TRACKING ON NOLOOP", "RANK.TOP hot@day 100")
	s.Advance(time.Minute - time.Millisecond)
	c.Check("PING", "+PONG")
	s.Advance(time.Millisecond)
	c.Expect(`>["invalidate" ["hot@day"]]`)
}

// An invalidation that overtook its reply would leave the last value cached for good.
func TestInvalidationNeverOvertakesItsRead(t *testing.T) {
	s := startRankd(t)
	c := cache{resptest.Open(t, s.Addr(), resptest.RESP3), map[string]string{}}
	c.client.Prepare("CLIENT TRACKING ON")
	writer := connect(t, s)
	for round := range 500 {
		var writing sync.WaitGroup
		writing.Go(func() {
			if _, err := writer.Conn.Pipeline(resptest.Command{"ZADD", "k", strconv.Itoa(round), "m"}); err != nil {
				t.Error(err)
			}
		})
		heard := hear(t, c.client, ranking("k"))
		writing.Wait()
		c.listen("k", append(heard, hear(t, c.client)...))
		if cached, has := c.entries["k"]; has && cached != `[["m" ,`+strconv.Itoa(round)+`]]` {
			t.Fatalf("round %d: %s is cached", round, cached)
		}
	}
}

func TestViewIsWatchedBeforeItsBoardExists(t *testing.T) {
	s := startRankd(t)
	c := connect(t, s)
	c.Prepare("WATCH hot@day")
	connect(t, s).Prepare("RANK.CREATE hot")
	c.Prepare("MULTI")
	c.Check("EXEC", "*-1")
}
