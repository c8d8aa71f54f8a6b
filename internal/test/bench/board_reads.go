package main

import (
	"context"
	"errors"
	"strconv"
)

// mirrored is the large set, and a board with the same members and scores.
var mirrored = dataset{name: "mirrored", load: func(ctx context.Context, s *server, members int) error {
	if err := errors.Join(large.load(ctx, s, members), s.createBoard(ctx, "PERIOD all")); err != nil {
		return err
	}
	rng := seeded(dataSeed)
	ids := rng.Perm(members)
	err := s.send(ctx, members, func(i int) []string {
		return []string{"RANK.ADD", boardKey, member(ids[i]), strconv.Itoa(rng.IntN(members))}
	})
	return errors.Join(err, s.expect(ctx, members, "ZCARD", allTimeKey))
}}

// A screen is one read in two forms with the same output: a RANK command on
// a view, and the nearest sorted-set commands on the large set.
type screen struct {
	reads        int // in a full-size run
	board, plain func(pick picker) [][]string
}

// A picker returns a random member, and its ZREVRANK in the large set.
type picker func() (member string, rank int)

const (
	neighbours = 5 // on either side
	friends    = 10
)

var (
	topScreen = screen{
		reads: 40_000,
		board: func(picker) [][]string { return [][]string{{"RANK.TOP", allTimeKey, strconv.Itoa(pageSize)}} },
		plain: func(picker) [][]string { return [][]string{plainRange(0, pageSize)} },
	}
	aroundScreen = screen{
		reads: 100_000,
		board: func(pick picker) [][]string {
			m, _ := pick()
			return [][]string{{"RANK.AROUND", allTimeKey, m, strconv.Itoa(2*neighbours + 1)}}
		},
		plain: func(pick picker) [][]string {
			m, rank := pick()
			return [][]string{{"ZREVRANK", largeKey, m}, plainRange(max(0, rank-neighbours), 2*neighbours+1)}
		},
	}
	amongScreen = screen{
		reads: 50_000,
		board: func(pick picker) [][]string {
			command := []string{"RANK.AMONG", allTimeKey, strconv.Itoa(friends)}
			for range friends {
				m, _ := pick()
				command = append(command, m)
			}
			return [][]string{command}
		},
		plain: func(pick picker) (commands [][]string) {
			for range friends {
				commands = append(commands, plainRank(pick))
			}
			return commands
		},
	}
	getScreen = screen{
		reads: 300_000,
		board: func(pick picker) [][]string {
			m, _ := pick()
			return [][]string{{"RANK.GET", allTimeKey, m}}
		},
		plain: func(pick picker) [][]string { return [][]string{plainRank(pick)} },
	}
)

func plainRange(first, count int) []string {
	return []string{"ZREVRANGE", largeKey, strconv.Itoa(first), strconv.Itoa(first + count - 1), "WITHSCORES"}
}

func plainRank(pick picker) []string {
	m, _ := pick()
	return []string{"ZREVRANK", largeKey, m, "WITHSCORE"}
}

// measure gives the board's CPU per read as a multiple of the plain set's.
func (sc screen) measure(ctx context.Context, r *rig) (sample, error) {
	const pipeline = 16
	s, err := r.serve(ctx, mirrored, reading)
	if err != nil {
		return sample{}, err
	}
	ranked, err := s.client.Do(ctx, "ZREVRANGE", largeKey, 0, -1).StringSlice()
	if err != nil {
		return sample{}, err
	}
	run := func(commandsFor func(picker) [][]string) (sample, error) {
		rng := seeded(commandSeed)
		pick := func() (string, int) {
			rank := rng.IntN(len(ranked))
			return ranked[rank], rank
		}
		return s.repeat(ctx, r.scaled(sc.reads), pipeline, func() [][]string { return commandsFor(pick) })
	}
	plain, err := run(sc.plain)
	if err != nil {
		return sample{}, err
	}
	board, err := run(sc.board)
	return sample{value: board.cpu / plain.cpu, cpu: board.cpu}, err
}
