package main

import (
	"context"
	"errors"
	"strconv"
	"time"
)

const (
	daysInWeek   = 7
	dailyShare   = 5 // one member in this many appears on a given day
	weekKey      = "week"
	unrelatedKey = "unrelated"
)

func dayKey(day int) string { return "day:" + strconv.Itoa(day) }

// activeMembers returns the ids in each day's set, and how many are distinct.
func activeMembers(members int) (days [daysInWeek][]int, distinct int) {
	rng := seeded(dataSeed)
	seen := make([]bool, members)
	for day := range days {
		days[day] = rng.Perm(members)[:members/dailyShare]
		for _, id := range days[day] {
			if !seen[id] {
				seen[id] = true
				distinct++
			}
		}
	}
	return days, distinct
}

// week is seven overlapping sets, and a small one that takes no part in their union.
var week = dataset{name: "week", load: func(ctx context.Context, s *server, members int) error {
	rng := seeded(commandSeed)
	score := func() int { return rng.IntN(members) }
	days, _ := activeMembers(members)
	for day, ids := range days {
		if err := s.loadSet(ctx, dayKey(day), ids, score); err != nil {
			return err
		}
	}
	return s.loadSet(ctx, unrelatedKey, []int{0}, score)
}}

// storeUnion merges the week's days, which must give so many members.
func (s *server) storeUnion(ctx context.Context, distinct int) error {
	command := []any{"ZUNIONSTORE", weekKey, daysInWeek}
	for day := range daysInWeek {
		command = append(command, dayKey(day))
	}
	return s.expect(ctx, distinct, command...)
}

// unionTime measures one union on a server with nothing else to do.
func unionTime(ctx context.Context, r *rig) (sample, error) {
	s, err := r.serve(ctx, week, reading)
	if err != nil {
		return sample{}, err
	}
	_, distinct := activeMembers(r.members)
	var elapsed time.Duration
	cpu, err := s.cpuDuring(func() (err error) {
		elapsed, err = timed(func() error { return s.storeUnion(ctx, distinct) })
		return err
	})
	if err != nil {
		return sample{}, err
	}
	return sample{value: elapsed.Seconds(), cpu: cpu}, s.expect(ctx, 1, "DEL", weekKey)
}

// waitDuringUnion measures the longest wait of a second client, which writes to
// one of the union's sources and reads an unrelated key.
func waitDuringUnion(ctx context.Context, r *rig) (sample, error) {
	s, err := r.serve(ctx, week, writing)
	if err != nil {
		return sample{}, err
	}
	days, distinct := activeMembers(r.members)
	active := member(days[0][0])
	bystander := s.client.Conn()
	defer bystander.Close()
	// Both clients connect now, so that no handshake is timed.
	if err := errors.Join(bystander.Ping(ctx).Err(), s.client.Ping(ctx).Err()); err != nil {
		return sample{}, err
	}
	longest, err := longestWait(
		func() error { return s.storeUnion(ctx, distinct) },
		func() error { return bystander.ZIncrBy(ctx, dayKey(0), 1, active).Err() },
		func() error { return bystander.ZScore(ctx, unrelatedKey, member(0)).Err() },
	)
	return sample{value: longest.Seconds()}, err
}
