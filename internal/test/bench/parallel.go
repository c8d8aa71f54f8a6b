package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	inprocess "github.com/rankd/rankd/internal/server"
)

// parallelSpeedup measures two cores against one. It runs in this process and
// without sockets, because on two cores a client would take the second.
func parallelSpeedup(_ context.Context, r *rig) (_ sample, err error) {
	defer func() { err = errors.Join(err, pinSelf(r.cores.client)) }()
	one, err := inProcessRate(r, r.cores.server)
	if err != nil {
		return sample{}, err
	}
	two, err := inProcessRate(r, r.cores.server, r.cores.client)
	return sample{value: two / one}, err
}

// inProcessRate returns the ZINCRBYs per second of a fresh server, with a
// goroutine and a large key for each processor.
func inProcessRate(r *rig, cpus ...int) (float64, error) {
	if err := pinSelf(cpus...); err != nil {
		return 0, err
	}
	e, err := inprocess.Start(inprocess.Options{}, nil)
	if err != nil {
		return 0, err
	}
	defer e.Close()

	n := r.scaled(1_000_000)
	rng := seeded(dataSeed)
	random := func() int { return rng.IntN(r.members) }
	workers := make([]func() error, len(cpus))
	for i := range workers {
		c := e.NewLocal()
		defer c.Close()
		key := largeKey + strconv.Itoa(i)
		if err := execute(c.Do, split(r.members, additions(key, rng.Perm(r.members), random))); err != nil {
			return 0, fmt.Errorf("load %s: %w", key, err)
		}
		increments := split(n, func(int) []string {
			return []string{"ZINCRBY", key, strconv.Itoa(random()), member(random())}
		})
		workers[i] = func() error { return execute(c.Do, increments) }
	}
	runtime.GC() // collect what preparing left, now rather than on the clock

	elapsed, err := timed(func() error {
		var group errgroup.Group
		for _, worker := range workers {
			group.Go(worker)
		}
		return group.Wait()
	})
	return float64(n*len(workers)) / elapsed.Seconds(), err
}

// split returns n commands as a connection would hand them to the server.
func split(n int, commands script) [][][]byte {
	all := make([][][]byte, n)
	for i := range all {
		for _, arg := range commands(i) {
			all[i] = append(all[i], []byte(arg))
		}
	}
	return all
}

// execute runs commands in batches of row 1's size, and checks their replies.
func execute(do func(batch [][][]byte) []byte, commands [][][]byte) error {
	var raw bytes.Reader
	replies := bufio.NewReader(&raw)
	for batch := range slices.Chunk(commands, incrementRandom.pipeline) {
		raw.Reset(do(batch))
		if err := skipReplies(replies, len(batch)); err != nil {
			return err
		}
	}
	return nil
}
