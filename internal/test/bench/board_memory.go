package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
)

const (
	membersPerBoard = 10
	boardShare      = 50 // a large set has this many members for each small board
)

func levelKey(n int) string { return "level:" + strconv.Itoa(n) }

// fillLevels sends, for one level after another, its declaration if there is one and then the commands
// that add gives for each of its members.
func (s *server) fillLevels(ctx context.Context, levels int, declare func(key string) []string, add func(key, member, score string) [][]string) error {
	rng := seeded(dataSeed)
	var queued [][]string
	level := 0
	fill := func() {
		key := levelKey(level)
		level++
		if declare != nil {
			queued = append(queued, declare(key))
		}
		for i := range membersPerBoard {
			id := rng.IntN(fullSize/membersPerBoard)*membersPerBoard + i // distinct within a level
			queued = append(queued, add(key, member(id), strconv.Itoa(rng.IntN(fullSize)))...)
		}
	}
	fill()
	return s.send(ctx, levels*len(queued), func(int) (command []string) {
		if len(queued) == 0 {
			fill()
		}
		command, queued = queued[0], queued[1:]
		return command
	})
}

// loadBoards makes so many small boards. Each event has the options that follow.
func (s *server) loadBoards(ctx context.Context, boards int, definition string, options ...string) error {
	err := s.fillLevels(ctx, boards,
		func(key string) []string { return append([]string{"RANK.CREATE", key}, strings.Fields(definition)...) },
		func(key, member, score string) [][]string {
			return [][]string{append([]string{"RANK.ADD", key, member, score}, options...)}
		})
	return errors.Join(err, s.expectBoards(ctx, boards))
}

func (s *server) expectBoards(ctx context.Context, boards int) error {
	return errors.Join(s.expect(ctx, boards, "DBSIZE"), s.expect(ctx, membersPerBoard, "ZCARD", levelKey(boards-1)))
}

// smallBoards and smallKeys hold the same members and scores, in the four views of a default board.
var (
	smallBoards = dataset{name: "small boards", load: func(ctx context.Context, s *server, members int) error {
		return s.loadBoards(ctx, members/boardShare, "")
	}}

	smallKeys = dataset{name: "small keys", load: func(ctx context.Context, s *server, members int) error {
		views := []string{"@all", "@day", "@week", "@month"}
		err := s.fillLevels(ctx, members/boardShare, nil, func(key, member, score string) (commands [][]string) {
			for _, view := range views {
				commands = append(commands, []string{"ZINCRBY", key + view, score, member})
			}
			return commands
		})
		return errors.Join(err, s.expect(ctx, members/boardShare*len(views), "DBSIZE"))
	}}
)

func memoryPerBoard(d dataset) measure {
	return func(ctx context.Context, r *rig) (sample, error) {
		s, err := r.serve(ctx, weighed(d), writing)
		if err != nil {
			return sample{}, err
		}
		return s.bytesPer(ctx, r.members/boardShare)
	}
}

// memoryPerID spreads the events over so few members that those weigh nothing.
func memoryPerID(ctx context.Context, r *rig) (sample, error) {
	const players, further = 100, 3
	s, err := r.serve(ctx, nothing, writing)
	if err != nil {
		return sample{}, err
	}
	event := func(i int) []string {
		return []string{"RANK.ADD", boardKey, member(i % players), "1", "ID", fmt.Sprintf("%08x-0000-4000-8000-%012x", i, i)}
	}
	if err := errors.Join(s.createBoard(ctx, "PERIOD all"), s.send(ctx, r.members, event)); err != nil {
		return sample{}, err
	}
	before, beforeErr := s.idleBytes(ctx)
	sendErr := s.send(ctx, further*r.members, func(i int) []string { return event(r.members + i) })
	after, err := s.idleBytes(ctx)
	return sample{value: float64(after-before) / float64(further*r.members)}, errors.Join(beforeErr, sendErr, err, s.expect(ctx, 0, anys(event(0))...))
}

func anys(command []string) []any {
	args := make([]any, len(command))
	for i, arg := range command {
		args[i] = arg
	}
	return args
}

// loadDay gives each of ids a random score in the day that begins at start.
func (s *server) loadDay(ctx context.Context, start time.Time, ids []int, score func() int) error {
	return s.send(ctx, len(ids), func(i int) []string {
		at := strconv.FormatInt(start.UnixMilli()+int64(i), 10)
		return []string{"RANK.ADD", boardKey, member(ids[i]), strconv.Itoa(score()), "AT", at}
	})
}

// loadDays puts the same members, in a new order each time, in each of the days from so many before
// the one that ends at midnight, until fewer.
func (s *server) loadDays(ctx context.Context, midnight time.Time, from, until, members int) error {
	rng := seeded(dataSeed + uint64(from))
	for back := from; back > until; back-- {
		if err := s.loadDay(ctx, midnight.AddDate(0, 0, -back-1), rng.Perm(members), func() int { return rng.IntN(fullSize) }); err != nil {
			return err
		}
		if err := s.expect(ctx, members, "ZCARD", pastDayKey(back)); err != nil {
			return err
		}
	}
	return nil
}

func pastDayKey(back int) string { return boardKey + "@day-" + strconv.Itoa(back) }

// compactedBytes is idleBytes once closed periods have been compacted, which waits for a quiet second.
func (s *server) compactedBytes(ctx context.Context) (int, error) {
	if err := errors.Join(peer.Pause(ctx, margin), s.awaitRest(ctx)); err != nil {
		return 0, err
	}
	return s.idleBytes(ctx)
}

// memoryPerClosedMember measures further days, so that the members' names do not count.
func memoryPerClosedMember(ctx context.Context, r *rig) (sample, error) {
	const first, further, dailyShare = 5, 20, 10
	s, err := r.serve(ctx, nothing, writing)
	if err != nil {
		return sample{}, err
	}
	midnight, members := distantMidnight(), r.members/dailyShare
	if err := errors.Join(s.createBoard(ctx, "PERIOD day "+dayStart(midnight)), s.loadDays(ctx, midnight, first+further, further, members)); err != nil {
		return sample{}, err
	}
	before, err := s.compactedBytes(ctx)
	if err != nil {
		return sample{}, err
	}
	if err := s.loadDays(ctx, midnight, further, 0, members); err != nil {
		return sample{}, err
	}
	after, err := s.compactedBytes(ctx)
	return sample{value: float64(after-before) / float64(further*members)}, err
}
