package resptest

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// garbledOneIn is how rare malformed commands are.
const garbledOneIn = 8

// A Generator draws random commands over a handful of keys. It is for one
// goroutine at a time.
type Generator struct {
	rand    *rand.Rand
	profile Profile
	numKeys int // in the latest list of keys, for WEIGHTS to match
}

// NewGenerator returns a Generator whose stream is fixed by its arguments.
func NewGenerator(seed uint64, profile Profile) *Generator {
	return &Generator{rand: rand.New(rand.NewPCG(seed, 0)), profile: profile}
}

// Next draws a command from the families. Most are well formed.
func (g *Generator) Next(families ...Family) Command {
	form := g.form(slices.Concat(families...))
	command := form.produce(g, nil)
	if !form.intact && g.oneIn(garbledOneIn) {
		return g.garble(command)
	}
	return command
}

// Batch draws n commands from the families.
func (g *Generator) Batch(n int, families ...Family) []Command {
	commands := make([]Command, n)
	for i := range commands {
		commands[i] = g.Next(families...)
	}
	return commands
}

// Fill returns commands that replace every key with one of the profile's size.
func (g *Generator) Fill() []Command {
	var commands []Command
	for _, key := range filledKeys {
		commands = append(commands, g.fill(key)...)
	}
	return commands
}

// Refill is Fill for one key. Random commands remove members faster than they
// add them, so a long stream needs it now and then.
func (g *Generator) Refill() []Command { return g.fill(pick(g, filledKeys...)) }

var filledKeys = slices.Concat(zsetKeys, setKeys, lexsetKeys, stringKeys, hashKeys, listKeys)

// IsKey reports whether arg is one of the keys that a Generator fills.
func IsKey(arg string) bool { return slices.Contains(filledKeys, arg) }

func (g *Generator) fill(key string) []Command {
	add := Command{"ZADD", key}
	switch {
	case slices.Contains(stringKeys, key):
		return []Command{{"SET", key, g.value()}}
	case slices.Contains(setKeys, key):
		add[0] = "SADD"
	case slices.Contains(hashKeys, key):
		add[0] = "HSET"
	case slices.Contains(listKeys, key):
		add[0] = "RPUSH"
	}
	for range g.profile.Members {
		switch {
		case slices.Contains(zsetKeys, key):
			add = append(add, formatScore(g.profile.Score(g.rand)))
		case slices.Contains(lexsetKeys, key):
			add = append(add, "0")
		}
		add = append(add, g.member())
		if add[0] == "HSET" {
			add = append(add, g.value())
		}
	}
	return []Command{{"DEL", key}, add}
}

func (g *Generator) form(forms Family) form {
	var chosen form
	total := 0
	for _, form := range forms {
		total += form.weight
		if g.rand.IntN(total) < form.weight {
			chosen = form
		}
	}
	return chosen
}

// oddArguments are what garbling puts into a command. BYLEX is not among them,
// since it would range over differing scores, and nor is any number that reads
// as a deadline near the present.
var oddArguments = []string{
	"", " ", "x", "(", "[", "-", "+", "(1", "[a", "nan", "inf", "-inf", "1e400", "1e-400", "0x10",
	"0", "1", "2", "-1", "-2", "-0", "01", "+1", " 1", "1 ", "1.5", "1e2", "4294967296",
	"9223372036854775807", "9223372036854775808", "-9223372036854775807", "-9223372036854775808",
	"NX", "XX", "GT", "LT", "CH", "INCR", "REV", "BYSCORE", "LIMIT", "WITHSCORE", "WITHSCORES",
	"WEIGHTS", "AGGREGATE", "MIN", "COUNT", "DB", "REPLACE", "KEEPTTL", "PERSIST", "ENX", "SATURATE", "LEN", "FIELDS", "LEFT", "RANK",
}

// garble makes the slips that a caller might, one or more of them, since two
// at once show which error a server reports first.
func (g *Generator) garble(c Command) Command {
	if len(c) == 1 {
		return append(c, pick(g, oddArguments...))
	}
	at := 1 + g.rand.IntN(len(c)-1)
	switch g.rand.IntN(8) {
	case 0:
		c[0], c[at] = strings.ToLower(c[0]), strings.ToLower(c[at])
	case 1:
		c = c[:at]
	case 2:
		c = slices.Delete(c, at, at+1)
	case 3:
		c = slices.Insert(c, at+1, pick(g, oddArguments...))
	default:
		if !slices.Contains(lexsetKeys, c[at]) {
			c[at] = pick(g, oddArguments...)
		}
	}
	if g.oneIn(4) {
		return g.garble(c)
	}
	return c
}

func (g *Generator) oneIn(n int) bool { return g.rand.IntN(n) == 0 }

func pick[T any](g *Generator, choices ...T) T { return choices[g.rand.IntN(len(choices))] }
