package server

import (
	"errors"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/commit"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/test/resptest"
)

// A doomedLog commits nothing that is appended after its doom, as on a leader that has been deposed.
type doomedLog struct {
	commit.Log
	isDoomed atomic.Bool
	lastSafe atomic.Int64
}

func (l *doomedLog) Append(record []byte, reserved int) int64 {
	position := l.Log.Append(record, reserved)
	if !l.isDoomed.Load() && position > 0 {
		l.lastSafe.Store(position)
	}
	return position
}

func (l *doomedLog) Wait(position int64) error {
	if l.isDoomed.Load() && position > l.lastSafe.Load() {
		return errors.New("the right to write is lost")
	}
	return l.Log.Wait(position)
}

func expectSilence(t *testing.T, who string, c *resptest.Client) {
	t.Helper()
	if reply, err := c.Conn.Receive(); err == nil {
		t.Errorf("%s got %v", who, reply)
	}
}

func TestNothingLeavesBeforeItsCommit(t *testing.T) {
	for name, c := range map[string]struct {
		listener []string // what it sends beforehand
		wait     time.Duration
		writer   []string
	}{
		"a message in a transaction": {[]string{"SUBSCRIBE news"}, 0, []string{"MULTI", "PUBLISH news hello", "SET key 2", "EXEC"}},
		"a message after a write":    {[]string{"SUBSCRIBE news"}, 0, []string{"SET key 2", "PUBLISH news hello"}},
		"an invalidation":            {[]string{"CLIENT TRACKING ON", "GET key"}, 0, []string{"SET key 2"}},
		"a broadcast":                {[]string{"CLIENT TRACKING ON BCAST"}, 0, []string{"SET key 2"}},
		"a flush":                    {[]string{"CLIENT TRACKING ON"}, 0, []string{"FLUSHALL"}},
		"a roll-over":                {[]string{"CLIENT TRACKING ON", "ZCARD hot@1m"}, time.Minute, []string{"ZCARD hot@1m"}},
	} {
		t.Run(name, func(t *testing.T) {
			log, clocks := new(doomedLog), newClocks()
			s, writer := connect(t, wrapLog(clocks.options(t.TempDir()), func(local commit.Log) commit.Log {
				log.Log = local
				return log
			}))
			writer.Prepare("SET key 1", "RANK.CREATE hot ROLLING 1m", "RANK.ADD hot ann 1")
			s.Tick()
			listener := resptest.Open(t, s.Addr(), resptest.RESP3)
			for _, line := range c.listener {
				listener.Send(line)
				receive(t, listener)
			}

			log.isDoomed.Store(true)
			clocks.pass(c.wait)
			writer.Send(c.writer...)
			expectSilence(t, "the writer", writer)
			expectSilence(t, "the listener", listener)
		})
	}
}

// withBugs gives a server that has no clients yet two more commands, which panic.
func withBugs(s *Server) *Server {
	keys := table().Named([]byte("get")).Keys
	read := func(c *command.Call, _ [][]byte) error {
		c.Reply.Array(2)
		c.Reply.OK()
		c.Tx.Get([]byte("undeclared"))
		return nil
	}
	write := func(c *command.Call, args [][]byte) error {
		c.Tx.SetString(args[1], []byte("half"), 0)
		panic("a bug")
	}
	s.table = command.NewTable(append(groups(), command.Group{Rows: []command.Spec{
		{Name: "zzread", Arity: 1, Flags: command.Reads, Run: read},
		{Name: "zzwrite", Arity: 2, Flags: command.Writes, Keys: keys, Run: write},
	}})...)
	return s
}

func TestABugInAReadFailsOnlyThat(t *testing.T) {
	local := withBugs(start(t, Options{}, nil)).NewObserver()
	defer local.Close()
	got := string(local.Do(append(commandf("ZZREAD"), commandf("PING")...)))
	if want := "-" + string(errBug) + "\r\n+PONG\r\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestABugInAWriteLogsNoneOfIt(t *testing.T) {
	options := Options{Dir: t.TempDir()}
	s := withBugs(start(t, options, nil))
	writer, reader := s.NewLocal(), s.NewLocal()
	writer.client.meter.Stats = nil // which has no row for it
	writer.Do(commandf("SET key whole"))
	for _, line := range []string{"MULTI", "SET other 1", "ZZWRITE key"} {
		writer.Do(commandf("%s", line))
	}
	if replies := [][]byte{writer.Do(commandf("EXEC")), reader.Do(commandf("GET key"))}; replies[0] != nil || replies[1] != nil {
		t.Errorf("after the bug, clients got %q", replies)
	}
	<-s.Done()
	if err := s.Close(); err == nil || !strings.Contains(err.Error(), "ZZWRITE") {
		t.Errorf("the server stopped with %v", err)
	}

	_, client := connect(t, options)
	client.Check("GET key", `"whole"`)
	client.Check("EXISTS other", ":0")
}

// A drainingLog grants one reservation, as on a leader that then begins to hand over.
type drainingLog struct {
	commit.Log
	grants *atomic.Int64
}

func (drainingLog) TryReserve(int) bool { return false }

func (l drainingLog) Reserve(size int) error {
	if size > 1<<9 && l.grants.Add(-1) < 0 { // which leaves out a sweep's
		return state.ErrReadOnly
	}
	return l.Log.Reserve(size)
}

func TestAHandOverTearsNoTransaction(t *testing.T) {
	var grants atomic.Int64
	grants.Store(math.MaxInt64)
	_, client := connect(t, wrapLog(Options{Dir: t.TempDir()}, func(log commit.Log) commit.Log { return drainingLog{log, &grants} }))
	client.Prepare("SADD source " + strings.Repeat("m", 5000))
	grants.Store(1)
	replies := client.Pipeline(resptest.Transaction(resptest.Lines("SET first 1", "SUNIONSTORE copy source", "RANK.CREATE b TZ Asia/Tokyo", "SET last 1")...)...)
	if got := replies[len(replies)-1].String(); got != "[+OK :1 +OK +OK]" {
		t.Errorf("EXEC gave %s", got)
	}
}
