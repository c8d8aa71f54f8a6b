package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// The rows here repeat the headline work on data and clients of other kinds, so that
// nothing can be tuned to one of them unseen.
const untunedRow = "untuned"

// A population is a kind of large set.
type population struct {
	title string
	name  func(id int) string
	score func(rng *rand.Rand) string
	// write is the command that moves a member, given a score.
	write string
}

func wholeScore(rng *rand.Rand) string { return strconv.Itoa(rng.IntN(fullSize)) }

func digest(id int) [sha256.Size]byte { return sha256.Sum256([]byte(strconv.Itoa(id))) }

var populations = []population{
	{"members of 4 bytes", func(id int) string { return strconv.FormatInt(int64(id+36*36*36), 36) }, wholeScore, "ZINCRBY"},
	{"UUIDs", func(id int) string {
		d := digest(id)
		return fmt.Sprintf("%x-%x-%x-%x-%x", d[:4], d[4:6], d[6:8], d[8:10], d[10:16])
	}, wholeScore, "ZINCRBY"},
	{"members of 200 bytes", func(id int) string { return strings.Repeat(fmt.Sprintf("%x", digest(id)), 4)[:200] }, wholeScore, "ZINCRBY"},
	{"a shared prefix of 60 bytes, and ten scores", func(id int) string { return strings.Repeat("tenant/region/", 4)[:55] + member(id) },
		func(rng *rand.Rand) string { return strconv.Itoa(rng.IntN(10)) }, "ZADD"},
	{"all scores equal", member, func(*rand.Rand) string { return "1" }, "ZINCRBY"},
	{"fractional scores", member, func(rng *rand.Rand) string { return strconv.FormatFloat(rng.Float64()*fullSize, 'g', -1, 64) }, "ZINCRBY"},
}

func (p population) dataset() dataset {
	return dataset{name: p.title, load: func(ctx context.Context, s *server, members int) error {
		const perCommand = 25
		rng := seeded(dataSeed)
		ids := rng.Perm(members)
		return s.send(ctx, (members+perCommand-1)/perCommand, func(i int) []string {
			command := []string{"ZADD", largeKey}
			for _, id := range ids[i*perCommand : min((i+1)*perCommand, members)] {
				command = append(command, p.score(rng), p.name(id))
			}
			return command
		})
	}}
}

// steady measures tasks that must leave the large set its size.
func steady(d dataset, use access, task func(rng *rand.Rand, members int) operation) measure {
	return func(ctx context.Context, r *rig) (sample, error) {
		s, err := r.serve(ctx, d, use)
		if err != nil {
			return sample{}, err
		}
		result, err := s.repeat(ctx, r.scaled(200_000), 32, task(seeded(commandSeed), r.members))
		if err != nil {
			return sample{}, err
		}
		return result, s.expect(ctx, r.members, "ZCARD", largeKey)
	}
}

func (p population) rows() []row {
	return []row{
		untuned("ZREVRANK, "+p.title, 2, steady(p.dataset(), reading, func(rng *rand.Rand, members int) operation {
			return func() [][]string { return [][]string{{"ZREVRANK", largeKey, p.name(rng.IntN(members))}} }
		})),
		untuned(p.write+", "+p.title, 2, steady(p.dataset(), writing, func(rng *rand.Rand, members int) operation {
			return func() [][]string { return [][]string{{p.write, largeKey, p.score(rng), p.name(rng.IntN(members))}} }
		})),
	}
}

// slideWindow adds a member with the next timestamp, and trims the oldest away.
func slideWindow(_ *rand.Rand, members int) operation {
	next := members
	return func() [][]string {
		next++
		return [][]string{{"ZADD", largeKey, strconv.Itoa(1_800_000_000_000 + next), member(next)}, {"ZREMRANGEBYRANK", largeKey, "0", "0"}}
	}
}

// setLong overwrites a few strings of some size, one command to a round trip.
func setLong(size int) measure {
	return func(ctx context.Context, r *rig) (sample, error) {
		s, err := r.serve(ctx, nothing, writing)
		if err != nil {
			return sample{}, err
		}
		const keys, bytesInAll = 50, 1_000_000_000
		value, n := strings.Repeat("v", size), 0
		result, err := s.repeat(ctx, max(r.scaled(bytesInAll)/size, 1), 1, func() [][]string {
			n++
			return [][]string{{"SET", member(n % keys), value}}
		})
		if err != nil {
			return sample{}, err
		}
		return result, s.expect(ctx, size, "STRLEN", member(1))
	}
}

func untuned(title string, times float64, m measure) row {
	return row{id: untunedRow, title: title, unit: perSecond, target: atLeast(times, throughput), measure: m}
}

func untunedRows() (rows []row) {
	for _, p := range populations {
		rows = append(rows, p.rows()...)
	}
	return append(rows,
		untuned("Rising timestamps, with the oldest trimmed away", 1, steady(descending, writing, slideWindow)),
		untuned("Row 1 on 1 connection", 1, incrementRandom.with("-c 1").measure),
		untuned("Row 1 on 1,000 connections", 2, incrementRandom.with("-c 1000").measure),
		untuned("Row 1 in RESP3", 2, incrementRandom.with("-3").measure),
		untuned("Row 1 over TLS", 2, incrementRandom.encrypted().measure),
		untuned("SET of 100 KB, no pipeline", 1, setLong(100_000)),
		untuned("SET of 5 MB, no pipeline", 1, setLong(5_000_000)),
		row{id: untunedRow, title: "CPU to remove 1M keys that expire in one second", unit: inSeconds, target: atLeast(1, speedup), measure: expiryCost},
	)
}
