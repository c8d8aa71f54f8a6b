package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
)

// A history is the ids of the members who were active on each of seven days,
// oldest first.
type history [daysInWeek][]int

// newHistory has every member active on one day, and on each other day by
// chance: a day has a little over a fifth of them.
func newHistory(members int) (h history) {
	const odds = 12
	rng := seeded(dataSeed)
	for _, id := range rng.Perm(members) {
		for day := range h {
			if id%daysInWeek == day || rng.IntN(odds) == 0 {
				h[day] = append(h[day], id)
			}
		}
	}
	return h
}

func (h history) today() []int { return h[daysInWeek-1] }

// survivors counts the members who stay in the window when its oldest day leaves.
func (h history) survivors() int {
	ids := slices.Concat(h[1:]...)
	slices.Sort(ids)
	return len(slices.Compact(ids))
}

// asKeys is the history as a sorted set for each day.
func (h history) asKeys() dataset {
	return dataset{name: "daily keys", load: func(ctx context.Context, s *server, members int) error {
		rng := seeded(dataSeed)
		for day, ids := range h {
			if err := s.loadSet(ctx, dayKey(day), ids, func() int { return rng.IntN(members) }); err != nil {
				return err
			}
		}
		return nil
	}}
}

// asBoard is the history as a board with some views, whose last day ends at midnight.
func (h history) asBoard(views string, midnight time.Time) dataset {
	return dataset{name: "board of " + views, load: func(ctx context.Context, s *server, members int) error {
		if err := s.createBoard(ctx, views+" "+dayStart(midnight)); err != nil {
			return err
		}
		rng := seeded(dataSeed)
		for day, ids := range h {
			if err := s.loadDay(ctx, midnight.AddDate(0, 0, day-daysInWeek), ids, func() int { return rng.IntN(members) }); err != nil {
				return err
			}
		}
		return nil
	}}
}

// waitAcrossMidnight measures the longest wait of a client that writes to a
// board and reads its top while the day turns.
func waitAcrossMidnight(ctx context.Context, r *rig) (sample, error) {
	return acrossMidnight(ctx, r, func(s *server, h history, midnight time.Time) (sample, error) {
		longest, err := longestWait(
			func() error { return peer.Pause(ctx, time.Until(midnight)+margin) },
			s.scoring(ctx, boardKey, h.today()),
			s.readingTop(ctx, windowKey),
		)
		return sample{value: longest.Seconds()}, err
	})
}

// margin is the least that is watched on either side of an event.
const margin = 3 * time.Second

// historyLoadingTime is enough for a history at full size.
const historyLoadingTime = 15 * time.Second

// midnightAfter takes the time that a full-size run needs. The server keeps the real time, so
// a board's midnight is the first whole minute that leaves enough.
func (r *rig) midnightAfter(needed time.Duration) time.Time {
	ready := time.Now().UTC().Add(time.Second + time.Duration(r.scale*float64(needed)))
	return ready.Add(margin + time.Minute).Truncate(time.Minute)
}

// distantMidnight is one that no run meets.
func distantMidnight() time.Time { return time.Now().UTC().Add(12 * time.Hour).Truncate(time.Minute) }

func dayStart(midnight time.Time) string { return "DAYSTART " + midnight.Format("15:04") }

func checkAhead(midnight time.Time) error {
	if time.Until(midnight) < margin {
		return errors.New("loading ran into the board's midnight")
	}
	return nil
}

// acrossMidnight loads a board for watch, which must outlast its midnight.
func acrossMidnight(ctx context.Context, r *rig, watch func(s *server, h history, midnight time.Time) (sample, error)) (sample, error) {
	h := newHistory(r.members)
	midnight := r.midnightAfter(historyLoadingTime)
	s, err := r.serve(ctx, h.asBoard("ROLLING 7d", midnight), writing)
	if err != nil {
		return sample{}, err
	}
	if err := errors.Join(checkAhead(midnight), s.expect(ctx, r.members, "ZCARD", windowKey)); err != nil {
		return sample{}, err
	}
	result, err := watch(s, h, midnight)
	return result, errors.Join(err, s.expect(ctx, h.survivors(), "ZCARD", windowKey))
}

// waitForUnion measures the same client on a peer, where it must merge the days
// itself before it can read the new window.
func waitForUnion(ctx context.Context, r *rig) (sample, error) {
	h := newHistory(r.members)
	s, err := r.serve(ctx, h.asKeys(), writing)
	if err != nil {
		return sample{}, err
	}
	var longest time.Duration
	for _, request := range []func() error{
		s.scoring(ctx, dayKey(daysInWeek-1), h.today()),
		func() error { return s.storeUnion(ctx, r.members) },
		s.readingTop(ctx, weekKey),
	} {
		wait, err := timed(request)
		if err != nil {
			return sample{}, err
		}
		longest = max(longest, wait)
	}
	return sample{value: longest.Seconds()}, nil
}

// scoring returns a request that gives a point to a random one of ids.
func (s *server) scoring(ctx context.Context, key string, ids []int) func() error {
	rng := seeded(commandSeed)
	return func() error { return s.client.ZIncrBy(ctx, key, 1, member(ids[rng.IntN(len(ids))])).Err() }
}

// readingTop returns a request for the first page of key, which must be full.
func (s *server) readingTop(ctx context.Context, key string) func() error {
	return func() error {
		top, err := s.client.ZRevRangeWithScores(ctx, key, 0, pageSize-1).Result()
		if err == nil && len(top) != pageSize {
			err = fmt.Errorf("the top of %s has %d members, not %d", key, len(top), pageSize)
		}
		return err
	}
}
