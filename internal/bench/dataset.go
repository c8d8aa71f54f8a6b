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
	name string
	load func(ctx context.Context, s *server, members int) error
}

// Data and commands draw on different seeds, or the members that a row picks
// would follow the order in which they were loaded.
const (
	dataSeed = iota + 1
	commandSeed
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// largeKey holds the members that redis-benchmark spells user:__rand_int__.
const largeKey = "large"

func member(id int) string { return fmt.Sprintf("user:%012d", id) }

var (
	// large has scores in the range of __rand_int__, so that a random increment
	// moves a member far, and a random score beats the old one half the time.
	large = dataset{"large", func(ctx context.Context, s *server, members int) error {
		rng := seeded(dataSeed)
		return s.loadSet(ctx, largeKey, rng.Perm(members), func() int { return rng.IntN(members) })
	}}

	// tied has half its members at score 1, a quarter at 2, and so on.
	tied = dataset{"tied", func(ctx context.Context, s *server, members int) error {
		rng := seeded(dataSeed)
		return s.loadSet(ctx, largeKey, rng.Perm(members), func() int { return 1 + bits.TrailingZeros64(rng.Uint64()) })
	}}
)

// additions adds the given members to key, one to a command.
func additions(key string, ids []int, score func() int) script {
	return func(i int) []string { return []string{"ZADD", key, strconv.Itoa(score()), member(ids[i])} }
}

func (s *server) loadSet(ctx context.Context, key string, ids []int, score func() int) error {
	if err := s.send(ctx, len(ids), additions(key, ids, score)); err != nil {
		return err
	}
	return s.expect(ctx, len(ids), "ZCARD", key)
}

// send runs n commands on one connection, so that every server gets them in
// the same order. It fails if any of them fails or finds nothing.
func (s *server) send(ctx context.Context, n int, commands script) error {
	const pipeline = 256
	_, err := generate(ctx, s.Addr(), 1, encode(n, pipeline, commands))
	return err
}
