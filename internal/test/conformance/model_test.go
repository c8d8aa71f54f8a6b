package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rankd/rankd/internal/test/resptest"
)

// A model is the plainest server that could answer the linearizability test:
// keys of members with whole scores. A plain set's members score 1. It knows no
// types, since that test never mixes them.
type model map[string]map[string]int

func (m model) clone() model {
	c := make(model, len(m))
	for key, members := range m {
		c[key] = maps.Clone(members)
	}
	return c
}

func (m model) equal(other model) bool { return maps.EqualFunc(m, other, maps.Equal) }

// apply runs a command, and returns its RESP2 reply as [resptest.Reply.Strings] would.
func (m model) apply(c resptest.Command) []string {
	switch c.Name() {
	case "ZINCRBY":
		by, _ := strconv.Atoi(c[2])
		m.put(c[1], c[3], m[c[1]][c[3]]+by)
		return number(m[c[1]][c[3]])
	case "SADD":
		return number(m.put(c[1], c[2], 1))
	case "ZREM", "SREM":
		return number(m.remove(c[1], c[2]))
	case "ZCARD", "SCARD":
		return number(len(m[c[1]]))
	case "ZRANGE":
		return m.ranking(c[1])
	case "ZPOPMIN":
		lowest := m.ranking(c[1])
		if lowest == nil {
			return nil
		}
		m.remove(c[1], lowest[0])
		return lowest[:2]
	case "ZUNIONSTORE":
		union := m.union(c[3:])
		m.store(c[1], union)
		return number(len(union))
	case "SMOVE":
		moved := m.remove(c[1], c[3])
		if moved == 1 {
			m.put(c[2], c[3], 1)
		}
		return number(moved)
	case "RENAME":
		members := m[c[1]]
		if members == nil {
			return []string{"ERR no such key"}
		}
		delete(m, c[1])
		m.store(c[2], members)
		return []string{"OK"}
	case "DEL":
		before := len(m)
		maps.DeleteFunc(m, func(key string, _ map[string]int) bool { return slices.Contains(c[1:], key) })
		return number(before - len(m))
	case "DBSIZE":
		return number(len(m))
	case "FLUSHDB":
		clear(m)
		return []string{"OK"}
	}
	panic(fmt.Sprintf("the model has no %s", c.Name()))
}

// put sets a score, and returns how many members that added.
func (m model) put(key, member string, score int) int {
	if m[key] == nil {
		m[key] = map[string]int{}
	}
	before := len(m[key])
	m[key][member] = score
	return len(m[key]) - before
}

// remove returns how many members it removed.
func (m model) remove(key, member string) int {
	before := len(m[key])
	delete(m[key], member)
	m.store(key, m[key])
	return before - len(m[key])
}

func (m model) store(key string, members map[string]int) {
	m[key] = members
	if len(members) == 0 {
		delete(m, key)
	}
}

// union takes each member's highest score, which unlike a sum cannot outgrow
// the integers that a double holds.
func (m model) union(keys []string) map[string]int {
	union := map[string]int{}
	for _, key := range keys[:slices.Index(keys, "AGGREGATE")] {
		for member, score := range m[key] {
			union[member] = max(union[member], score)
		}
	}
	return union
}

// ranking returns alternating members and scores, lowest first.
func (m model) ranking(key string) (pairs []string) {
	scores := m[key]
	for _, member := range slices.SortedFunc(maps.Keys(scores), func(a, b string) int {
		return cmp.Or(cmp.Compare(scores[a], scores[b]), strings.Compare(a, b))
	}) {
		pairs = append(pairs, member, strconv.Itoa(scores[member]))
	}
	return pairs
}

func number(n int) []string { return []string{strconv.Itoa(n)} }
