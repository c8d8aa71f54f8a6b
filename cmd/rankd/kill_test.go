package main

import (
	"flag"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/internal/test/seed"
)

var kills = flag.Int("kills", 50, "how often to kill the server under each fsync setting")

// largeSet is enough members for a merge to take its place in the log first, and
// let its sources change while it works.
const largeSet = 4200

// An activity is one client's endless run of steps, none of which is harmless to repeat.
type activity struct {
	name string
	// step returns the commands of the nth step, counting from 1.
	step func(n int) []string
	// survey returns how many steps the data shows, and requires each to be whole.
	survey func(p *child, a *activity) int

	done int            // steps that have been acknowledged
	last resptest.Reply // to the latest of them, unless its reply was lost
}

func always(lines ...string) func(int) []string { return func(int) []string { return lines } }

// number returns the reply to a line, with 0 for nil.
func (p *child) number(line string) int {
	p.t.Helper()
	reply := p.Do(resptest.Words(line)...)
	n, err := strconv.Atoi(reply.Text)
	if err != nil && !reply.Nil {
		p.t.Fatalf("%s: %v", line, reply)
	}
	return n
}

func (p *child) prepareActivities() {
	var ones strings.Builder
	for n := range largeSet {
		fmt.Fprint(&ones, " 1 m", n)
	}
	p.Prepare("ZADD ones"+ones.String(), "COPY ones live", "ZADD one 1 step", "SADD baton:0 baton",
		"RANK.CREATE events PERIOD all PERIOD day ROLLING 7d", "RANK.CREATE votes PERIOD all")
}

func newActivities() []*activity {
	return []*activity{{
		name:   "increments",
		step:   always("ZINCRBY live 1 count"),
		survey: func(p *child, _ *activity) int { return p.number("ZSCORE live count") },
	}, {
		name: "transactions",
		step: func(n int) []string {
			return []string{"MULTI", "ZINCRBY credit 1 ann", fmt.Sprint("SADD receipts ", n), "SELECT 1", "ZINCRBY debit -1 bob", "SELECT 0", "EXEC"}
		},
		survey: func(p *child, _ *activity) int {
			n := p.number("ZSCORE credit ann")
			p.Check("SCARD receipts", fmt.Sprint(":", n))
			p.Prepare("SELECT 1")
			if debit := p.number("ZSCORE debit bob"); debit != -n {
				p.t.Fatalf("a credit of %d has a debit of %d", n, debit)
			}
			p.Prepare("SELECT 0")
			return n
		},
	}, {
		name: "renames",
		step: func(n int) []string { return []string{fmt.Sprintf("RENAME baton:%d baton:%d", n-1, n)} },
		survey: func(p *child, _ *activity) int {
			n, err := strconv.Atoi(strings.TrimPrefix(strings.Join(p.Do("KEYS", "baton:*").Strings(), " "), "baton:"))
			must(p.t, err)
			return n
		},
	}, {
		name:   "small merges",
		step:   always("ZUNIONSTORE small 2 small one"),
		survey: func(p *child, _ *activity) int { return p.number("ZSCORE small step") },
	}, {
		name: "large merges",
		step: always("ZUNIONSTORE large 2 large ones"),
		survey: func(p *child, _ *activity) int {
			n := p.number("ZSCORE large m0")
			p.Check(fmt.Sprint("ZCOUNT large ", n, " ", n), fmt.Sprint(":", min(n, 1)*largeSet))
			return n
		},
	}, {
		// Replay must find the source as it was, though increments went on meanwhile.
		name: "large merges of a changing key",
		step: func(n int) []string {
			return []string{fmt.Sprintf("ZUNIONSTORE copy%d 2 live one WEIGHTS 1 %d", n%2, n), fmt.Sprintf("ZSCORE copy%d count", n%2)}
		},
		survey: func(p *child, a *activity) int {
			if a.last.Type != 0 {
				p.Check(fmt.Sprintf("ZSCORE copy%d count", a.done%2), a.last.String())
			}
			return max(p.number("ZSCORE copy0 step"), p.number("ZSCORE copy1 step"))
		},
	}, {
		name: "board events",
		step: func(n int) []string { return []string{fmt.Sprint("RANK.ADD events ann 1 ID e", n, " META ", n)} },
		survey: func(p *child, _ *activity) int {
			n := p.number("ZSCORE events@all ann")
			if n > 0 { // its ID is remembered, so a retry counts for nothing
				p.Prepare(fmt.Sprint("RANK.ADD events ann 1 ID e", n))
			}
			for _, line := range []string{"ZSCORE events@all ann", "ZSCORE events@7d ann", "RANK.META events ann"} {
				if got := p.number(line); got != n {
					p.t.Fatalf("after %d events, %s gives %d", n, line, got)
				}
			}
			return n
		},
	}, {
		name: "board votes",
		step: func(n int) []string { return []string{fmt.Sprint("RANK.VOTE votes post voter", n, " TOGGLE")} },
		survey: func(p *child, _ *activity) int {
			n := p.number("ZSCORE votes@all post")
			p.Check("ZCARD votes@voters:post", fmt.Sprint(":", n))
			return n
		},
	}, {
		name: "pushes",
		step: func(n int) []string {
			return []string{"MULTI", fmt.Sprint("ZADD queue ", n, " ", n), "ZINCRBY pushed 1 count", "EXEC"}
		},
		survey: func(p *child, _ *activity) int { return p.number("ZSCORE pushed count") },
	}, {
		name: "blocking pops",
		step: always("BZPOPMIN queue 0"),
		survey: func(p *child, _ *activity) int {
			n := p.number("ZSCORE pushed count") - p.number("ZCARD queue")
			p.Check(fmt.Sprint("ZCOUNT queue -inf ", n), ":0")
			return n
		},
	}}
}

// pursue takes steps until the connection breaks.
func (a *activity) pursue(t *testing.T, conn *resptest.Conn, stepped func()) {
	defer conn.Close()
	for {
		replies, err := conn.Pipeline(resptest.Lines(a.step(a.done + 1)...)...)
		if err != nil {
			return
		}
		a.done, a.last = a.done+1, replies[len(replies)-1]
		if a.last.Type == resptest.Error {
			t.Errorf("%s, step %d: %v", a.name, a.done, a.last)
		}
		stepped()
	}
}

// verify requires every acknowledged step, and at most the one that was under way.
func (a *activity) verify(p *child) {
	p.t.Helper()
	switch n := a.survey(p, a); n {
	case a.done:
	case a.done + 1:
		a.done, a.last = n, resptest.Reply{}
	default:
		p.t.Fatalf("%s: %d steps were acknowledged, and the data shows %d", a.name, a.done, n)
	}
}

// killAmid runs the activities, and kills the server after so many steps in all.
func (p *child) killAmid(activities []*activity, steps int64) {
	var clients sync.WaitGroup
	var taken atomic.Int64
	var conns []*resptest.Conn
	for range activities {
		conns = append(conns, resptest.Open(p.t, p.addr, resptest.RESP2).Conn)
	}
	for i, a := range activities {
		clients.Go(func() {
			a.pursue(p.t, conns[i], func() {
				if taken.Add(1) == steps {
					_ = p.cmd.Process.Kill() // fails only if it has died, which shows below
				}
			})
		})
	}
	clients.Wait()
	_ = p.cmd.Process.Kill()
	if log, err := p.wait(); taken.Load() < steps {
		p.t.Fatalf("rankd hung or died by itself (%v):\n%s", err, log)
	}
}

func TestKillLosesNothingAcknowledged(t *testing.T) {
	for _, fsync := range []string{"always", "everysec"} {
		t.Run(fsync, func(t *testing.T) {
			t.Parallel()
			r := seed.Rand(t)
			args := []string{"--dir", t.TempDir(), "--appendfsync", fsync}
			activities, snapshots := newActivities(), &activity{name: "snapshots", step: always("SAVE")}
			p := start(t, args...)
			p.prepareActivities()
			for range *kills {
				if r.IntN(8) == 0 { // so that some end, however slow the disk
					p.Prepare("SAVE")
				}
				p.killAmid(append(activities, snapshots), 1+r.Int64N(300))
				p = start(t, args...)
				for _, a := range activities {
					a.verify(p)
				}
			}
			for _, a := range append(activities, snapshots) {
				t.Logf("%s: %d", a.name, a.done)
			}
		})
	}
}
