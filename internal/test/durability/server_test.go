package durability

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/internal/test/seed"
)

var rounds = flag.Int("rounds", 1, "rounds of the random tests; round n of seed s is round 0 of seed s+n")

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// eachSeed runs a random test once for each round.
func eachSeed(t *testing.T, test func(t *testing.T, r *rand.Rand)) {
	for round := range uint64(*rounds) {
		t.Run(fmt.Sprint("round=", round), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed.For(t)+round, 0))) })
	}
}

// epoch is where the clock of every server starts.
var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// A server is a rankd with a client, and a clock that stands still.
type server struct {
	*rankd.Server
	*resptest.Client
	t       testing.TB
	elapsed atomic.Int64 // since epoch
}

// tryStart starts a server with no client, which the caller must stop. Unless options
// name a file system, it does not wait for the real disk.
func tryStart(t testing.TB, options rankd.Options) (s *server, err error) {
	t.Helper()
	s = &server{t: t}
	options.Clock = s.now
	if options.FS == nil {
		options.FS = hookedFS(justDo)
	}
	if s.Server, err = rankd.Start(options); err != nil {
		return nil, err
	}
	return s, nil
}

// start starts a server that is stopped at the end of the test, if not before.
func start(t testing.TB, options rankd.Options) *server {
	t.Helper()
	s, err := tryStart(t, options)
	must(t, err)
	t.Cleanup(func() { s.Close() })
	s.Client = resptest.Open(t, s.Addr(), resptest.RESP2)
	return s
}

func (s *server) stop() {
	s.t.Helper()
	must(s.t, s.Close())
}

func (s *server) now() time.Time          { return epoch.Add(time.Duration(s.elapsed.Load())) }
func (s *server) advance(d time.Duration) { s.elapsed.Add(int64(d)) }
func (s *server) dump() State             { return Dump(s.t, s.Addr()) }

// info returns a field of INFO.
func (s *server) info(field string) string {
	s.t.Helper()
	_, rest, found := strings.Cut(s.Do("INFO", "everything").Text, "\n"+field+":")
	if !found {
		s.t.Fatalf("INFO has no %s", field)
	}
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

func (s *server) expectInfo(field, want string) {
	s.t.Helper()
	if got := s.info(field); got != want {
		s.t.Fatalf("%s is %s, want %s", field, got, want)
	}
}

func (s *server) number(field string) int {
	s.t.Helper()
	n, err := strconv.Atoi(s.info(field))
	must(s.t, err)
	return n
}

// logSize returns the bytes that have been logged since the latest snapshot.
func (s *server) logSize() int { return s.number("aof_current_size") - s.number("aof_base_size") }

func (s *server) awaitSnapshot() {
	s.t.Helper()
	await(s.t, "the snapshot to end", func() bool { return s.info("rdb_bgsave_in_progress") == "0" })
}

// await returns once something has happened, and takes it for hung if it never does.
func await(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for begun := time.Now(); !happened(); runtime.Gosched() {
		if time.Since(begun) > resptest.Patience {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// receive is await for a channel.
func receive(t testing.TB, c <-chan struct{}) {
	t.Helper()
	select {
	case <-c:
	case <-time.After(resptest.Patience):
		t.Fatal("gave up waiting")
	}
}
