package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
)

const spreadRow = "spread"

// A spread is the members of a large set, dealt out to leagues of so many each. A
// pipeline then names a different key in nearly every command.
type spread int

func leagueKey(league int) string { return "league:" + strconv.Itoa(league) }

// leagues is never below 1, so that a small run has something to measure.
func (size spread) leagues(members int) int { return max(members/int(size), 1) }

func (size spread) dataset() dataset {
	return dataset{name: fmt.Sprint("leagues of ", size), load: func(ctx context.Context, s *server, members int) error {
		rng := seeded(dataSeed)
		ids := rng.Perm(members)
		return s.send(ctx, members, func(i int) []string {
			return []string{"ZADD", leagueKey(ids[i] % size.leagues(members)), wholeScore(rng), member(ids[i])}
		})
	}}
}

// check fails unless the leagues are as they were loaded, scores aside.
func (size spread) check(ctx context.Context, s *server, members int) error {
	leagues := size.leagues(members)
	if err := s.expect(ctx, leagues, "DBSIZE"); err != nil {
		return err
	}
	return s.expect(ctx, members/leagues, "ZCARD", leagueKey(leagues-1))
}

func (size spread) row(name string, use access, command func(rng *rand.Rand, key, member string) []string) row {
	return row{
		id: spreadRow, title: fmt.Sprintf("%s, among sets of %d", name, size), unit: perSecond, target: atLeast(2, throughput),
		measure: func(ctx context.Context, r *rig) (sample, error) {
			s, err := r.serve(ctx, size.dataset(), use)
			if err != nil {
				return sample{}, err
			}
			rng := seeded(commandSeed)
			result, err := s.repeat(ctx, r.scaled(300_000), 32, func() [][]string {
				id := rng.IntN(r.members)
				return [][]string{command(rng, leagueKey(id%size.leagues(r.members)), member(id))}
			})
			if err != nil {
				return sample{}, err
			}
			return result, size.check(ctx, s, r.members)
		},
	}
}

func (size spread) startRow(times float64) row {
	return row{
		id: spreadRow, title: fmt.Sprintf("Start to first answer, from a snapshot of sets of %d", size), unit: inSeconds, target: atLeast(times, speedup),
		measure: func(ctx context.Context, r *rig) (sample, error) {
			s, err := r.serve(ctx, saved(size.dataset()), writing)
			if err != nil {
				return sample{}, err
			}
			elapsed, err := s.Restart()
			if err != nil {
				return sample{}, err
			}
			return sample{value: elapsed.Seconds()}, size.check(ctx, s, r.members)
		},
	}
}

func spreadRows() (rows []row) {
	for _, size := range []spread{100, 1000, 20_000} {
		rows = append(rows,
			size.row("ZSCORE", reading, func(_ *rand.Rand, key, member string) []string { return []string{"ZSCORE", key, member} }),
			size.row("ZREVRANK", reading, func(_ *rand.Rand, key, member string) []string { return []string{"ZREVRANK", key, member} }),
			size.row("ZINCRBY", writing, func(rng *rand.Rand, key, member string) []string {
				return []string{"ZINCRBY", key, wholeScore(rng), member}
			}),
		)
	}
	return append(rows, spread(1).startRow(1), spread(100).startRow(1.5), spread(1000).startRow(1))
}
