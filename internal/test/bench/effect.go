package main

import (
	"context"
	"fmt"
	"strings"
)

// An effect is what a workload must be seen to have done.
type effect int

const (
	findsMembers effect = iota
	changesScores
	addsMembers
)

// checkFinds tries a template at both ends of its range, because
// redis-benchmark, unlike the generator, counts a null as a success.
func (w workload) checkFinds(ctx context.Context, s *server, members int) error {
	if w.template == "" {
		return nil
	}
	ends := []int{0, members - 1}
	return s.send(ctx, len(ends), func(i int) []string {
		return strings.Fields(strings.ReplaceAll(w.template, randInt, fmt.Sprintf("%012d", ends[i])))
	})
}

// watchedScores returns the scores of a fixed few members, which stand for all.
func (s *server) watchedScores(ctx context.Context) ([]float64, error) {
	watched := make([]string, 1000)
	for id := range watched {
		watched[id] = member(id)
	}
	return s.client.ZMScore(ctx, largeKey, watched...).Result()
}

// checkChanged fails unless n commands added no member and changed a fair share
// of the scores that they could reach. Skew and GT each waste many commands:
// the least share among the workloads is about a quarter.
func (s *server) checkChanged(ctx context.Context, before []float64, n, members int) error {
	const fairShare = 0.125
	after, err := s.watchedScores(ctx)
	if err != nil {
		return err
	}
	changed := 0
	for i := range before {
		if after[i] != before[i] {
			changed++
		}
	}
	reachable := float64(len(before)) * min(1, float64(n)/float64(members))
	if float64(changed) < fairShare*reachable {
		return fmt.Errorf("only %d of %d watched scores changed", changed, len(before))
	}
	return s.expect(ctx, members, "ZCARD", largeKey)
}
