package server

import (
	"bytes"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/commit"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/test/resptest"
)

const day = 24 * time.Hour

// testClocks are a wall clock and a monotonic one, which move only when they are told to.
type testClocks struct{ origin, uptime atomic.Int64 }

func newClocks() *testClocks {
	c := new(testClocks)
	c.origin.Store(time.Date(2030, 3, 20, 12, 0, 0, 0, time.UTC).UnixNano())
	return c
}

func (c *testClocks) now() time.Time { return time.Unix(0, c.origin.Load()+c.uptime.Load()) }

// jump moves the wall clock alone.
func (c *testClocks) jump(d time.Duration) { c.origin.Add(int64(d)) }

// pass moves both.
func (c *testClocks) pass(d time.Duration) { c.uptime.Add(int64(d)) }

func (c *testClocks) options(dir string) Options {
	return Options{Dir: dir, SyncEverySecond: true, Clock: c.now, Uptime: func() time.Duration { return time.Duration(c.uptime.Load()) }}
}

// connect starts a server on a free port.
func connect(t *testing.T, options Options) (*Server, *resptest.Client) {
	t.Helper()
	s := start(t, options, new(Network))
	return s, resptest.Open(t, s.Addr(), resptest.RESP2)
}

// wrapLog has a server's local log wrapped.
func wrapLog(options Options, wrap func(commit.Log) commit.Log) Options {
	options.WrapLog = wrap
	return options
}

// A tape is the records of a log, across restarts.
type tape struct {
	mu      sync.Mutex
	records [][]byte
}

func (t *tape) all() [][]byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.records
}

func (t *tape) wrap(log commit.Log) commit.Log { return tapedLog{log, t} }

type tapedLog struct {
	commit.Log
	tape *tape
}

func (l tapedLog) Append(record []byte, reserved int) int64 {
	l.tape.mu.Lock()
	defer l.tape.mu.Unlock()
	if len(record) > 0 {
		l.tape.records = append(l.tape.records, bytes.Clone(record))
	}
	return l.Log.Append(record, reserved)
}

// A followerLog takes no records.
type followerLog struct{ commit.Log }

func (followerLog) Reserve(int) error     { return state.ErrReadOnly }
func (followerLog) TryReserve(int) bool   { return false }
func (followerLog) ReserveSpare(int) bool { return false }

func (followerLog) Append([]byte, int) int64 { panic("a follower has made a record") }

// A follower is a server that is fed the records of a tape.
type follower struct {
	*Server
	client  *resptest.Client
	applier *state.Applier
	applied int
}

func newFollower(t *testing.T, clocks *testClocks) *follower {
	t.Helper()
	s, client := connect(t, wrapLog(clocks.options(t.TempDir()), func(log commit.Log) commit.Log { return followerLog{log} }))
	return &follower{Server: s, client: client, applier: s.State.NewApplier()}
}

// catchUp returns how many records it has applied in all.
func (f *follower) catchUp(t *testing.T, from *tape) int {
	t.Helper()
	for _, record := range from.all()[f.applied:] {
		if err := f.applier.Apply(record); err != nil {
			t.Fatalf("record %d: %v", f.applied, err)
		}
		f.applied++
	}
	return f.applied
}
