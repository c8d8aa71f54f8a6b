package main

import (
	"context"
	"errors"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
)

// sharedWaitForUnion is measured once for the rows that are set against it.
func sharedWaitForUnion(ctx context.Context, r *rig) (sample, error) {
	return once(ctx, r, "wait for union", waitForUnion)
}

// waitBeside measures the longest wait, while work runs and a moment longer, of a client that alternates
// events for some members with reads of a view.
func (s *server) waitBeside(ctx context.Context, work func() error, ids []int, view string) (sample, error) {
	bystander, rng := s.client.Conn(), seeded(commandSeed)
	defer bystander.Close()
	// Both clients connect now, so that no handshake is timed.
	if err := errors.Join(bystander.Ping(ctx).Err(), s.client.Ping(ctx).Err()); err != nil {
		return sample{}, err
	}
	longest, err := longestWait(
		func() error { return errors.Join(work(), peer.Pause(ctx, time.Second)) },
		func() error { return bystander.Do(ctx, "RANK.ADD", boardKey, member(ids[rng.IntN(len(ids))]), 1).Err() },
		func() error { return bystander.Do(ctx, anys(topOf(view))...).Err() },
	)
	return sample{value: longest.Seconds()}, err
}

func waitDuringAlter(ctx context.Context, r *rig) (sample, error) {
	h := newHistory(r.members)
	s, err := r.serve(ctx, h.asBoard("PERIOD day", distantMidnight()), writing)
	if err != nil {
		return sample{}, err
	}
	return s.waitBeside(ctx, func() error {
		err := s.client.Do(ctx, "RANK.ALTER", boardKey, "PERIOD", "week", "ROLLING", "7d").Err()
		return errors.Join(err, s.expect(ctx, r.members, "ZCARD", windowKey), s.readingTop(ctx, boardKey+"@week")())
	}, h.today(), pastDayKey(2))
}

func waitDuringReplace(ctx context.Context, r *rig) (sample, error) {
	h := newHistory(r.members)
	s, err := r.serve(ctx, h.asBoard("PERIOD day", distantMidnight()), writing)
	if err != nil {
		return sample{}, err
	}
	if err := large.load(ctx, s, r.members); err != nil {
		return sample{}, err
	}
	return s.waitBeside(ctx, func() error {
		err := s.client.Do(ctx, "RANK.REPLACE", pastDayKey(1), largeKey).Err()
		return errors.Join(err, s.expect(ctx, r.members, "ZCARD", pastDayKey(1)))
	}, h.today(), pastDayKey(2))
}

// waitAfterDowntime has the server down across the board's midnight.
func waitAfterDowntime(ctx context.Context, r *rig) (sample, error) {
	h, midnight := newHistory(r.members), r.midnightAfter(2*historyLoadingTime)
	s, err := r.serve(ctx, h.asBoard("PERIOD day ROLLING 7d", midnight).kept(logged("everysec")), writing)
	if err != nil {
		return sample{}, err
	}
	if err := errors.Join(s.save(ctx), checkAhead(midnight)); err != nil {
		return sample{}, err
	}
	s.Kill()
	if err := peer.Pause(ctx, time.Until(midnight)+time.Second); err != nil {
		return sample{}, err
	}
	if _, err := s.Restart(); err != nil {
		return sample{}, err
	}
	result, err := s.waitBeside(ctx, s.readingTop(ctx, windowKey), h.today(), pastDayKey(2))
	return result, errors.Join(err, s.expect(ctx, h.survivors(), "ZCARD", windowKey))
}
