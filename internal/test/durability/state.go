package durability

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/test/resptest"
)

// A State is all the keys of a server, by database and then by name.
type State []Key

// A Key is a key and all that it holds.
type Key struct {
	DB       int
	Name     string
	Type     string
	Deadline int64    // in Unix milliseconds, or -1
	Contents []string // a line for each member, in an order that the data alone decides
}

// readers give the Contents of each type of value.
var readers = map[string]func(c *resptest.Client, key string) []string{
	"zset": func(c *resptest.Client, key string) []string {
		if info := c.Do("RANK.INFO", key); info.IsAggregate() {
			return readBoard(c, key, info)
		}
		return lines(c.Do("ZRANGE", key, "0", "-1", "WITHSCORES").Strings(), 2)
	},
	"string": func(c *resptest.Client, key string) []string {
		return lines([]string{c.Do("GET", key).Text}, 1)
	},
	"hash": func(c *resptest.Client, key string) []string {
		return slices.Sorted(slices.Values(lines(c.Do("HGETALL", key).Strings(), 2)))
	},
	"list": func(c *resptest.Client, key string) []string {
		return lines(c.Do("LRANGE", key, "0", "-1").Strings(), 1)
	},
	"set": func(c *resptest.Client, key string) []string {
		return lines(sorted(c.Do("SMEMBERS", key)), 1)
	},
}

// readBoard lists a board's definition and its views, and each member's metadata
// and voters. It leaves out how many names are stored, which depends on timing.
func readBoard(c *resptest.Client, key string, info resptest.Reply) []string {
	const definition, banned, ids, views = 1, 5, 7, 9
	contents := []string{fmt.Sprint(info.Elems[definition].Strings(), " banned ", info.Elems[banned], " ids ", info.Elems[ids])}
	members := map[string]bool{}
	for _, view := range info.Elems[views].Elems {
		entries := c.Do("ZRANGE", key+"@"+view.Elems[1].Text, "0", "-1", "WITHSCORES").Strings()
		fields := view.Strings()
		if last := len(fields) - 2; fields[last+1] == "0" { // not sealed, which the samples of format 3 do not say
			fields = fields[:last]
		}
		contents = append(contents, resptest.Command(slices.Concat(fields, entries)).String())
		for entry := range slices.Chunk(entries, 2) {
			members[entry[0]] = true
		}
	}
	for _, member := range slices.Sorted(maps.Keys(members)) {
		voters := c.Do("ZRANGE", key+"@voters:"+member, "0", "-1", "WITHSCORES").Strings()
		contents = append(contents, fmt.Sprint(member, " meta ", c.Do("RANK.META", key, member), " voters ", voters))
	}
	return append(contents, readCompetition(c, key, info, slices.Sorted(maps.Keys(members)))...)
}

func sorted(reply resptest.Reply) []string { return slices.Sorted(slices.Values(reply.Strings())) }

func lines(words []string, perLine int) (lines []string) {
	for line := range slices.Chunk(words, perLine) {
		lines = append(lines, resptest.Command(line).String())
	}
	return lines
}

// Dump reads the state of a server, which nobody may be changing.
func Dump(t testing.TB, addr string) (state State) {
	t.Helper()
	c := resptest.Open(t, addr, resptest.RESP2)
	defer c.Conn.Close()
	var listings []resptest.Command
	for db := range keyspace.Databases {
		listings = append(listings, resptest.Lines(fmt.Sprint("SELECT ", db), "KEYS *")...)
	}
	names := c.Pipeline(listings...)
	for db := range keyspace.Databases {
		for _, name := range sorted(names[2*db+1]) {
			about := c.Pipeline(listings[2*db], resptest.Command{"TYPE", name}, resptest.Command{"PEXPIRETIME", name})
			deadline, err := strconv.ParseInt(about[2].Text, 10, 64)
			read := readers[about[1].Text]
			if err != nil || read == nil {
				t.Fatalf("cannot dump key %q of database %d: %v", name, db, about)
			}
			state = append(state, Key{db, name, about[1].Text, deadline, read(c, name)})
		}
	}
	return state
}

// At returns the state without the keys that have expired by then.
func (s State) At(now time.Time) State {
	return slices.DeleteFunc(slices.Clone(s), func(k Key) bool { return 0 <= k.Deadline && k.Deadline < now.UnixMilli() })
}

// String prints a line for each key, and an indented one for each member.
func (s State) String() string {
	var b strings.Builder
	for _, k := range s {
		fmt.Fprintf(&b, "db %d %s %v", k.DB, k.Type, resptest.Command{k.Name})
		if k.Deadline >= 0 {
			fmt.Fprintf(&b, " until %d", k.Deadline)
		}
		fmt.Fprintf(&b, "\n\t%s\n", strings.Join(k.Contents, "\n\t"))
	}
	return b.String()
}

// Expect ends the test unless the server is in this state.
func (s State) Expect(t testing.TB, addr string) {
	t.Helper()
	if want, got := s.String(), Dump(t, addr).String(); got != want {
		t.Fatalf("the data differs (-want +got):\n%.4000s", cmp.Diff(want, got))
	}
}
