package main

import (
	"bufio"
	"context"
	"errors"
	"runtime"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankd/rankd/internal/test/peer"
)

// The tail rows keep one fixed, light load on a server while something heavy happens.
var tailRows = []row{
	tailRow("while a set grows to 10M members", tailWhileGrowing),
	tailRow("while that set is snapshotted", onGrown((*server).snapshot)),
	tailRow("while that set is deleted", onGrown((*server).deleteLarge)),
	{
		id: "tail", title: "Resident memory after that deletion, as a share of before",
		unit: asFactor, target: atMost(0.25, ownFigure), measure: memoryAfterDeletion, onRequest: true,
	},
	tailRow("across midnight, with a 7d board of 1M members", versus(tailAcrossMidnight, tailAcrossUnion)),
}

func tailRow(title string, m measure) row {
	return row{id: "tail", title: "p99.9 " + title, unit: inSeconds, target: atMost(1+noise, shareOfLeast), measure: m, onRequest: true}
}

const (
	probeInterval = time.Millisecond
	growthRate    = 400_000 // members a second, which every contender can keep up
)

var bystanders = seeded(commandSeed).Perm(1000)

// tailDuring sends a ZINCRBY for one of ids to key every probeInterval for as long as work runs, and
// gives the p99.9 of the waits. It never waits for a reply before it sends the next,
// so a stall counts once for each command that it holds up.
func (s *server) tailDuring(key string, ids []int, work func() error) (sample, error) {
	conn, err := s.Dial()
	if err != nil {
		return sample{}, err
	}
	defer conn.Close()
	probes := encode(1000, 1, func(i int) []string { return []string{"ZINCRBY", key, "1", member(ids[i%len(ids)])} })
	runtime.GC()

	var group errgroup.Group
	sent, done := make(chan time.Time, 1<<20), make(chan struct{})
	group.Go(func() error {
		defer close(done)
		return work()
	})
	group.Go(func() error {
		defer close(sent)
		ticker := time.NewTicker(probeInterval)
		defer ticker.Stop()
		for i := 0; ; i++ {
			select {
			case <-done:
				return nil
			case <-ticker.C:
			}
			sent <- time.Now()
			if _, err := conn.Write(probes[i%len(probes)].wire); err != nil {
				return err
			}
		}
	})
	var waits []float64
	group.Go(func() error {
		replies := bufio.NewReader(conn)
		for at := range sent {
			if err := skipReplies(replies, 1); err != nil {
				return err
			}
			waits = append(waits, time.Since(at).Seconds())
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return sample{}, err
	}
	return sample{value: quantile(waits, 0.999), p99: quantile(waits, 0.99)}, nil
}

// growing is a set that is loaded at growthRate, on a server that keeps a log and
// compacts it when it sees fit.
var growing = dataset{
	name:  "growing",
	files: persistence{"--dir data --appendfsync everysec", "--appendonly yes --appendfsync everysec"},
	load: func(ctx context.Context, s *server, members int) (err error) {
		const perCommand = 100
		conn, err := dial(s.Addr(), 1)
		if err != nil {
			return err
		}
		defer conn.close()
		// Falling scores spare the peers the cache misses that would set their pace.
		batches := encode(members/perCommand, 4, func(i int) []string {
			command := []string{"ZADD", largeKey}
			for id := i * perCommand; id < (i+1)*perCommand; id++ {
				command = append(command, strconv.Itoa(members-id), member(id))
			}
			return command
		})
		s.loadingTail, err = s.tailDuring(unrelatedKey, bystanders, func() error {
			due := time.Now()
			for _, b := range batches {
				due = due.Add(time.Duration(b.commands*perCommand) * time.Second / growthRate)
				if err := errors.Join(conn[0].ask(b), peer.Pause(ctx, time.Until(due))); err != nil {
					return err
				}
			}
			return nil
		})
		return errors.Join(err, s.expect(ctx, members, "ZCARD", largeKey))
	},
}

func (r *rig) serveGrown(ctx context.Context, use access) (*server, error) {
	s, err := r.grown(growthFactor).serve(ctx, growing, use)
	if err == nil {
		_, err = s.quiesce(ctx)
	}
	return s, err
}

func tailWhileGrowing(ctx context.Context, r *rig) (sample, error) {
	s, err := r.serveGrown(ctx, reading)
	if err != nil {
		return sample{}, err
	}
	return s.loadingTail, nil
}

// onGrown measures the tail during an event, on the server of the row before.
func onGrown(event func(*server, context.Context) error) measure {
	return func(ctx context.Context, r *rig) (sample, error) {
		s, err := r.serveGrown(ctx, reading)
		if err != nil {
			return sample{}, err
		}
		// A server that is done sooner is watched as long, or its few slow replies would count for more.
		const watched = 10 * time.Second
		return s.tailDuring(unrelatedKey, bystanders, func() error {
			end := time.Now().Add(time.Duration(r.scale * float64(watched)))
			return errors.Join(event(s, ctx), peer.Pause(ctx, time.Until(end)))
		})
	}
}

// deleteLarge uses UNLINK, which lets the peers free the set in the background.
func (s *server) deleteLarge(ctx context.Context) (err error) {
	s.fullBytes, err = residentBytes(s.PID())
	return errors.Join(err, s.expect(ctx, 1, "UNLINK", largeKey))
}

func memoryAfterDeletion(ctx context.Context, r *rig) (sample, error) {
	s, err := r.serveGrown(ctx, writing)
	if err != nil {
		return sample{}, err
	}
	resident, err := s.idleBytes(ctx)
	return sample{value: float64(resident) / float64(s.fullBytes)}, err
}

func tailAcrossMidnight(ctx context.Context, r *rig) (sample, error) {
	return acrossMidnight(ctx, r, func(s *server, h history, midnight time.Time) (sample, error) {
		if err := peer.Pause(ctx, time.Until(midnight)-margin); err != nil {
			return sample{}, err
		}
		return s.tailDuring(boardKey, h.today(), func() error { return peer.Pause(ctx, 2*margin) })
	})
}

func tailAcrossUnion(ctx context.Context, r *rig) (sample, error) {
	h := newHistory(r.members)
	s, err := r.serve(ctx, h.asKeys(), writing)
	if err != nil {
		return sample{}, err
	}
	return s.tailDuring(dayKey(daysInWeek-1), h.today(), func() error {
		end := time.Now().Add(2 * margin)
		return errors.Join(peer.Pause(ctx, margin), s.storeUnion(ctx, r.members), peer.Pause(ctx, time.Until(end)))
	})
}
