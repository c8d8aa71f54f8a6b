package durability

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/resptest"
)

// A history is a fixed run of steps, each a command or a transaction, and each
// leading to a state that the run has not been in before.
type history struct {
	steps  [][]resptest.Command
	states map[string]int // how many steps lead to each
	dir    string         // for one server after another
}

const (
	historySteps = 30
	// A step in every five is this large, so that the log fills several segments.
	bulkSize = 30 << 10
)

func savesAfter(step int) bool { return step%11 == 0 }

func newHistory(t *testing.T) *history {
	h := &history{states: map[string]int{"": 0}, dir: filepath.Join(t.TempDir(), "data")}
	s := start(t, rankd.Options{})
	for n := range historySteps {
		step := [][]resptest.Command{
			resptest.Transaction(resptest.Lines("RANK.CREATE hot PERIOD all PERIOD day ROLLING 7d",
				fmt.Sprint("RANK.ADD hot player", n%3, " 1 ID event", n), fmt.Sprint("ZINCRBY board 1 player", n%3))...),
			resptest.Transaction(resptest.Lines("SELECT 1", fmt.Sprint("SADD seen ", n), "SELECT 0", fmt.Sprint("RANK.VOTE hot post voter", n%3, " TOGGLE"))...),
			resptest.Lines("ZUNIONSTORE total 3 total board hot@7d"),
			resptest.Transaction(resptest.Lines("SADD bulk "+strings.Repeat("x", bulkSize+n), "DEL bulk", "ZINCRBY board 3 all")...),
			resptest.Lines(fmt.Sprint("PEXPIRE board ", 1000+n)),
		}[n%5]
		if !succeeds(s.Conn, step...) {
			t.Fatalf("step %d fails", n)
		}
		h.steps, h.states[s.dump().String()] = append(h.steps, step), n+1
	}
	if len(h.states) != historySteps+1 {
		t.Fatal("a step has changed nothing")
	}
	return h
}

// A moment is the disk at some instant, and how far the history had come.
type moment struct {
	image
	when string
	// The first steps, up to durable, must survive a power failure, and up to
	// acknowledged a crash of the process. None after sent may appear.
	durable, acknowledged, sent int
}

// afterPowerFailure returns the moment at which the machine has come back.
func (m moment) afterPowerFailure(survivor fate) moment {
	m.image, m.acknowledged = imageOf(m.files(survivor)), m.durable
	m.when += ", then a power failure"
	return m
}

// A recorder is a file system that notes the moment before each operation.
type recorder struct {
	// fault, if set, can make an operation fail. It is called for one at a time.
	fault func(operation) error

	mu      sync.Mutex
	now     moment
	moments []moment
}

func (r *recorder) hook(op operation, do func() error) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.note(fmt.Sprint("before ", op.verb, " ", filepath.Base(op.path)))
	if r.fault != nil {
		err = r.fault(op)
	}
	if err == nil {
		err = do()
	}
	if err == nil {
		r.now.image, err = r.now.after(op)
	}
	return err
}

func (r *recorder) note(when string) {
	m := r.now
	m.when += fmt.Sprintf("; after step %d, %s", m.acknowledged, when)
	r.moments = append(r.moments, m)
}

// update changes how far the history has come, and returns the present moment.
func (r *recorder) update(change func(*moment)) moment {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.now)
	return r.now
}

func (r *recorder) present() moment { return r.update(func(*moment) {}) }

// promise says that the first n steps must now survive everything.
func (r *recorder) promise(n int) {
	r.update(func(m *moment) { m.durable, m.acknowledged, m.sent = n, n, n })
}

// locate returns how many steps a server has, which must be a number that the
// moment allows after a crash.
func (h *history) locate(s *server, m moment) int {
	s.t.Helper()
	state := s.dump()
	n, known := h.states[state.String()]
	if !known {
		s.t.Fatalf("%s: the data is as it never was:\n%v", m.when, state)
	}
	if n < m.acknowledged || n > m.sent {
		s.t.Fatalf("%s: %d steps survived, want %d to %d", m.when, n, m.acknowledged, m.sent)
	}
	return n
}

// verify starts a server from a moment, as if the process had been killed then.
func (h *history) verify(t *testing.T, m moment) {
	t.Helper()
	s, err := tryStart(t, rankd.Options{Dir: m.files(keepAll).Write(t, h.dir)})
	if err != nil {
		t.Fatalf("%s: %v", m.when, err)
	}
	defer s.stop()
	h.locate(s, m)
}

// play starts a server from the recorder's moment, takes it up to so many steps
// further, and closes it. It stops at the first step that fails, and returns the
// error of starting or closing.
func (h *history) play(t *testing.T, r *recorder, lazy bool, steps int) error {
	t.Helper()
	from := r.present()
	s, err := tryStart(t, rankd.Options{Dir: from.files(keepAll).Write(t, h.dir), FS: hookedFS(r.hook), SyncEverySecond: lazy})
	if err != nil {
		return err
	}
	defer s.Close()
	n := from.acknowledged
	if n < from.sent {
		n = h.locate(s, from)
	}
	r.promise(n) // a client could have seen them

	conn, err := resptest.Dial(s.Addr(), resptest.RESP2)
	if err != nil { // the disk has failed already
		return cmp.Or(s.Close(), err)
	}
	defer conn.Close()
	for last := min(n+steps, len(h.steps)); n < last; {
		r.update(func(m *moment) { m.sent = n + 1 })
		if !succeeds(conn, h.steps[n]...) {
			break
		}
		n++
		if lazy {
			r.update(func(m *moment) { m.acknowledged = n })
		} else {
			r.promise(n)
		}
		if savesAfter(n) {
			if !succeeds(conn, resptest.Command{"SAVE"}) {
				break
			}
			r.promise(n)
		}
	}
	if err = s.Close(); err == nil {
		r.promise(n)
	}
	r.note("once closed")
	return err
}

func succeeds(conn *resptest.Conn, commands ...resptest.Command) bool {
	replies, err := conn.Pipeline(commands...)
	return err == nil && replies[len(replies)-1].Type != resptest.Error
}
