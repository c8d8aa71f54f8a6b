package conformance

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/internal/test/seed"
)

// repeatDuring runs work once and, alongside it, each of the others over and
// over: at least once, and until work ends. It returns the first error.
func repeatDuring(work func() error, others ...func() error) error {
	var group errgroup.Group
	var done atomic.Bool
	for _, other := range others {
		group.Go(func() error {
			for {
				if err := other(); err != nil || done.Load() {
					return err
				}
			}
		})
	}
	group.Go(func() error {
		defer done.Store(true)
		return work()
	})
	return group.Wait()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// transact runs the commands in a transaction, and returns the reply to EXEC.
func transact(conn *resptest.Conn, commands ...resptest.Command) (resptest.Reply, error) {
	replies, err := conn.Pipeline(resptest.Transaction(commands...)...)
	if err != nil {
		return resptest.Reply{}, err
	}
	return replies[len(replies)-1], nil
}

// A merge of big sets takes long enough for many writes to arrive during it.
// Each transfer moves points between its sources, so a merge that saw them at
// different moments would gain or lose points.
func TestBigMergesSeeWholeTransactions(t *testing.T) {
	if testing.Short() {
		t.Skip("clients under load")
	}
	const members, points, merges = 20_000, 100, 5
	srv := startRankd(t)
	c := connect(t, srv)
	for _, key := range []string{"left", "right"} {
		c.Pipeline(append(resptest.Command{"ZADD", key}, series(1, members, strconv.Itoa(points)+" m#")...))
	}
	transfer := func(stream uint64, from, to string) func() error {
		conn, random := connect(t, srv).Conn, rand.New(rand.NewPCG(seed.For(t), stream))
		member := func() string { return "m" + strconv.Itoa(1+random.IntN(members)) }
		return func() error {
			amount := strconv.Itoa(1 + random.IntN(1000))
			reply, err := transact(conn,
				resptest.Command{"ZINCRBY", from, "-" + amount, member()},
				resptest.Command{"ZINCRBY", to, amount, member()})
			if err == nil && len(reply.Elems) != 2 {
				err = fmt.Errorf("a transfer answered %v", reply)
			}
			return err
		}
	}
	audit := func(lines ...string) func() error {
		conn := connect(t, srv).Conn
		return func() error {
			replies, err := conn.Pipeline(resptest.Lines(lines...)...)
			if err != nil {
				return err
			}
			if got, want := total(replies[len(replies)-1]), float64(2*members*points); got != want {
				return fmt.Errorf("%s: the scores total %v, want %v", lines[0], got, want)
			}
			return nil
		}
	}
	stored := audit("ZUNIONSTORE sum 2 left right", "ZRANGE sum 0 -1 WITHSCORES")
	must(t, repeatDuring(
		func() (err error) {
			for i := 0; i < merges && err == nil; i++ {
				err = stored()
			}
			return err
		},
		audit("ZINTER 2 right left WITHSCORES"),
		transfer(1, "left", "right"),
		transfer(2, "right", "left"),
	))
}

func total(withScores resptest.Reply) (sum float64) {
	for _, score := range scoresIn(withScores.Strings()) {
		sum += score
	}
	return sum
}

// Optimistic increments lose no update: of the transactions that read one
// value, at most one commits.
func TestWatchSerialisesReadModifyWrite(t *testing.T) {
	const clients, increments = 4, 50
	srv := startRankd(t)
	var group errgroup.Group
	for range clients {
		conn := connect(t, srv).Conn
		group.Go(func() error {
			for done := 0; done < increments; {
				read, err := conn.Pipeline(resptest.Lines("WATCH counter", "ZSCORE counter n")...)
				if err != nil {
					return err
				}
				n, _ := strconv.Atoi(read[1].Text) // A missing counter reads as zero.
				outcome, err := transact(conn, resptest.Command{"ZADD", "counter", strconv.Itoa(n + 1), "n"})
				if err != nil {
					return err
				}
				if !outcome.Nil {
					done++
				}
			}
			return nil
		})
	}
	must(t, group.Wait())
	connect(t, srv).Check("ZSCORE counter n", strconv.Quote(strconv.Itoa(clients*increments)))
}
