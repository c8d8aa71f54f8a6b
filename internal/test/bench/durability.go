package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
)

// syncedIncrements runs for long enough that every server must compact its log
// on the way, which is part of the price of keeping one.
func syncedIncrements(ctx context.Context, r *rig) (sample, error) {
	w := incrementRandom
	w.commands = 2_000_000
	result, saves, err := w.runSynced(ctx, r)
	if err == nil && saves == 0 && r.members >= fullSize {
		err = errors.New("the run was too short for a snapshot or a rewrite")
	}
	return result, err
}

func syncedIncrementsUnpipelined(ctx context.Context, r *rig) (sample, error) {
	result, _, err := incrementRandom.unpipelined().runSynced(ctx, r)
	return result, err
}

func (w workload) runSynced(ctx context.Context, r *rig) (result sample, saves int, err error) {
	s, err := r.serve(ctx, w.data.kept(synced), writing)
	if err != nil {
		return sample{}, 0, err
	}
	saves, err = s.savesDuring(ctx, func() (err error) {
		result, err = w.run(ctx, r, s)
		return err
	})
	return result, saves, err
}

// saved is some datasets in a snapshot.
func saved(datasets ...dataset) dataset {
	return dataset{name: "saved " + datasets[0].name, files: snapshotOnly, load: func(ctx context.Context, s *server, members int) error {
		for _, d := range datasets {
			if err := d.load(ctx, s, members); err != nil {
				return err
			}
		}
		return s.client.Save(ctx).Err()
	}}
}

// startTime measures a restart, and checks that the data came back.
func startTime(ctx context.Context, r *rig) (sample, error) {
	s, err := r.serve(ctx, saved(large, week), writing)
	if err != nil {
		return sample{}, err
	}
	before, err := s.watchedScores(ctx)
	if err != nil {
		return sample{}, err
	}
	elapsed, err := s.Restart()
	if err != nil {
		return sample{}, err
	}
	after, err := s.watchedScores(ctx)
	if err == nil && !slices.Equal(before, after) {
		err = errors.New("the restart changed the watched scores")
	}
	err = errors.Join(err, s.expect(ctx, r.members, "ZCARD", largeKey))
	for day := range daysInWeek {
		err = errors.Join(err, s.expect(ctx, r.members/dailyShare, "ZCARD", dayKey(day)))
	}
	return sample{value: elapsed.Seconds()}, err
}

// descending is a large set loaded from its highest score down, which spares
// every server the cache misses of a search.
var descending = dataset{name: "descending", load: func(ctx context.Context, s *server, members int) error {
	score := members
	return s.loadSet(ctx, largeKey, seeded(dataSeed).Perm(members), func() int { score--; return score })
}}

// waitDuringSnapshot measures a writer's longest wait under an appendfsync
// policy. Loading takes a peer longer than the measurement, so with an access
// of reading it keeps its set for the next policy, a few updates and all.
func waitDuringSnapshot(policy string, peers access) measure {
	own := func(ctx context.Context, r *rig) (sample, error) {
		s, err := r.serve(ctx, descending.kept(logged(policy)), writing)
		if err != nil {
			return sample{}, err
		}
		return s.writeThroughSnapshot(ctx, r.members)
	}
	reconfigured := func(ctx context.Context, r *rig) (sample, error) {
		s, err := r.serve(ctx, descending.kept(logged("everysec")), peers)
		if err != nil {
			return sample{}, err
		}
		if err := s.client.ConfigSet(ctx, "appendfsync", policy).Err(); err != nil {
			return sample{}, err
		}
		return s.writeThroughSnapshot(ctx, r.members)
	}
	return func(ctx context.Context, r *rig) (sample, error) {
		return versus(own, reconfigured)(ctx, r.grown(growthFactor))
	}
}

func (s *server) writeThroughSnapshot(ctx context.Context, members int) (sample, error) {
	writer := s.client.Conn()
	defer writer.Close()
	if err := writer.Ping(ctx).Err(); err != nil { // so that no handshake is timed
		return sample{}, err
	}
	rng := seeded(commandSeed)
	increment := func() error {
		return writer.ZIncrBy(ctx, largeKey, float64(rng.IntN(members)), member(rng.IntN(members))).Err()
	}

	var longest time.Duration
	saves, err := s.savesDuring(ctx, func() (err error) {
		longest, err = longestWait(func() error { return s.snapshot(ctx) }, increment)
		return err
	})
	if err == nil && saves != 1 {
		err = fmt.Errorf("%d snapshots were taken, not one", saves)
	}
	return sample{value: longest.Seconds()}, errors.Join(err, s.expect(ctx, members, "ZCARD", largeKey))
}

// snapshot runs a BGSAVE, with a margin on either side so that a writer meets
// both its start and its cleaning up.
func (s *server) snapshot(ctx context.Context) error {
	const margin = 100 * time.Millisecond
	if err := peer.Pause(ctx, margin); err != nil {
		return err
	}
	if err := s.client.BgSave(ctx).Err(); err != nil {
		return err
	}
	if _, err := s.awaitSaves(ctx); err != nil {
		return err
	}
	return peer.Pause(ctx, margin)
}
