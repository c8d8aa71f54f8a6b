package boardtest

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

// A server is a rankd with a clock that the test moves.
type server interface {
	Addr() string
	Now() time.Time
	SetTime(time.Time)
	Restart(downtime time.Duration)
}

// An overdue server does no background work when its clock moves, so commands
// find that work undone, as they may on a busy machine.
type overdue struct {
	*rankd.Server
	t   *testing.T
	dir string
	now atomic.Int64

	suspectsJumps bool
}

// startIn starts an overdue server, which keeps no files if dir is empty.
func startIn(t *testing.T, dir string) *overdue {
	s := &overdue{t: t, dir: dir}
	s.start()
	t.Cleanup(s.stop)
	return s
}

func startOverdue(t *testing.T) server    { return startIn(t, t.TempDir()) }
func startMaintained(t *testing.T) server { return rankdtest.Start(t) }

// serverKinds lists both kinds of server, for tests to range over.
var serverKinds = map[string]func(*testing.T) server{"maintained": startMaintained, "overdue": startOverdue}

func (s *overdue) start() {
	var err error
	if s.Server, err = rankd.Start(rankd.Options{Dir: s.dir, SyncEverySecond: true, Clock: s.Now, ExactClock: !s.suspectsJumps}); err != nil {
		s.t.Fatalf("starting rankd: %v", err)
	}
}

func (s *overdue) stop() {
	if s.Server == nil {
		return
	}
	if err := s.Close(); err != nil {
		s.t.Errorf("stopping rankd: %v", err)
	}
}

func (s *overdue) Now() time.Time        { return time.Unix(0, s.now.Load()) }
func (s *overdue) SetTime(now time.Time) { s.now.Store(now.UnixNano()) }

func (s *overdue) Restart(downtime time.Duration) {
	s.stop()
	s.now.Add(int64(downtime))
	s.start()
}

// A fixture is a server and one RESP3 client of it.
type fixture struct {
	*rankdtest.Server
	*resptest.Client
	t *testing.T
}

// wednesday is when tests start unless they care.
const wednesday = "2027-03-10T12:00:00Z"

// startAt starts a server at an RFC 3339 time, and prepares it with the lines.
func startAt(t *testing.T, now string, lines ...string) *fixture {
	t.Helper()
	s := rankdtest.Start(t)
	s.SetTime(instant(now))
	f := &fixture{s, resptest.Open(t, s.Addr(), resptest.RESP3), t}
	f.Prepare(lines...)
	return f
}

// restart restarts the server and reconnects.
func (f *fixture) restart(downtime time.Duration) {
	f.t.Helper()
	f.Restart(downtime)
	f.Client = resptest.Open(f.t, f.Addr(), resptest.RESP3)
}

func (f *fixture) ask(format string, args ...any) resptest.Reply {
	f.t.Helper()
	return f.Do(resptest.Words(fmt.Sprintf(format, args...))...)
}

// checkField requires one field of the line's reply to print as want.
func (f *fixture) checkField(line, name, want string) {
	f.t.Helper()
	if got := f.ask("%s", line); field(got, name).String() != want {
		f.t.Errorf("%s: got %v, want %s as %s", line, got, name, want)
	}
}

// checkRefused requires the line to get an error that has all the words, in any case.
func (f *fixture) checkRefused(line string, words ...string) {
	f.t.Helper()
	got := f.ask("%s", line)
	if got.Type != resptest.Error {
		f.t.Errorf("%.200s: got %.200v, want an error", line, got)
		return
	}
	for _, word := range words {
		if !strings.Contains(strings.ToLower(got.Text), strings.ToLower(word)) {
			f.t.Errorf("%.200s: %q does not mention %q", line, got.Text, word)
		}
	}
}

func instant(rfc3339 string) time.Time { return must(time.Parse(time.RFC3339, rfc3339)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
