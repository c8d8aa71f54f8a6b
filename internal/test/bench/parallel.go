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
	"strings"

	"golang.org/x/sync/errgroup"

	inprocess "github.com/rankd/rankd/internal/server"
)

// A parallelWork is commands on large keys.
type parallelWork struct {
	sharesKey bool   // or else each goroutine has its own
	board     string // the views of the key, if it is a board
	command   func(key string, random func() int) []string
}

var (
	writesToTwoKeys = parallelWork{command: func(key string, random func() int) []string {
		return []string{"ZINCRBY", key, strconv.Itoa(random()), member(random())}
	}}
	readsOfOneKey = parallelWork{sharesKey: true, command: func(key string, random func() int) []string {
		return []string{"ZREVRANK", key, member(random())}
	}}
	readsOfOneView = parallelWork{sharesKey: true, board: "PERIOD all", command: func(key string, random func() int) []string {
		return []string{"RANK.AROUND", key + "@all", member(random()), "3"}
	}}
)

func (w parallelWork) load(key string, ids []int, random func() int) [][][]byte {
	if w.board == "" {
		return split(len(ids), additions(key, ids, random))
	}
	create := split(1, func(int) []string { return strings.Fields("RANK.CREATE " + key + " " + w.board) })
	return append(create, split(len(ids), func(i int) []string {
		return []string{"RANK.ADD", key, member(ids[i]), strconv.Itoa(random())}
	})...)
}

// speedup measures two cores against one. It runs in this process and
// without sockets, because on two cores a client would take the second.
func (w parallelWork) speedup(_ context.Context, r *rig) (_ sample, err error) {
	defer func() { err = errors.Join(err, pinSelf(r.cores.client)) }()
	one, err := w.rate(r, r.cores.server)
	if err != nil {
		return sample{}, err
	}
	two, err := w.rate(r, r.cores.server, r.cores.client)
	return sample{value: two / one}, err
}

// rate returns the commands per second of a fresh server, with a goroutine for each processor.
func (w parallelWork) rate(r *rig, cpus ...int) (float64, error) {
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
	var key string
	for i := range workers {
		c := e.NewLocal()
		defer c.Close()
		if i == 0 || !w.sharesKey {
			key = largeKey + strconv.Itoa(i)
			if err := execute(c.Do, w.load(key, rng.Perm(r.members), random)); err != nil {
				return 0, fmt.Errorf("load %s: %w", key, err)
			}
		}
		commands := split(n, func(int) []string { return w.command(key, random) })
		workers[i] = func() error { return execute(c.Do, commands) }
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
