package main

import (
	"context"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"strconv"
)

// A dataset is what a server holds when a row begins. Its size follows from
// the number of members in a large set.
type dataset struct {
	name  string
	load  func(ctx context.Context, s *server, members int) error
	files persistence
	tls   bool
}

// kept is d on a server that keeps files.
func (d dataset) kept(p persistence) dataset {
	d.files = p
	return d
}

// Data and commands draw on different seeds, or the members that a row picks
// would follow the order in which they were loaded.
const (
	dataSeed = iota + 1
	commandSeed
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// largeKey holds the members that redis-benchmark names user:__rand_int__.
const largeKey = "large"

func member(id int) string { return fmt.Sprintf("user:%012d", id) }

var (
	// large has scores in the range of __rand_int__, so that a random increment
	// moves a member far, and a random score beats the old one half the time.
	large = dataset{name: "large", load: func(ctx context.Context, s *server, members int) error {
		rng := seeded(dataSeed)
		return s.loadSet(ctx, largeKey, rng.Perm(members), func() int { return rng.IntN(members) })
	}}

	// tied has half its members at score 1, a quarter at 2, and so on.
	tied = dataset{name: "tied", load: func(ctx context.Context, s *server, members int) error {
		rng := seeded(dataSeed)
		return s.loadSet(ctx, largeKey, rng.Perm(members), func() int { return 1 + bits.TrailingZeros64(rng.Uint64()) })
	}}
)

// additions adds the given members to key, one to a command.
func additions(key string, ids []int, score func() int) script {
	return func(i int) []string { return []string{"ZADD", key, strconv.Itoa(score()), member(ids[i])} }
}

// loadSet adds the given members to key in order. That takes few commands,
// unless the server is weighed: long ones would leave it with larger buffers.
func (s *server) loadSet(ctx context.Context, key string, ids []int, score func() int) error {
	perCommand := 32
	if s.emptyBytes > 0 {
		perCommand = 1
	}
	err := s.send(ctx, (len(ids)+perCommand-1)/perCommand, func(i int) []string {
		command := append(make([]string, 0, 2+2*perCommand), "ZADD", key)
		for _, id := range ids[i*perCommand : min((i+1)*perCommand, len(ids))] {
			command = append(command, strconv.Itoa(score()), member(id))
		}
		return command
	})
	if err != nil {
		return err
	}
	return s.expect(ctx, len(ids), "ZCARD", key)
}
