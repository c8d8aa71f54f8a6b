package server

import (
	"bytes"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/memory"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/test/resptest"
)

// startWithLongValues returns a server on which each of longReads is long.
func startWithLongValues(t *testing.T) (*Server, *resptest.Client) {
	t.Helper()
	s, c := connect(t, Options{})
	sadd, zadd := []string{"SADD", "s"}, []string{"ZADD", "z"}
	for i := range 140_000 {
		sadd = append(sadd, strconv.Itoa(i))
	}
	for _, member := range sadd[2:20_000] {
		zadd = append(zadd, member, member)
	}
	long := strings.Repeat("x", command.ShortRead)
	c.Pipeline(sadd, zadd, []string{"HSET", "h", "f", long}, []string{"RPUSH", "l", long}, []string{"SET", "text", long[:3000]},
		[]string{"RANK.CREATE", "b"}, []string{"RANK.ADD", "b", "ann", "1", "META", long}, []string{"RANK.BAN", "b", long},
		[]string{"RANK.CREATE", long})
	return s, c
}

var longReads = []string{
	"ZUNION 1 z", "ZINTER 2 z s", "ZDIFF 2 z none", "SUNION s none", "SINTER s s", "SDIFF s none", "SRANDMEMBER s 20000",
	"LCS text text", "HGET h f", "HMGET h f f f", "HGETALL h", "HSCAN h 0", "LINDEX l 0", "KEYS x*", "SCAN 0 MATCH x* COUNT 100",
	"RANK.TOP b 1 WITHMETA", "RANK.META b ann", "RANK.BANNED b", "RANK.LIST",
}

// exhaustBudget leaves no room even for an overdraft.
func exhaustBudget(s *Server) (giveBack func()) {
	var shares [2]memory.Share
	resize := func(bytes int) {
		s.budget.Resize(&shares[0], bytes)
		s.budget.Resize(&shares[1], bytes)
	}
	resize(s.readBudget())
	return func() { resize(0) }
}

func awaitWaiter(s *Server) {
	for _, waiting := s.budget.Usage(); waiting == 0; _, waiting = s.budget.Usage() {
		runtime.Gosched()
	}
}

func TestLongReadsWaitForMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("large replies")
	}
	s, other := startWithLongValues(t)
	l := s.NewLocal()
	defer l.Close()
	for _, read := range longReads {
		want := bytes.Clone(l.Do(commandf("%s", read)))
		giveBack := exhaustBudget(s)
		replies := make(chan []byte)
		go func() { replies <- l.Do(commandf("%s", read)) }()
		awaitWaiter(s)
		other.Prepare("DBSIZE", "ZRANGE z 0 -1") // so no lock is held, and a short read does not wait
		giveBack()
		if got := <-replies; !bytes.Equal(got, want) && !strings.Contains(read, "RAND") || got[0] == '-' {
			t.Errorf("%s: got %.60q, want %.60q", read, got, want)
		}
		expectBudgetUsed(t, s, 0)
	}
}

func TestLongReadsThatCannotWaitAreRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("large replies")
	}
	s, c := startWithLongValues(t)
	defer exhaustBudget(s)()
	many := strings.Repeat("SMEMBERS s\n", 100) // each of which is short
	for _, reads := range append([]string{many}, longReads...) {
		c.Prepare("MULTI")
		c.Prepare(strings.Split(strings.TrimSpace(reads), "\n")...)
		if got := c.Do("EXEC").String(); !strings.Contains(got, "OOM") {
			t.Errorf("%.30s: got %.60s", reads, got)
		}
	}
	for _, script := range []string{"return #redis.call('SUNION', 's')", "return string.rep('x', 2^21)"} {
		if got := c.Do("EVAL", script, "0").String(); !strings.Contains(got, "OOM") {
			t.Errorf("%s: got %.60s", script, got)
		}
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

func TestMemoryIsHeldUntilTheReplyIsSent(t *testing.T) {
	if testing.Short() {
		t.Skip("large replies")
	}
	s, _ := startWithLongValues(t)
	l := s.NewLocal()
	defer l.Close()
	for _, read := range []string{"ZUNION 2 z s", "SUNION s", "HGET h f", "RANK.LIST"} {
		err := l.Stream(commandf("%s", read)[0], writerFunc(func([]byte) {
			if used, _ := s.budget.Usage(); used < command.ShortRead {
				t.Fatalf("%s holds %d bytes while it is sent", read, used)
			}
		}))
		if err != nil {
			t.Fatal(err)
		}
		expectBudgetUsed(t, s, 0)
	}
}

func TestShutdownEndsAWaitForMemory(t *testing.T) {
	s, c := startWithLongValues(t)
	exhaustBudget(s)
	c.Send("SUNION s")
	awaitWaiter(s)
	if err := s.Close(); err != nil {
		t.Error(err)
	}
}
