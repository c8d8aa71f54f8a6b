package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

const (
	connections = 50
	pageSize    = 100 // members that a range returns
)

// A workload is a stream of like commands against largeKey.
type workload struct {
	data     dataset
	effect   effect
	commands int // in a full-size run
	pipeline int
	options  string // more for redis-benchmark

	// Exactly one of these is set.
	template string                                   // for redis-benchmark
	script   func(rng *rand.Rand, members int) script // for the generator
}

// An effect is what a workload must be seen to have done.
type effect int

const (
	findsMembers effect = iota
	changesScores
	addsMembers
)

var (
	incrementRandom = workload{
		data: large, effect: changesScores, commands: 500_000, pipeline: 32,
		template: "ZINCRBY large __rand_int__ user:__rand_int__",
	}
	incrementSkewed = workload{
		data: tied, effect: changesScores, commands: 500_000, pipeline: 32,
		script: func(rng *rand.Rand, members int) script {
			byPopularity := rng.Perm(members)
			zipf := rand.NewZipf(rng, 1.01, 1, uint64(members-1))
			return func(int) []string {
				return []string{"ZINCRBY", largeKey, "1", member(byPopularity[zipf.Uint64()])}
			}
		},
	}
	addNew = workload{
		data: large, effect: addsMembers, commands: 500_000, pipeline: 32,
		script: func(rng *rand.Rand, members int) script {
			ids := rng.Perm(members)
			for i := range ids {
				ids[i] += members
			}
			return additions(largeKey, ids, func() int { return rng.IntN(members) })
		},
	}
	raiseExisting = workload{
		data: large, effect: changesScores, commands: 500_000, pipeline: 32,
		template: "ZADD large XX GT __rand_int__ user:__rand_int__",
	}
	readRank = workload{
		data: large, commands: 500_000, pipeline: 32,
		template: "ZREVRANK large user:__rand_int__",
	}
	readScore = workload{
		data: large, commands: 1_000_000, pipeline: 32,
		template: "ZSCORE large user:__rand_int__",
	}
	readTop = workload{
		data: large, commands: 40_000, pipeline: 16,
		template: fmt.Sprintf("ZREVRANGE large 0 %d WITHSCORES", pageSize-1),
	}
	readDeep = workload{
		data: large, commands: 40_000, pipeline: 16,
		script: func(rng *rand.Rand, members int) script {
			return func(int) []string {
				first := rng.IntN(members - pageSize + 1)
				return []string{"ZREVRANGE", largeKey, strconv.Itoa(first), strconv.Itoa(first + pageSize - 1), "WITHSCORES"}
			}
		},
	}
)

// unpipelined also cuts the count, since each command now costs a round trip.
func (w workload) unpipelined() workload {
	w.pipeline, w.commands = 1, min(w.commands, 100_000)
	return w
}

// with adds options for redis-benchmark.
func (w workload) with(options string) workload {
	w.options = options
	return w
}

// encrypted leaves the certificate unchecked, since it was made a moment ago.
func (w workload) encrypted() workload {
	w.data.tls = true
	return w.with("--tls --insecure")
}

func (w workload) measure(ctx context.Context, r *rig) (sample, error) {
	s, err := r.serve(ctx, w.data, w.effect != findsMembers)
	if err != nil {
		return sample{}, err
	}
	return w.run(ctx, r, s)
}

// run sends the workload to s, and checks that it had its effect.
func (w workload) run(ctx context.Context, r *rig, s *server) (result sample, err error) {
	n := r.scaled(w.commands) / w.pipeline * w.pipeline // redis-benchmark sends whole pipelines
	drive := func() (sample, error) {
		return redisBenchmark(ctx, s.Addr(), w.options, w.template, n, w.pipeline, r.members)
	}
	if w.script != nil {
		batches := encode(n, w.pipeline, w.script(seeded(commandSeed), r.members))
		drive = func() (sample, error) { return generate(ctx, s.Addr(), connections, batches) }
	}

	before, err := s.watchedScores(ctx)
	if err != nil {
		return sample{}, err
	}
	cpu, err := s.cpuDuring(func() (err error) {
		result, err = drive()
		return err
	})
	if err != nil {
		return sample{}, err
	}
	result.cpu = cpu / float64(n)

	switch w.effect {
	case changesScores:
		err = s.checkChanged(ctx, before, n, r.members)
	case addsMembers:
		err = s.expect(ctx, r.members+n, "ZCARD", largeKey)
	case findsMembers:
		err = w.checkFinds(ctx, s, r.members)
	}
	return result, err
}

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
