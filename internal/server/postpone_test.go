package server

import (
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/keyspace"
)

type countedProgress struct{ abandoned int }

func (p *countedProgress) Abandon() { p.abandoned++ }

// dispatchOwn runs a handler as a read of the key k.
func dispatchOwn(l *Local, run command.Handler) {
	l.client.Reply.Reset()
	l.client.dispatch(&command.Spec{Name: "own", Flags: command.Reads, Keys: command.OnlyKeys, Run: run}, commandf("own k")[0], keyspace.Hint{})
	l.client.Unlock()
	l.client.meter.Stop()
}

func expectBudgetUsed(t *testing.T, s *Server, want int) {
	t.Helper()
	if used, _ := s.budget.Usage(); used != want {
		t.Errorf("%d bytes of the budget are used, want %d", used, want)
	}
}

func TestPostponedCommandRunsAgain(t *testing.T) {
	for name, test := range map[string]struct {
		work func(*Server)
		want string
	}{
		"plainly":         {func(*Server) {}, ":1\r\n"},
		"behind a script": {func(s *Server) { s.runner.isBusy.Store(true) }, "-BUSY"},
		"into a bug":      {func(*Server) { panic("bug") }, "-ERR internal error"},
	} {
		t.Run(name, func(t *testing.T) {
			l, progress := startLocal(t), new(countedProgress)
			s := l.client.server
			other := s.NewObserver()
			defer other.Close()
			dispatchOwn(l, func(c *command.Call, _ [][]byte) error {
				if c.Progress != nil {
					return c.Answer(c.Postponements)
				}
				c.Progress = progress
				return c.Postpone(1000, func() {
					other.Do(commandf("GET k")) // which a lock would stop
					expectBudgetUsed(t, s, 1000)
					test.work(s)
				})
			})
			if got := string(l.client.Reply.Bytes()); !strings.HasPrefix(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
			if calls := s.Stats.Commands.Load(); calls != 1 || progress.abandoned != 1 || l.client.Progress != nil {
				t.Errorf("counted %d times, and abandoned %d times", calls, progress.abandoned)
			}
			expectBudgetUsed(t, s, 0)
		})
	}
}

func TestMemoryIsHeldOnlyByAStream(t *testing.T) {
	l := startLocal(t)
	dispatchOwn(l, func(c *command.Call, _ [][]byte) error {
		c.HoldMemory(1000)
		return c.OK()
	})
	expectBudgetUsed(t, l.client.server, 0)
	dispatchOwn(l, func(c *command.Call, _ [][]byte) error {
		c.HoldMemory(1000)
		c.Reply.Stream(func(*protocol.Writer, func() bool) { expectBudgetUsed(t, l.client.server, 1000) })
		return nil
	})
	l.client.Reply.Reset()
	expectBudgetUsed(t, l.client.server, 0)
}
