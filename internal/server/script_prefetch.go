package server

import (
	"bytes"
	"slices"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/keyspace"
)

// A scriptGuess is the first command on a member that a script has been seen to run, in terms of
// the script's arguments. It lets a pipeline of that script be prefetched as if it were those
// commands. A wrong guess changes no result.
type scriptGuess struct {
	sha  string
	spec *command.Spec // nil until it has been seen
	// Each argument is the script's at a position, or else a constant.
	positions []int
	constants [][]byte
}

// learn is told of each command that a script runs.
func (g *scriptGuess) learn(eval [][]byte, s *command.Spec, args [][]byte) {
	const few, short = 8, 64
	if g == nil || g.spec != nil || s.Probe == nil || len(args) > few || string(eval[1]) != g.sha {
		return
	}
	g.spec = s
	for _, arg := range args {
		const firstKey = 3
		position := slices.IndexFunc(eval[firstKey:], func(given []byte) bool { return bytes.Equal(given, arg) })
		if position >= 0 {
			position += firstKey
		}
		g.positions, g.constants = append(g.positions, position), append(g.constants, bytes.Clone(arg[:min(len(arg), short)]))
	}
}

// prefetchScripts acts on a window's first script, if that comes by its hash.
func (c *Client) prefetchScripts(batch []protocol.Command, specs []*command.Spec) {
	first := slices.IndexFunc(specs, func(s *command.Spec) bool { return s != nil && s.Flags&command.Scripts != 0 })
	if first < 0 || len(batch) == 1 || len(batch[first][1]) != hashLength {
		return
	}
	if c.guess == nil || c.guess.sha != string(batch[first][1]) {
		c.guess = &scriptGuess{sha: string(batch[first][1])}
	}
	g := c.guess
	if g.spec == nil {
		return
	}
	var guessed [command.Window]protocol.Command
	var guessedSpecs [command.Window]*command.Spec
	room, n := make([][]byte, 0, len(batch)*len(g.constants)), 0
	for i, eval := range batch {
		if specs[i] != specs[first] || string(eval[1]) != g.sha {
			continue
		}
		room = append(room[len(room):], g.constants...)
		for j, position := range g.positions {
			if 0 <= position && position < len(eval) {
				room[j] = eval[position]
			}
		}
		guessed[n], guessedSpecs[n] = room, g.spec
		n++
	}
	c.Prefetch(guessed[:n], guessedSpecs[:n], new([command.Window]keyspace.Hint), c.server.isHeapLarge.Load())
}
