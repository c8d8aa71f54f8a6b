package durability

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rankd/rankd/internal/test/resptest"
)

// readCompetition lists a board's groups, sums, details and divisions, who is hidden, which voters
// are banned, and its offsets. It lists nothing for a board that has none of these.
// Groups are found through the given members and the sums.
func readCompetition(c *resptest.Client, key string, info resptest.Reply, members []string) (contents []string) {
	hidden := c.Do("RANK.HIDDEN", key).Strings()
	if voters := c.Do("RANK.BANNED", key, "VOTER").Strings(); len(hidden)+len(voters) > 0 {
		contents = append(contents, fmt.Sprintf("hidden %q banned voters %q", hidden, voters))
	}
	if offsets := c.Do("RANK.OFFSETS", key).Strings(); len(offsets) > 0 {
		contents = append(contents, fmt.Sprintf("offsets %q", offsets))
	}
	dimensions := field(info, "dimensions").Elems
	for _, dimension := range dimensions {
		contents = append(contents, fmt.Sprint("dimension ", dimension))
	}
	members = slices.Concat(members, hidden)
	if slices.Contains(field(info, "definition").Strings(), "LEAGUE") {
		contents = append(contents, fmt.Sprint("divisions ", askEach(c, "RANK.DIVISION", key, members)))
	}
	for _, about := range field(info, "views").Elems {
		view := key + "@" + field(about, "name").Text
		keys := []string{view}
		if len(dimensions) > 0 {
			keys = append(keys, groupKeys(c, view, dimensions, members)...)
		}
		for _, key := range keys {
			contents = append(contents, readEntries(c, key, key != view, hidden)...)
		}
	}
	return contents
}

// groupKeys returns the keys of a view's sums and groups, in order.
func groupKeys(c *resptest.Client, view string, dimensions []resptest.Reply, members []string) []string {
	keys := map[string]bool{}
	for _, dimension := range dimensions {
		sums := view + "/" + field(dimension, "name").Text
		for _, group := range c.Do("ZRANGE", sums, "0", "-1").Elems {
			keys[sums], keys[sums+":"+group.Text] = true, true
		}
	}
	for _, reply := range askEach(c, "RANK.GROUPS", view, members) {
		for pair := range slices.Chunk(reply.Elems, 2) {
			for _, group := range pair[1].Elems {
				keys[view+"/"+pair[0].Text+":"+group.Text] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// readEntries lists a view's details and hidden scores and, if asked, its other entries.
func readEntries(c *resptest.Client, view string, withScores bool, hidden []string) (contents []string) {
	if withScores {
		contents = append(contents, resptest.Command(append([]string{view}, c.Do("ZRANGE", view, "0", "-1", "WITHSCORES").Strings()...)).String())
	}
	for _, entry := range field(c.Do("RANK.TOP", view, "10000", "WITHDETAIL"), "entries").Elems {
		if detail := entry.Elems[3]; !detail.Nil {
			contents = append(contents, fmt.Sprintf("%q %v detail %v", view, entry.Elems[1], detail))
		}
	}
	for i, reply := range askEach(c, "RANK.GET", view, hidden, "HIDDEN", "WITHDETAIL") {
		if !reply.Nil {
			contents = append(contents, fmt.Sprintf("%q hides %q %v", view, hidden[i], reply))
		}
	}
	return contents
}

func askEach(c *resptest.Client, name, key string, members []string, options ...string) []resptest.Reply {
	var commands []resptest.Command
	for _, member := range members {
		commands = append(commands, append(resptest.Command{name, key, member}, options...))
	}
	return c.Pipeline(commands...)
}

// field returns a value from a map, or the zero Reply.
func field(pairs resptest.Reply, name string) resptest.Reply {
	for pair := range slices.Chunk(pairs.Elems, 2) {
		if pair[0].Text == name {
			return pair[1]
		}
	}
	return resptest.Reply{}
}
