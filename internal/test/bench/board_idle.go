package main

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
)

// idleBoards have had no event for ten minutes.
var idleBoards = dataset{name: "idle boards", files: logged("everysec"), load: func(ctx context.Context, s *server, members int) error {
	at := time.Now().Add(-10 * time.Minute).UnixMilli()
	return s.loadBoards(ctx, members/boardShare, "ROLLING 60m", "AT", strconv.FormatInt(at, 10))
}}

// idleGrowth measures how much more of one of idleMinute's figures ten times the boards take.
func idleGrowth(figure func(sample) float64) measure {
	return func(ctx context.Context, r *rig) (sample, error) {
		few, err := once(ctx, r.sized(r.members/growthFactor), "idle minute", idleMinute)
		if err != nil {
			return sample{}, err
		}
		many, err := once(ctx, r, "idle minute", idleMinute)
		return sample{value: max(figure(many)-figure(few), 0)}, err
	}
}

// idleMinute gives the bytes logged and the CPU used in one minute, which has exactly one boundary.
func idleMinute(ctx context.Context, r *rig) (sample, error) {
	s, err := r.serve(ctx, idleBoards, writing)
	if err != nil {
		return sample{}, err
	}
	// After a snapshot, no other is due to shorten the log.
	if err := errors.Join(s.save(ctx), peer.Pause(ctx, margin), s.awaitRest(ctx)); err != nil {
		return sample{}, err
	}
	before, err := s.fileBytes(ctx)
	if err != nil {
		return sample{}, err
	}
	cpu, err := s.cpuDuring(func() error { return peer.Pause(ctx, time.Minute) })
	if err != nil {
		return sample{}, err
	}
	after, err := s.fileBytes(ctx)
	return sample{value: float64(after - before), cpu: cpu}, errors.Join(err, s.expectBoards(ctx, r.members/boardShare))
}
