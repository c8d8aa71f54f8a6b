package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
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

// unpipelined also lowers the count, since each command now costs a round trip.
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
