package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/test/peer"
)

// A replicaSet is three servers on one core and one disk. The first takes the writes at first.
type replicaSet []*server

const setSize = 3

func (set replicaSet) close() {
	for _, s := range set {
		s.close()
	}
}

// startSet returns an empty set that syncs every write. On a peer it is a master and two replicas.
func (r *rig) startSet(ctx context.Context) (set replicaSet, err error) {
	if err := errors.Join(r.rest(), requireDisk(os.TempDir())); err != nil {
		return nil, err
	}
	addrs, ports := make([]string, setSize), make([]string, setSize)
	for i := range addrs {
		if addrs[i], ports[i], err = peer.FreeAddr(); err != nil {
			return nil, err
		}
	}
	for i, addr := range addrs {
		command := append(r.pinned(synced), "--port", ports[i])
		switch {
		case r.name == rankd:
			command = append(command, "--peers", strings.Join(addrs, ","), "--advertise", addr)
		case i > 0:
			command = append(command, "--replicaof", "127.0.0.1", ports[0])
		default:
			command = append(command, "--repl-diskless-sync-delay", "0")
		}
		process, err := peer.StartAt(addr, command...)
		if err != nil {
			set.close()
			return nil, err
		}
		set = append(set, withClient(process))
	}
	if r.name == rankd {
		err = set[0].client.Do(ctx, "REPLICAS", "INIT").Err()
	}
	if err = cmp.Or(err, set[0].awaitFollowers(ctx)); err != nil {
		set.close()
		return nil, err
	}
	return set, nil
}

// awaitFollowers returns once both have synced all that the leader has.
func (s *server) awaitFollowers(ctx context.Context) error {
	conn := s.client.Conn()
	defer conn.Close()
	const patience = time.Minute
	synced := redis.NewIntSliceCmd(ctx, "WAITAOF", 1, setSize-1, patience.Milliseconds())
	if err := errors.Join(conn.Incr(ctx, "marker").Err(), conn.Process(ctx, synced)); err != nil {
		return err
	}
	if synced.Val()[1] < setSize-1 {
		return fmt.Errorf("the followers have not caught up within %v", patience)
	}
	return nil
}

// loadedSet holds the large set, and is at rest.
func (r *rig) loadedSet(ctx context.Context) (replicaSet, error) {
	set, err := r.startSet(ctx)
	if err != nil {
		return nil, err
	}
	err = cmp.Or(large.load(ctx, set[0], r.members), set[0].awaitFollowers(ctx))
	for _, s := range set {
		_, restErr := s.quiesce(ctx)
		err = cmp.Or(err, restErr)
	}
	if err != nil {
		set.close()
		return nil, err
	}
	return set, nil
}

// replicatedIncrements has a peer's client follow each pipeline with the WAITAOF that gives it
// rankd's promise. That is not counted as a command. The CPU is the leader's alone.
func replicatedIncrements(pipeline, commands int) measure {
	return func(ctx context.Context, r *rig) (result sample, err error) {
		set, err := r.loadedSet(ctx)
		if err != nil {
			return sample{}, err
		}
		defer set.close()
		leader, rng, n := set[0], seeded(commandSeed), r.scaled(commands)/pipeline*pipeline
		batches := encode(n, pipeline, func(int) []string {
			return []string{"ZINCRBY", largeKey, strconv.Itoa(rng.IntN(r.members)), member(rng.IntN(r.members))}
		})
		for i := 0; i < len(batches) && r.name != rankd; i++ {
			batches[i].add([]string{"WAITAOF", "1", "1", "0"})
		}
		before, err := leader.watchedScores(ctx)
		if err != nil {
			return sample{}, err
		}
		cpu, err := leader.cpuDuring(func() (err error) {
			result, err = generate(ctx, leader.Addr(), connections, batches)
			return err
		})
		if err != nil {
			return sample{}, err
		}
		result.value, result.cpu = result.value*float64(pipeline)/float64(batches[0].commands), cpu/float64(n)
		err = leader.awaitFollowers(ctx)
		for _, s := range set {
			_, saveErr := s.awaitSaves(ctx) // a peer's forked child would outlive it
			err = cmp.Or(err, saveErr, s.checkChanged(ctx, before, n, r.members))
		}
		return result, err
	}
}

// leaderReads gives the leader's rate as a share of a single server's, which also keeps files.
func leaderReads(w workload) measure {
	return func(ctx context.Context, r *rig) (sample, error) {
		w.data = w.data.kept(synced)
		alone, err := w.measure(ctx, r)
		if err != nil {
			return sample{}, err
		}
		set, err := r.loadedSet(ctx)
		if err != nil {
			return sample{}, err
		}
		defer set.close()
		led, err := w.run(ctx, r, set[0])
		share, _ := throughput(led, []sample{alone})
		return sample{value: share.value, cpu: led.cpu}, err
	}
}
