package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
)

const (
	countries       = 20
	membersPerGuild = 5
	weekViewKey     = boardKey + "@week"
)

func countryOf(id int) string { return "c" + strconv.Itoa(id%countries) }
func guildOf(id int) string   { return "g" + strconv.Itoa(id/membersPerGuild) }

// A groupedRecording is the command that counts one event for a member, in its country and guild.
type groupedRecording func(id int, amount string) []string

func groupedEvent(id int, amount string) []string {
	return []string{"RANK.ADD", boardKey, member(id), amount, "IN", "country", countryOf(id), "IN", "guild", guildOf(id)}
}

// groupKeys are the rankings that hold a member: views on rankd, and plain keys on a peer.
func groupKeys(id int) (keys []string) {
	for _, view := range []string{weekViewKey, windowKey} {
		keys = append(keys, view, view+"/country:"+countryOf(id), view+"/guild:"+guildOf(id))
	}
	return keys
}

// sumKeys rank the groups.
var sumKeys = []string{weekViewKey + "/country", windowKey + "/country", weekViewKey + "/guild", windowKey + "/guild"}

// loadEvents gives each of so many members one event, and returns their scores.
func (s *server) loadEvents(ctx context.Context, members int, record groupedRecording) (totals []int, _ error) {
	rng := seeded(dataSeed)
	ids, totals := rng.Perm(members), make([]int, members)
	return totals, s.send(ctx, members, func(i int) []string {
		totals[ids[i]] = 1 + rng.IntN(members)
		return record(ids[i], strconv.Itoa(totals[ids[i]]))
	})
}

// serveBoard returns a server that has just an empty board.
func (r *rig) serveBoard(ctx context.Context, definition string) (*server, error) {
	s, err := r.serve(ctx, nothing, writing)
	if err != nil {
		return nil, err
	}
	return s, s.createBoard(ctx, definition)
}

func groupedDefinition() string {
	return "PERIOD week ROLLING 7d GROUP country GROUP guild " + dayStart(distantMidnight())
}

// groupedEvents measures row 31. With readEvery, the four rankings of sums are read once in so many events.
func groupedEvents(readEvery int) measure {
	return func(ctx context.Context, r *rig) (sample, error) {
		if r.name != rankd {
			return groupedEventsByScript(ctx, r, readEvery)
		}
		s, err := r.serveBoard(ctx, groupedDefinition())
		if err != nil {
			return sample{}, err
		}
		return s.countGroupedEvents(ctx, r, readEvery, groupedEvent)
	}
}

func groupedEventsByScript(ctx context.Context, r *rig, readEvery int) (sample, error) {
	const lua = `for i = 1, 6 do redis.call('ZINCRBY', KEYS[i], ARGV[1], ARGV[2]) end
		for i = 7, 8 do redis.call('ZINCRBY', KEYS[i], ARGV[1], ARGV[3]) end
		for i = 9, 10 do redis.call('ZINCRBY', KEYS[i], ARGV[1], ARGV[4]) end
		return 1`
	s, err := r.serve(ctx, nothing, writing)
	if err != nil {
		return sample{}, err
	}
	digest, err := s.client.ScriptLoad(ctx, lua).Result()
	if err != nil {
		return sample{}, err
	}
	return s.countGroupedEvents(ctx, r, readEvery, func(id int, amount string) []string {
		return slices.Concat([]string{"EVALSHA", digest, "10"}, groupKeys(id), sumKeys, []string{amount, member(id), countryOf(id), guildOf(id)})
	})
}

// countGroupedEvents measures a stream of events, and checks the ten scores that the last one added to.
func (s *server) countGroupedEvents(ctx context.Context, r *rig, readEvery int, record groupedRecording) (sample, error) {
	const events, pipeline = 100_000, 32
	totals, err := s.loadEvents(ctx, r.members/activeShare, record)
	if err != nil {
		return sample{}, err
	}
	for _, key := range sumKeys { // so that no ranking of what was loaded is left to be timed
		if err := s.client.ZCard(ctx, key).Err(); err != nil {
			return sample{}, err
		}
	}
	rng := seeded(commandSeed)
	var id, sent int
	result, err := s.repeat(ctx, r.scaled(events), pipeline, func() [][]string {
		id = rng.IntN(len(totals))
		amount := 1 + rng.IntN(len(totals))
		totals[id] += amount
		commands := [][]string{record(id, strconv.Itoa(amount))}
		sent++
		for i := 0; readEvery > 0 && sent%readEvery == 0 && i < len(sumKeys); i++ {
			commands = append(commands, []string{"ZREVRANGE", sumKeys[i], "0", "9"})
		}
		return commands
	})
	for _, key := range groupKeys(id) {
		err = errors.Join(err, s.expect(ctx, totals[id], "ZSCORE", key, member(id)))
	}
	for i, groupOf := range []func(int) string{countryOf, countryOf, guildOf, guildOf} {
		sum := 0
		for other, total := range totals {
			if groupOf(other) == groupOf(id) {
				sum += total
			}
		}
		err = errors.Join(err, s.expect(ctx, sum, "ZSCORE", sumKeys[i], groupOf(id)))
	}
	return result, err
}

// groupMemory sets what a dimension adds to a board against what a second period adds.
func groupMemory(ctx context.Context, r *rig) (sample, error) {
	weigh := func(definition string, record groupedRecording) (float64, error) {
		s, err := r.serveBoard(ctx, definition)
		if err != nil {
			return 0, err
		}
		_, loadErr := s.loadEvents(ctx, r.members, record)
		resident, err := s.idleBytes(ctx)
		return float64(resident), errors.Join(loadErr, err)
	}
	one, oneErr := weigh("PERIOD week", plainEvent)
	two, twoErr := weigh("PERIOD week PERIOD month", plainEvent)
	grouped, err := weigh("PERIOD week GROUP guild", func(id int, amount string) []string {
		return append(plainEvent(id, amount), "IN", "guild", guildOf(id))
	})
	return sample{value: (grouped - one) / (two - one)}, errors.Join(oneErr, twoErr, err)
}

func plainEvent(id int, amount string) []string {
	return []string{"RANK.ADD", boardKey, member(id), amount}
}

func groupReadCost(ctx context.Context, r *rig) (sample, error) {
	s, err := r.serveBoard(ctx, groupedDefinition())
	if err != nil {
		return sample{}, err
	}
	if _, err := s.loadEvents(ctx, r.members/activeShare, groupedEvent); err != nil {
		return sample{}, err
	}
	return s.compareTops(ctx, r, weekViewKey+"/country:"+countryOf(0), weekViewKey)
}

// serveLeague loads a league whose week ends at midnight. It returns every member but the first two.
func (r *rig) serveLeague(ctx context.Context, midnight time.Time) (s *server, others []int, err error) {
	s, err = r.serveBoard(ctx, fmt.Sprintf("PERIOD week LEAGUE week COHORT 30 DIVISIONS 10 PROMOTE 7 DEMOTE 5 WEEKSTART %.3s %s",
		strings.ToLower(midnight.Weekday().String()), dayStart(midnight)))
	if err != nil {
		return nil, nil, err
	}
	for id := 2; id < r.members; id++ {
		others = append(others, id)
	}
	_, err = s.loadEvents(ctx, r.members, plainEvent)
	return s, others, errors.Join(err, checkAhead(midnight), s.expect(ctx, r.members, "ZCARD", weekViewKey))
}

func waitAcrossLeagueWeek(ctx context.Context, r *rig) (sample, error) {
	midnight := r.midnightAfter(historyLoadingTime)
	s, others, err := r.serveLeague(ctx, midnight)
	if err != nil {
		return sample{}, err
	}
	best, err := s.client.Do(ctx, "ZREVRANGE", weekViewKey, 0, 0).StringSlice()
	if err != nil {
		return sample{}, err
	}
	return s.waitBeside(ctx, func() error {
		return errors.Join(peer.Pause(ctx, time.Until(midnight)+margin), s.expect(ctx, 2, "RANK.DIVISION", boardKey, best[0]))
	}, others, weekViewKey)
}

// waitDuringRemoval takes a command that takes the first member out of the league's ranking.
func waitDuringRemoval(command ...string) measure {
	return func(ctx context.Context, r *rig) (sample, error) {
		s, others, err := r.serveLeague(ctx, distantMidnight())
		if err != nil {
			return sample{}, err
		}
		return s.waitBeside(ctx, func() error {
			return errors.Join(s.client.Do(ctx, anys(command)...).Err(), s.expect(ctx, r.members-1, "ZCARD", weekViewKey))
		}, others, weekViewKey)
	}
}
