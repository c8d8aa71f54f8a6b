package failover

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
	"github.com/rankd/rankd/internal/test/resptest"
)

// Board is the board that a load writes to. The test creates it.
const Board = "hot"

// Event returns the command that counts an event. Each event has a member of its own, so that
// one that is lost cannot make up for one that counts twice.
func Event(id string) resptest.Command { return resptest.Command{"RANK.ADD", Board, id, "1", "ID", id} }

// A Sender sends the [Event] with an ID, and returns nil if that was acknowledged.
type Sender func(ctx context.Context, id string) error

// A Load writes events, and resends each until it is acknowledged.
type Load struct {
	set        *Set
	writers    sync.WaitGroup
	isStopping atomic.Bool

	mu           sync.Mutex
	acknowledged [][]string // the IDs, by writer
	lastErr      error
	lastAckAt    time.Time
	longestGap   time.Duration
}

// StartLoad starts a number of writers that share a sender.
func (s *Set) StartLoad(writers int, send Sender) *Load {
	l := &Load{set: s, acknowledged: make([][]string, writers)}
	for writer := range writers {
		l.writers.Go(func() { l.write(s.t.Context(), writer, send) })
	}
	s.t.Cleanup(l.writers.Wait)
	l.AwaitProgress()
	return l
}

func (l *Load) write(ctx context.Context, writer int, send Sender) {
	for sequence := 0; ctx.Err() == nil; {
		id := fmt.Sprintf("event-%d-%d", writer, sequence)
		err := send(ctx, id)
		l.record(writer, id, err)
		switch {
		case err != nil:
			_ = peer.Pause(ctx, pollInterval) // the loop's condition sees the end
		case l.isStopping.Load():
			return
		default:
			sequence++
		}
	}
}

func (l *Load) record(writer int, id string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		l.lastErr = err
		return
	}
	l.acknowledged[writer] = append(l.acknowledged[writer], id)
	if !l.lastAckAt.IsZero() {
		l.longestGap = max(l.longestGap, time.Since(l.lastAckAt))
	}
	l.lastAckAt = time.Now()
}

func (l *Load) counts() (counts []int, lastErr error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, ids := range l.acknowledged {
		counts = append(counts, len(ids))
	}
	return counts, l.lastErr
}

// AwaitProgress waits until every writer has had more events acknowledged.
func (l *Load) AwaitProgress() {
	l.set.t.Helper()
	const events = 50
	before, _ := l.counts()
	Eventually(l.set.t, "waiting for writes", func() error {
		now, lastErr := l.counts()
		for writer := range now {
			if now[writer] < before[writer]+events {
				return fmt.Errorf("writer %d went from %d events to %d; the last error was %w", writer, before[writer], now[writer], lastErr)
			}
		}
		return nil
	})
}

// Verify ends the load. It requires every node to count each acknowledged event once, beside a
// number of other members, also after the events have all been sent again.
func (l *Load) Verify(otherMembers int) {
	t := l.set.t
	t.Helper()
	l.isStopping.Store(true)
	stopped := make(chan struct{})
	go func() {
		l.writers.Wait()
		close(stopped)
	}()
	select {
	case <-stopped:
	case <-time.After(patience):
		t.Fatal("the last events were not acknowledged")
	}
	ids := slices.Concat(l.acknowledged...)
	t.Logf("%d events acknowledged, at most %v apart", len(ids), l.longestGap.Round(time.Millisecond))

	l.checkNodes("after the load", ids, otherMembers)
	for batch := range slices.Chunk(ids, batchSize) {
		Eventually(t, "resending the events", func() error { return l.resend(batch) })
	}
	l.checkNodes("after resending the events", ids, otherMembers)
}

const batchSize = 1000

func (l *Load) resend(ids []string) error {
	conn, err := l.set.Leader().Dial()
	if err != nil {
		return err
	}
	defer conn.Close()
	var events []resptest.Command
	for _, id := range ids {
		events = append(events, Event(id))
	}
	replies, err := conn.Pipeline(events...)
	for i, reply := range replies {
		if reply.String() != ":0" {
			return fmt.Errorf("%s got %v, want :0", ids[i], reply)
		}
	}
	return err
}

// checkNodes can poll, since nothing mends an event that was lost or counted twice.
func (l *Load) checkNodes(when string, ids []string, otherMembers int) {
	l.set.t.Helper()
	l.set.AwaitHealthy()
	for _, n := range l.set.Nodes {
		Eventually(l.set.t, n.Addr+" "+when, func() error { return checkScores(n, ids, otherMembers) })
	}
}

func checkScores(n *Node, ids []string, otherMembers int) error {
	for batch := range slices.Chunk(ids, batchSize) {
		scores, err := n.Do(append([]string{"ZMSCORE", Board}, batch...)...)
		if err != nil {
			return err
		}
		for i, id := range batch {
			if score := scores.Elems[i]; score.Text != "1" {
				return fmt.Errorf("%s was acknowledged, and has the score %v", id, score)
			}
		}
	}
	size, err := n.Do("ZCARD", Board)
	if want := strconv.Itoa(len(ids) + otherMembers); err == nil && size.Text != want {
		return fmt.Errorf("the board has %s members, want %s", size.Text, want)
	}
	return err
}
