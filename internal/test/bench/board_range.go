package main

import (
	"context"
	"errors"
)

const rangeKey = boardKey + "@day-6..day"

// weekOfDays is a board of days with row 7's members.
var weekOfDays = dataset{name: "week of days", load: func(ctx context.Context, s *server, members int) error {
	days, _ := activeMembers(members)
	return history(days).asBoard("PERIOD day", distantMidnight()).load(ctx, s, members)
}}

func topOf(key string) []string { return []string{"RANK.TOP", key, "100"} }

// rangePeak gives the rise in resident memory as a multiple of what a stored copy of the range takes.
func rangePeak(ctx context.Context, r *rig) (sample, error) {
	const readers = 60
	s, err := r.serve(ctx, weekOfDays, writing)
	if err != nil {
		return sample{}, err
	}
	rest, err := s.compactedBytes(ctx)
	if err := errors.Join(err, resetPeak(s.PID())); err != nil {
		return sample{}, err
	}
	if _, err := generate(ctx, s.Addr(), readers, encode(readers, 1, func(int) []string { return topOf(rangeKey) })); err != nil {
		return sample{}, err
	}
	peak, err := peakResidentBytes(s.PID())
	_, distinct := activeMembers(r.members)
	if err := errors.Join(err, s.expect(ctx, distinct, "ZUNIONSTORE", weekKey, 1, rangeKey)); err != nil {
		return sample{}, err
	}
	stored, err := s.client.MemoryUsage(ctx, weekKey).Result()
	return sample{value: float64(max(peak-rest, 0)) / float64(stored)}, err
}

func rangeReadCost(ctx context.Context, r *rig) (sample, error) {
	s, err := r.serve(ctx, weekOfDays, writing)
	if err != nil {
		return sample{}, err
	}
	return s.compareTops(ctx, r, rangeKey, boardKey+"@day")
}

// compareTops gives the CPU per repeated read of one view's top as a multiple of another's.
func (s *server) compareTops(ctx context.Context, r *rig, key, against string) (sample, error) {
	const pipeline = 16
	run := func(key string) (sample, error) {
		if err := s.readingTop(ctx, key)(); err != nil {
			return sample{}, err
		}
		return s.repeat(ctx, r.scaled(topScreen.reads), pipeline, func() [][]string { return [][]string{topOf(key)} })
	}
	base, err := run(against)
	if err != nil {
		return sample{}, err
	}
	own, err := run(key)
	return sample{value: own.cpu / base.cpu, cpu: own.cpu}, err
}
