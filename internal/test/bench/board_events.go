package main

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
)

const (
	boardKey    = "hot"
	windowKey   = boardKey + "@7d"
	allTimeKey  = boardKey + "@all"
	activeShare = 5 // a large set has this many times the members of fiveViews
)

// viewKeys name the views of a board on rankd, and plain keys on a peer.
var viewKeys = []string{allTimeKey, boardKey + "@day", boardKey + "@week", boardKey + "@month", windowKey}

func (s *server) createBoard(ctx context.Context, options string) error {
	return s.send(ctx, 1, func(int) []string { return append([]string{"RANK.CREATE", boardKey}, strings.Fields(options)...) })
}

// activeScores returns the members of every view in the order of loading, and
// the source of their scores.
func activeScores(members int) (ids []int, score func() int) {
	rng := seeded(dataSeed)
	active := members / activeShare
	return rng.Perm(active), func() int { return rng.IntN(active) }
}

// fiveViews and fiveKeys hold the same members and scores under viewKeys.
var (
	fiveViews = dataset{name: "five views", load: func(ctx context.Context, s *server, members int) error {
		if err := s.createBoard(ctx, "PERIOD all PERIOD day PERIOD week PERIOD month ROLLING 7d"); err != nil {
			return err
		}
		ids, score := activeScores(members)
		err := s.send(ctx, len(ids), func(i int) []string {
			return []string{"ZINCRBY", boardKey, strconv.Itoa(score()), member(ids[i])}
		})
		for _, key := range viewKeys {
			err = errors.Join(err, s.expect(ctx, len(ids), "ZCARD", key))
		}
		return err
	}}

	fiveKeys = dataset{name: "five keys", load: func(ctx context.Context, s *server, members int) error {
		for _, key := range viewKeys {
			ids, score := activeScores(members)
			if err := s.loadSet(ctx, key, ids, score); err != nil {
				return err
			}
		}
		return nil
	}}
)

func memoryPerActive(d dataset) measure {
	return func(ctx context.Context, r *rig) (sample, error) {
		s, err := r.serve(ctx, weighed(d), reading)
		if err != nil {
			return sample{}, err
		}
		return s.bytesPer(ctx, r.members/activeShare)
	}
}

// A recording is the commands that count one event under every one of viewKeys.
type recording func(amount, member string) [][]string

func eventsByBoard(ctx context.Context, r *rig) (sample, error) {
	s, err := r.serve(ctx, fiveViews, writing)
	if err != nil {
		return sample{}, err
	}
	return s.countEvents(ctx, r, func(amount, member string) [][]string {
		return [][]string{{"ZINCRBY", boardKey, amount, member}}
	})
}

// eventsByKeys gives a peer the faster of its two ways to be atomic.
func eventsByKeys(ctx context.Context, r *rig) (sample, error) {
	scripted, err := eventsByScript(ctx, r)
	if err != nil {
		return sample{}, err
	}
	queued, err := eventsByTransaction(ctx, r)
	if scripted.value > queued.value {
		return scripted, err
	}
	return queued, err
}

func eventsByScript(ctx context.Context, r *rig) (sample, error) {
	const lua = "for i = 1, #KEYS do redis.call('ZINCRBY', KEYS[i], ARGV[1], ARGV[2]) end return 1"
	s, err := r.serve(ctx, fiveKeys, writing)
	if err != nil {
		return sample{}, err
	}
	digest, err := s.client.ScriptLoad(ctx, lua).Result()
	if err != nil {
		return sample{}, err
	}
	call := []string{"EVALSHA", digest, strconv.Itoa(len(viewKeys))}
	return s.countEvents(ctx, r, func(amount, member string) [][]string {
		return [][]string{slices.Concat(call, viewKeys, []string{amount, member})}
	})
}

func eventsByTransaction(ctx context.Context, r *rig) (sample, error) {
	s, err := r.serve(ctx, fiveKeys, writing)
	if err != nil {
		return sample{}, err
	}
	return s.countEvents(ctx, r, func(amount, member string) [][]string {
		commands := [][]string{{"MULTI"}}
		for _, key := range viewKeys {
			commands = append(commands, []string{"ZINCRBY", key, amount, member})
		}
		return append(commands, []string{"EXEC"})
	})
}

// countEvents measures a stream of events, and checks under every key that the
// member of the last one gained exactly what it was sent.
func (s *server) countEvents(ctx context.Context, r *rig, record recording) (sample, error) {
	const events, pipeline = 100_000, 32
	ids, score := activeScores(r.members)
	totals := make([]int, len(ids))
	for _, id := range ids {
		totals[id] = score()
	}

	rng := seeded(commandSeed)
	var id int
	result, err := s.repeat(ctx, r.scaled(events), pipeline, func() [][]string {
		id = rng.IntN(len(ids))
		amount := 1 + rng.IntN(len(ids))
		totals[id] += amount
		return record(strconv.Itoa(amount), member(id))
	})
	if err != nil {
		return sample{}, err
	}
	for _, key := range viewKeys {
		err = errors.Join(err, s.expect(ctx, totals[id], "ZSCORE", key, member(id)), s.expect(ctx, len(ids), "ZCARD", key))
	}
	return result, err
}
