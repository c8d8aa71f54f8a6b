package main

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// The datasets of the cases. A member's score or value is its number, so a case
// can tell the rank of one. The key "other" is as large, and has half the members.
var (
	scoredSets = filled("scored sets", filling{"ZADD z", 0, scored}, filling{"ZADD other", 0.5, scored})
	lexicalSet = filled("lexical set", filling{"ZADD z", 0, func(id int) []string { return []string{"0", member(id)} }})
	plainSets  = filled("plain sets", filling{"SADD s", 0, bare}, filling{"SADD other", 0.5, bare})
	hash       = filled("hash", filling{"HSET h", 0, numbered})
	list       = filled("list", filling{"RPUSH l", 0, bare})
	counters   = filled("counters", filling{"MSET", 0, numbered})
	texts      = filled("texts", filling{"MSET", 0, func(id int) []string { return []string{member(id), member(id)} }})

	expiring = dataset{name: "expiring", load: func(ctx context.Context, s *server, members int) error {
		return s.send(ctx, members, func(id int) []string {
			return []string{"SET", member(id), member(id), "EX", strconv.Itoa(1_000_000 + id)}
		})
	}}
)

func bare(id int) []string     { return []string{member(id)} }
func scored(id int) []string   { return []string{strconv.Itoa(id), member(id)} }
func numbered(id int) []string { return []string{member(id), strconv.Itoa(id)} }

// A filling is a command that takes any number of members, to be given all of a
// dataset's in random order.
type filling struct {
	command   string
	shift     float64 // of the first member's number, as a share of the size
	arguments func(id int) []string
}

func filled(name string, fillings ...filling) dataset {
	return dataset{name: name, load: func(ctx context.Context, s *server, members int) error {
		const perCommand = 32
		chunks := slices.Collect(slices.Chunk(seeded(dataSeed).Perm(members), perCommand))
		for _, f := range fillings {
			first := int(f.shift * float64(members))
			err := s.send(ctx, len(chunks), func(i int) []string {
				command := strings.Fields(f.command)
				for _, id := range chunks[i] {
					command = append(command, f.arguments(first+id)...)
				}
				return command
			})
			if err != nil {
				return err
			}
		}
		return nil
	}}
}
