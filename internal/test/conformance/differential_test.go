package conformance

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/internal/test/seed"
)

var rounds = flag.Int("rounds", 2, "rounds of the random tests; round n of seed s is round 0 of seed s+n")

const (
	maxMismatches = 10 // distinct ones, over the whole test
	maxHistory    = 12 // commands shown with a mismatch
)

// TestDifferential gives rankd and Redis the same random commands, and requires
// the same replies and the same final state.
func TestDifferential(t *testing.T) {
	rankd, redis := startRankd(t), startRedis(t)
	reported := map[string]bool{}
	for _, workload := range []struct {
		profile resptest.Profile
		turns   int
	}{
		{resptest.Tiny, 1000},
		{resptest.Medium, 300},
		{resptest.Tied, 150},
		{resptest.Fractional, 200},
		{resptest.Large, 20},
	} {
		t.Run(workload.profile.Name, func(t *testing.T) {
			for round := range uint64(*rounds) {
				d := newDuel(t, rankd, redis, seed.For(t)+round, workload.profile)
				d.reported = reported
				d.run(workload.turns)
			}
		})
	}
}

// A duel is one round of the differential test.
type duel struct {
	t            *testing.T
	rankd, redis *resptest.Client
	seed         uint64
	protocol     resptest.Protocol
	random       *rand.Rand
	commands     *resptest.Generator
	history      []resptest.Command // since the servers were last emptied
	diverged     bool               // the servers may no longer hold the same data
	reported     map[string]bool    // kinds of mismatch
}

func newDuel(t *testing.T, rankd, redis server, seed uint64, profile resptest.Profile) *duel {
	protocol := resptest.Protocols[seed%2]
	return &duel{
		t:        t,
		rankd:    resptest.Open(t, rankd.Addr(), protocol),
		redis:    resptest.Open(t, redis.Addr(), protocol),
		seed:     seed,
		protocol: protocol,
		random:   rand.New(rand.NewPCG(seed, 1)),
		commands: resptest.NewGenerator(seed, profile),
	}
}

func (d *duel) run(turns int) {
	defer d.rankd.Conn.Close()
	defer d.redis.Conn.Close()
	for turn := 0; turn < turns && len(d.reported) < maxMismatches; turn++ {
		if turn == 0 || d.diverged {
			d.restart()
		}
		d.turn()
	}
	if !d.diverged {
		d.compareState()
	}
}

// restart gives both servers the same data again, so that one fault is reported
// once and the next can be found.
func (d *duel) restart() {
	d.history, d.diverged = nil, false
	d.exchange(resptest.Command{"UNWATCH"}, resptest.Command{"FLUSHALL"}, resptest.Command{"SELECT", "0"})
	d.exchange(d.commands.Fill()...)
}

func (d *duel) turn() {
	deterministic := func(most int, others ...resptest.Family) []resptest.Command {
		return d.commands.Batch(1+d.random.IntN(most), append(others, resptest.Deterministic...)...)
	}
	switch roll := d.random.IntN(100); {
	case roll < 25:
		d.exchange(deterministic(1)...)
	case roll < 35:
		d.script(deterministic(6, resptest.Blocking))
	case roll < 55:
		d.exchange(deterministic(24)...)
	case roll < 65:
		d.exchange(resptest.Transaction(deterministic(6, resptest.Blocking)...)...)
	case roll < 75:
		// Whether EXEC runs shows whether the commands before it count as writes.
		d.exchange(slices.Concat(d.commands.Batch(2, resptest.Watches), deterministic(2), resptest.Transaction())...)
	case roll < 82:
		d.sample(d.commands.Next(resptest.Sampling))
	case roll < 85:
		d.scan(d.commands.Next(resptest.Scans))
	default:
		d.exchange(d.commands.Refill()...)
	}
}

// exchange pipelines the commands to both servers and compares the replies, up
// to the first that differs.
func (d *duel) exchange(commands ...resptest.Command) {
	want := d.redis.Pipeline(commands...)
	got, err := d.rankd.Conn.Pipeline(commands...)
	var queued []resptest.Command
	for i, command := range commands[:len(got)] {
		d.history = append(d.history, command)
		if command.Name() == "EXEC" && len(got[i].Elems) == len(queued) && len(want[i].Elems) == len(queued) {
			for j, command := range queued {
				d.compare(command, got[i].Elems[j], want[i].Elems[j])
			}
			got[i].Elems, want[i].Elems = nil, nil
		}
		if want[i].Type == resptest.Status && want[i].Text == "QUEUED" {
			queued = append(queued, command)
		}
		d.compare(command, got[i], want[i])
	}
	if err != nil {
		d.t.Fatalf("seed %d, %v: %v", d.seed, d.protocol, err)
	}
}

// script has one script run the commands.
func (d *duel) script(commands []resptest.Command) {
	eval := resptest.Script(commands...)
	got, want := d.rankd.Do(eval...), d.redis.Do(eval...)
	d.history = append(d.history, commands...)
	if len(got.Elems) != len(commands) || len(want.Elems) != len(commands) {
		d.compare(eval, got, want)
		return
	}
	for i, command := range commands {
		d.compare(command, got.Elems[i], want.Elems[i])
	}
}

var unorderedReplies = []string{"SMEMBERS", "SUNION", "SINTER", "SDIFF", "KEYS", "HKEYS", "HVALS"}

func (d *duel) compare(command resptest.Command, got, want resptest.Reply) {
	show := exact
	if slices.Contains(unorderedReplies, command.Name()) {
		show = unordered
	} else if command.Name() == "HGETALL" {
		show = unorderedPairs
	}
	d.require(command, show(unsignedZero(got)), show(unsignedZero(want)))
}

// unsignedZero formats -0 as 0. Whether Redis keeps the sign depends on how it
// happens to store the set.
func unsignedZero(reply resptest.Reply) resptest.Reply {
	if reply.Text == "-0" {
		reply.Text = "0"
	}
	return withElems(reply, unsignedZero)
}

// require reports a mismatch, unless it follows from an earlier one or repeats it.
func (d *duel) require(command resptest.Command, got, want string) {
	if got == want || d.diverged {
		return
	}
	d.diverged = true
	kind := command.Name() + kindOf(got) + kindOf(want)
	if d.reported[kind] {
		return
	}
	d.reported[kind] = true
	got, want = excerpts(got, want)
	d.t.Errorf("seed %d, %v: %.400s\nrankd: %s\nRedis: %s\nlatest commands on its keys:\n%s",
		d.seed, d.protocol, command, got, want, d.historyOf(command))
}

// kindOf reduces a printed reply to its error message, or else its type.
func kindOf(printed string) string {
	if strings.HasPrefix(printed, "-") {
		return printed
	}
	return fmt.Sprintf("%.1s", printed)
}

// historyOf lists the latest commands that share a key with the given one, and
// those that bear on every key.
func (d *duel) historyOf(command resptest.Command) string {
	keys := slices.DeleteFunc(slices.Clone(command), func(arg string) bool { return !resptest.IsKey(arg) })
	var lines []string
	for _, earlier := range slices.Backward(d.history) {
		related := slices.ContainsFunc(earlier, func(arg string) bool { return slices.Contains(keys, arg) })
		if len(lines) < maxHistory && (related || len(keys) == 0 || earlier.Name() == "SELECT") {
			lines = append(lines, fmt.Sprintf("  %.160s", earlier))
		}
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}

func (d *duel) compareState() {
	got, want := contents(d.rankd), contents(d.redis)
	locations := slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want)))
	for _, at := range locations {
		d.require(resptest.Command{"final-state", fmt.Sprint("db", at.db), at.key}, got[at], want[at])
	}
}

type location struct {
	db  int
	key string
}

// contents prints the type, deadline and members of every key.
func contents(c *resptest.Client) map[location]string {
	printed := map[location]string{}
	forEachKey(c, func(db int, key string) {
		kind := c.Do("TYPE", key).Text
		var members string
		switch kind {
		case "string":
			members = exact(c.Do("GET", key))
		case "hash":
			members = unorderedPairs(c.Do("HGETALL", key))
		case "list":
			members = exact(c.Do("LRANGE", key, "0", "-1"))
		case "set":
			members = unordered(c.Do("SMEMBERS", key))
		default:
			members = exact(unsignedZero(c.Do("ZRANGE", key, "0", "-1", "WITHSCORES")))
		}
		printed[location{db, key}] = fmt.Sprintf("%s, deadline %s, %s", kind, c.Do("PEXPIRETIME", key).Text, members)
	})
	return printed
}
