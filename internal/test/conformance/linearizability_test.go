package conformance

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"
	"golang.org/x/sync/errgroup"

	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/internal/test/seed"
)

// contendedCommands are what the clients draw from. A lower-case letter stands
// for a sorted set, a plain set, a member or a number.
var contendedCommands = []string{
	"ZINCRBY z n m", "ZINCRBY z n m", "ZINCRBY z n m", "ZINCRBY z n m", "ZREM z m", "ZPOPMIN z",
	"ZRANGE z 0 -1 WITHSCORES", "ZRANGE z 0 -1 WITHSCORES", "ZCARD z",
	"ZUNIONSTORE z 2 z z AGGREGATE MAX", "ZUNIONSTORE z 2 z s AGGREGATE MAX", "RENAME z z",
	"SADD s m", "SADD s m", "SREM s m", "SMOVE s s m", "SMOVE s s m", "SCARD s",
	"DEL z s", "DBSIZE", "DBSIZE",
}

var placeholders = map[string][]string{
	"z": {"red", "green", "blue", "red@view"},
	"s": {"cats", "dogs"},
	"m": {"a", "b", "c"},
	"n": {"1", "10", "100"},
}

// An action must take effect at one instant: one command, or a transaction of several.
type action []resptest.Command

func randomAction(random *rand.Rand) action {
	if random.IntN(200) == 0 {
		return action{{"FLUSHDB"}}
	}
	a := make(action, max(1, random.IntN(8)-4))
	for i := range a {
		a[i] = resptest.Words(contendedCommands[random.IntN(len(contendedCommands))])
		for j, word := range a[i] {
			if choices := placeholders[word]; choices != nil {
				a[i][j] = choices[random.IntN(len(choices))]
			}
		}
	}
	return a
}

func (a action) wire() []resptest.Command {
	if len(a) == 1 {
		return a
	}
	return resptest.Transaction(a...)
}

var sequentialServer = porcupine.Model{
	Init: func() any { return model{} },
	Step: func(state, input, output any) (bool, any) {
		next := state.(model).clone()
		var want []string
		for _, command := range input.(action) {
			want = append(want, next.apply(command)...)
		}
		return slices.Equal(output.([]string), want), next
	},
	Equal:             func(a, b any) bool { return a.(model).equal(b.(model)) },
	DescribeOperation: func(input, output any) string { return fmt.Sprintf("%v -> %v", input, output) },
}

// TestLinearizability requires that what concurrent clients saw could have come
// from the model, taking their actions one at a time in an order that respects
// real time.
func TestLinearizability(t *testing.T) {
	if testing.Short() {
		t.Skip("clients under load")
	}
	const historiesPerRound = 3
	for round := range uint64(*rounds) {
		for n := range uint64(historiesPerRound) {
			history := contend(t, rand.New(rand.NewPCG(seed.For(t)+round, n)))
			result, info := porcupine.CheckOperationsVerbose(sequentialServer, history, 0)
			if result == porcupine.Ok {
				continue
			}
			picture, err := os.CreateTemp("", "rankd-history-*.html")
			must(t, err)
			must(t, errors.Join(porcupine.Visualize(sequentialServer, info, picture), picture.Close()))
			t.Fatalf("seed %d: the history is not linearizable; see %s", seed.For(t)+round, picture.Name())
		}
	}
}

// contend has several clients act at once on a new server, and returns what they saw.
func contend(t *testing.T, random *rand.Rand) []porcupine.Operation {
	const clients, actionsEach = 4, 250
	srv := startRankd(t)
	var clock atomic.Int64 // A counter orders events exactly, where a coarse clock would tie them.
	var group errgroup.Group
	history := make([]porcupine.Operation, clients*actionsEach)
	for i := range history {
		history[i] = porcupine.Operation{ClientId: i / actionsEach, Input: randomAction(random)}
	}
	for operations := range slices.Chunk(history, actionsEach) {
		conn := connect(t, srv).Conn
		group.Go(func() error {
			for i := range operations {
				op := &operations[i]
				op.Call = clock.Add(1)
				replies, err := conn.Pipeline(op.Input.(action).wire()...)
				if err != nil {
					return err
				}
				op.Return, op.Output = clock.Add(1), replies[len(replies)-1].Strings()
			}
			return nil
		})
	}
	must(t, group.Wait())
	return history
}

func TestModelRejectsATornTransaction(t *testing.T) {
	history := []porcupine.Operation{
		{ClientId: 0, Call: 1, Return: 4, Input: action(resptest.Lines("SADD cats a", "SADD dogs a")), Output: []string{"1", "1"}},
		{ClientId: 1, Call: 2, Return: 3, Input: action{{"DBSIZE"}}, Output: []string{"1"}},
	}
	if porcupine.CheckOperations(sequentialServer, history) {
		t.Error("a reader saw half a transaction, and the model accepted it")
	}
}
