package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
)

// A retrier writes one command after another. After a failure it tries every node in turn, and
// does so again every 10 ms.
type retrier struct {
	set    replicaSet
	leader int
	conn   pool
}

// write returns once a write has been acknowledged.
func (w *retrier) write(ctx context.Context) error {
	const pause, patience = 10 * time.Millisecond, time.Minute
	var increment batch
	increment.add([]string{"ZINCRBY", largeKey, "1", member(0)})
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		for range w.set {
			if w.conn == nil {
				w.conn, _ = dial(w.set[w.leader].Addr(), 1) // nil if the node is down
			}
			if w.conn != nil && w.conn[0].ask(increment) == nil {
				return nil
			}
			w.conn.close()
			w.conn, w.leader = nil, (w.leader+1)%len(w.set)
		}
		if err := peer.Pause(ctx, pause); err != nil {
			return err
		}
	}
	return fmt.Errorf("no write was acknowledged for %v", patience)
}

// trial signals the leader amid writes, and returns the longest gap until another has taken one.
func (w *retrier) trial(ctx context.Context, signal os.Signal) (longest time.Duration, _ error) {
	const warmUp = 100
	old := -1
	for n, last := 0, time.Now(); old < 0 || w.leader == old; n++ {
		if n == warmUp {
			old, longest = w.leader, 0
			if err := w.set[old].Signal(signal); err != nil {
				return 0, err
			}
		}
		if err := w.write(ctx); err != nil {
			return 0, err
		}
		longest, last = max(longest, time.Since(last)), time.Now()
	}
	if _, err := w.set[old].Restart(); err != nil {
		return 0, err
	}
	// A node that has just started casts no vote for a moment.
	return longest, errors.Join(w.set[w.leader].awaitFollowers(ctx), peer.Pause(ctx, time.Second))
}

// failoverGap gives the second longest of twenty gaps, on a set that holds the large set.
func failoverGap(signal os.Signal) measure {
	return func(ctx context.Context, r *rig) (sample, error) {
		set, err := r.loadedSet(ctx)
		if err != nil {
			return sample{}, err
		}
		defer set.close()
		if err := set[0].client.Save(ctx).Err(); err != nil {
			return sample{}, err
		}
		w := &retrier{set: set}
		defer func() { w.conn.close() }()
		gaps := make([]time.Duration, max(r.scaled(20), 2))
		for i := range gaps {
			if gaps[i], err = w.trial(ctx, signal); err != nil {
				return sample{}, err
			}
		}
		slices.Sort(gaps)
		log.Printf("gaps: %v", gaps)
		return sample{value: gaps[len(gaps)-2].Seconds()}, nil
	}
}
