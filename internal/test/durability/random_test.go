package durability

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

const day = 24 * time.Hour

var families = append(slices.Clone(resptest.Deterministic), resptest.Sampling, resptest.Leases)

// A writer sends random commands, among them those whose effect depends on the
// clock, on chance or on the layout of a set, which the generator avoids.
type writer struct {
	conn      *resptest.Conn
	rand      *rand.Rand
	generator *resptest.Generator
}

func (w *writer) pick(choices ...string) string { return choices[w.rand.IntN(len(choices))] }

// key draws one of the generator's keys.
func (w *writer) key() string {
	return w.pick("z0", "z1", "z2", "s0", "s1", "s2", "lex0", "t0", "t1", "h0")
}

func (w *writer) next() []resptest.Command {
	g := w.generator
	switch n := w.rand.IntN(100); {
	case n < 8:
		return g.Refill()
	case n < 16:
		return resptest.Transaction(g.Batch(1+w.rand.IntN(6), append(slices.Clone(families), resptest.Blocking)...)...)
	case n < 26:
		return resptest.Lines(fmt.Sprint(w.pick("EXPIRE ", "PEXPIRE "), w.key(), " ", w.rand.IntN(int(5*day/time.Second))-1000, w.pick("", " NX", " GT", " LT")))
	case n < 30: // over mixed scores
		command := g.Next(resptest.Lexical)
		if len(command) > 2 {
			command[1], command[2] = w.pick("z0", "z1"), w.pick(command[2], command[2], "z2")
		}
		return []resptest.Command{command}
	case n < 32:
		return resptest.Lines(fmt.Sprint("ZADD lex0 ", w.rand.IntN(9)-4, " m", w.rand.IntN(100)))
	case n < 35:
		return resptest.Lines(w.pick("BZPOPMIN", "BZPOPMAX") + " z0 z1 0.001")
	case n < 38:
		return resptest.Lines("BGSAVE")
	case n < 39:
		return resptest.Lines("SELECT "+strconv.Itoa(w.rand.IntN(16)), w.pick("FLUSHDB", "PING", "PING"))
	case n < 43:
		return resptest.Lines("SELECT 0")
	}
	return g.Batch(1+w.rand.IntN(3), families...)
}

// run sends some commands, and moves the clock forward and back among them.
func (w *writer) run(server *rankdtest.Server, n int) error {
	for range n {
		if w.rand.IntN(12) == 0 {
			server.Advance(time.Duration(w.rand.Int64N(int64(day))) - day/3)
		}
		if _, err := w.conn.Pipeline(w.next()...); err != nil {
			return err
		}
	}
	return nil
}

func TestRandomCommandsSurviveRestarts(t *testing.T) {
	// Big sets are past the size at which commands narrow their locks, at a fraction of the
	// cost of Large ones.
	big := resptest.Profile{Name: "big", Members: 8000, Score: resptest.Large.Score}
	for _, c := range []struct {
		profile            resptest.Profile
		restarts, commands int
	}{{resptest.Tiny, 30, 30}, {resptest.Medium, 15, 40}, {resptest.Tied, 6, 40}, {resptest.Fractional, 10, 40}, {big, 5, 30}} {
		t.Run(c.profile.Name, func(t *testing.T) {
			if testing.Short() && c.profile.Name != resptest.Tiny.Name {
				t.Skip("large sets")
			}
			t.Parallel()
			eachSeed(t, func(t *testing.T, r *rand.Rand) {
				server := rankdtest.Start(t)
				for range c.restarts {
					resptest.Open(t, server.Addr(), resptest.RESP2).Pipeline(resptest.NewGenerator(r.Uint64(), c.profile).Fill()...)
					var writers errgroup.Group
					for range 3 {
						w := &writer{resptest.Open(t, server.Addr(), resptest.RESP2).Conn,
							rand.New(rand.NewPCG(r.Uint64(), 0)), resptest.NewGenerator(r.Uint64(), c.profile)}
						writers.Go(func() error { return w.run(server, c.commands) })
					}
					must(t, writers.Wait())

					before := Dump(t, server.Addr())
					server.Restart(time.Duration(r.IntN(5)-1) * day)
					before.At(server.Now()).Expect(t, server.Addr())
				}
			})
		})
	}
}
