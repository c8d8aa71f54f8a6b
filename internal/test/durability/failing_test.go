package durability

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/resptest"
)

// Each sync of the history fails in turn. A second attempt would succeed, as it
// does on Linux once the pages have been dropped.
func TestEverySyncFailing(t *testing.T) {
	if testing.Short() {
		t.Skip("a run for each sync")
	}
	eachSyncMode(t, func(t *testing.T, lazy bool) {
		h := newHistory(t)
		for doomed := 1; ; doomed++ {
			r, syncs := newRecorder(), 0
			var failed operation
			r.fault = func(op operation) error {
				if op.verb == syncing && op == failed {
					t.Errorf("sync %d, of %s, was tried again", doomed, op.path)
				}
				if op.verb == syncing || op.verb == syncingDir {
					syncs++
					if syncs == doomed {
						failed = op
						return syscall.EIO
					}
				}
				return nil
			}
			err := h.play(t, r, lazy, historySteps)
			if syncs < doomed {
				must(t, err)
				return
			}
			if !errors.Is(err, syscall.EIO) {
				t.Fatalf("sync %d, %v, failed, and the server ended with %v", doomed, failed, err)
			}
			h.verify(t, r.present())
			h.verify(t, r.present().afterPowerFailure(keepNone))
		}
	})
}

// A stuckLog is a file system on which an operation on the log, once armed, hangs
// until it is let go, and then fails.
type stuckLog struct {
	verb    verb
	armed   atomic.Bool
	reached chan struct{}
	failing chan struct{}
}

func (l *stuckLog) hook(op operation, do func() error) error {
	if op.verb != l.verb || !strings.HasSuffix(op.path, "log-0000000000000000") || !l.armed.Swap(false) {
		return do()
	}
	close(l.reached)
	<-l.failing
	return syscall.EIO
}

func TestNobodyHearsOfAWriteThatTheDiskFailed(t *testing.T) {
	for name, c := range map[string]struct {
		verb verb
		lazy bool
	}{"sync": {syncing, false}, "write": {writing, false}, "write under everysec": {writing, true}} {
		t.Run(name, func(t *testing.T) {
			disk := &stuckLog{verb: c.verb, reached: make(chan struct{}), failing: make(chan struct{})}
			s := start(t, rankd.Options{Dir: t.TempDir(), FS: hookedFS(disk.hook), SyncEverySecond: c.lazy})
			fail := sync.OnceFunc(func() { close(disk.failing) })
			defer fail()
			var clients []*resptest.Client
			send := func(line string) {
				clients = append(clients, resptest.Open(t, s.Addr(), resptest.RESP2))
				clients[len(clients)-1].Send(line)
			}
			s.Prepare("ZADD board 1 before")
			onlooker := &server{t: t, Client: resptest.Open(t, s.Addr(), resptest.RESP2)}
			send("BZPOPMIN queue 0")
			await(t, "the pop to block", func() bool { return onlooker.number("blocked_clients") == 1 })

			disk.armed.Store(true)
			send("ZADD queue 1 first 2 second")
			receive(t, disk.reached)
			before, polls := onlooker.number("total_commands_processed"), 0
			witnesses := []string{"ZCARD queue", "ZADD queue NX 2 second", "DBSIZE", "ZUNION 2 board queue", "SADD other write"}
			for _, line := range witnesses {
				send(line)
			}
			await(t, "the commands to run", func() bool {
				polls++
				return onlooker.number("total_commands_processed") >= before+polls+len(witnesses)
			})

			fail()
			receive(t, s.Done())
			if err := s.Close(); !errors.Is(err, syscall.EIO) {
				t.Errorf("Close returned %v", err)
			}
			for i, client := range clients {
				if reply, err := client.Conn.Receive(); err == nil {
					t.Errorf("client %d was told %v", i, reply)
				}
			}
		})
	}
}
