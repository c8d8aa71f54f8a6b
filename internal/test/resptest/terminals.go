package resptest

import (
	"slices"
	"strconv"
	"strings"
)

// The keys that commands name. Each mostly holds the type it is listed under.
var (
	zsetKeys   = []string{"z0", "z1", "z2", "z\x00\xff"}
	setKeys    = []string{"s0", "s1", "s2"}
	lexsetKeys = []string{"lex0", "lex1"}
	stringKeys = []string{"t0", "t1", "t2"}
	listKeys   = []string{"l0", "l1", "l2"}
	hashKeys   = []string{"h0", "h1"}
)

// terminals draws the arguments that a form's syntax names in angle brackets.
var terminals = map[string]production{
	"zset":    one((*Generator).zset),
	"set":     one((*Generator).set),
	"string":  one(func(g *Generator) string { return g.mostly(stringKeys) }),
	"hash":    one(func(g *Generator) string { return g.mostly(hashKeys) }),
	"list":    one((*Generator).list),
	"lists":   counted((*Generator).list),
	"key":     one((*Generator).key),
	"lexset":  one(func(g *Generator) string { return pick(g, lexsetKeys...) }),
	"zsets":   counted((*Generator).zset),
	"sets":    counted((*Generator).set),
	"sources": counted((*Generator).source),
	"weights": weights,

	"member":     one((*Generator).member),
	"fields":     counted((*Generator).member),
	"value":      one((*Generator).value),
	"integer":    one((*Generator).integer),
	"float":      one((*Generator).float),
	"digest":     one(func(g *Generator) string { return pick(g, digestOfV, strings.ToUpper(digestOfV), "0123456789abcdef") }),
	"score":      one((*Generator).score),
	"min-max":    bounds((*Generator).scoreBounds, false),
	"max-min":    bounds((*Generator).scoreBounds, true),
	"first-last": bounds((*Generator).lexBounds, false),
	"last-first": bounds((*Generator).lexBounds, true),

	"rank":         integer(func(g *Generator) int { return pick(g, g.size(), -1-g.size()) }),
	"count":        integer((*Generator).size),
	"signed-count": integer(func(g *Generator) int { return pick(g, 1, -1) * g.size() }),
	"offset":       integer(func(g *Generator) int { return pick(g, 0, g.size(), g.size()) }),
	"limit":        integer(func(g *Generator) int { return pick(g, -1, g.size(), g.size()) }),
	"page":         integer(func(g *Generator) int { return 1 + g.profile.Members/50 + g.size() }),
	"db":           integer(func(g *Generator) int { return pick(g, 0, 0, 0, 1) }),

	"board":     one(func(g *Generator) string { return pick(g, "points", "points", "laps") }),
	"period":    one((*Generator).period),
	"share":     one(func(g *Generator) string { return g.period() + pick(g, "", "/guild:"+g.group(), "/league:1-1") }),
	"dimension": one(func(g *Generator) string { return pick(g, "guild", "guild", "country") }),
	"group":     one((*Generator).group),

	"lifetime":     integer(func(g *Generator) int { return g.rand.IntN(400_000) }),
	"unix-seconds": deadline(1),
	"unix-millis":  deadline(1000),
	"pattern":      one(func(g *Generator) string { return pick(g, "*", "*1", "?1*", "[mz]*", "[^m]*[0-4]", `\m*2?`) }),
}

func one(draw func(*Generator) string) production {
	return func(g *Generator, c Command) Command { return append(c, draw(g)) }
}

func integer(draw func(*Generator) int) production {
	return one(func(g *Generator) string { return strconv.Itoa(draw(g)) })
}

// counted produces a number of keys and then those keys.
func counted(draw func(*Generator) string) production {
	return func(g *Generator, c Command) Command {
		g.numKeys = 1 + g.rand.IntN(4)
		c = append(c, strconv.Itoa(g.numKeys))
		for range g.numKeys {
			c = append(c, draw(g))
		}
		return c
	}
}

func weights(g *Generator, c Command) Command {
	for range g.numKeys {
		c = append(c, pick(g, "1", "1", "2", "-1", "0", "0.5", g.score()))
	}
	return c
}

// bounds produces the ends of a range, now and then the wrong way round.
func bounds(draw func(*Generator) (low, high string), reversed bool) production {
	return func(g *Generator, c Command) Command {
		low, high := draw(g)
		if reversed != g.oneIn(12) {
			return append(c, high, low)
		}
		return append(c, low, high)
	}
}

func deadline(unitsPerSecond int64) production {
	const year2100 = 4102444800
	return one(func(g *Generator) string {
		if g.oneIn(10) {
			return "1"
		}
		return strconv.FormatInt(year2100*unitsPerSecond+g.rand.Int64N(4*unitsPerSecond), 10)
	})
}

func (g *Generator) zset() string { return g.mostly(zsetKeys) }
func (g *Generator) list() string { return g.mostly(listKeys) }
func (g *Generator) set() string  { return g.mostly(setKeys) }

func (g *Generator) mostly(keys []string) string {
	if g.oneIn(40) {
		return g.key()
	}
	return pick(g, keys...)
}

func (g *Generator) key() string {
	if g.oneIn(3) {
		return pick(g, slices.Concat(stringKeys, hashKeys, listKeys)...)
	}
	return g.source()
}

// source is a key that a merge can take.
func (g *Generator) source() string {
	if g.oneIn(20) {
		return "" // A key that is never filled, and so is often missing.
	}
	return pick(g, slices.Concat(zsetKeys, setKeys)...)
}

func (g *Generator) member() string { return member(g.rand.IntN(g.profile.Members)) }

func (g *Generator) group() string { return pick(g, "wolves", "owls", "") }

// period is one of those that [Boards] declares.
func (g *Generator) period() string {
	return pick(g, "points@", "points@", "laps@") + pick(g, "day", "day-1", "day-2", "all", "pair", "pair-1")
}

// digestOfV is what DIGEST gives for the string "v".
const digestOfV = "f7042be43fb80714"

// value is the contents of a string or a field. A few span several pages.
func (g *Generator) value() string {
	switch {
	case g.oneIn(3):
		return g.integer()
	case g.oneIn(max(50, g.profile.Members)):
		return strings.Repeat(g.member(), 7000)
	}
	return pick(g, "v", g.float(), g.member(), g.member()+g.member()+g.member())
}

func (g *Generator) integer() string {
	if g.oneIn(12) {
		return pick(g, "9223372036854775807", "9223372036854775800", "-9223372036854775808")
	}
	return strconv.Itoa(g.rand.IntN(20) - 8)
}

func (g *Generator) float() string {
	if g.oneIn(12) {
		return pick(g, "1e4932", "-1e4932", "1e-4940", "0x1.8p3", ".5", "5.", "1E3", "-Infinity")
	}
	return formatScore(fractionalScore(g.rand))
}

// size is a number of members: mostly a few, sometimes up to more than all.
func (g *Generator) size() int {
	return g.rand.IntN(pick(g, 4, 4, g.profile.Members))
}

func (g *Generator) score() string {
	if g.oneIn(40) {
		return pick(g, "inf", "-inf", "+inf", "0", "-0")
	}
	return formatScore(g.profile.Score(g.rand))
}

func formatScore(score float64) string { return strconv.FormatFloat(score, 'g', -1, 64) }

func (g *Generator) scoreBounds() (low, high string) {
	a, b := g.profile.Score(g.rand), g.profile.Score(g.rand)
	bound := func(score float64, infinity string) string {
		s := formatScore(score)
		return pick(g, s, s, s, "("+s, "("+s, infinity, infinity, "("+infinity)
	}
	return bound(min(a, b), "-inf"), bound(max(a, b), "+inf")
}

func (g *Generator) lexBounds() (low, high string) {
	a, b := g.member(), g.member()
	bound := func(member, infinity string) string {
		return pick(g, "["+member, "("+member, "["+member[:len(member)/2], infinity)
	}
	return bound(min(a, b), "-"), bound(max(a, b), "+")
}
