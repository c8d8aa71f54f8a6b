package conformance

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/internal/test/seed"
)

// iterate follows a SCAN, SSCAN or ZSCAN from cursor 0 to its end, calling
// between after each page but the last. It returns all that the pages held and,
// if it could not finish, why.
func iterate(c *resptest.Client, command resptest.Command, between func()) (found []string, failure string) {
	const maxPages = 100_000
	command = slices.Clone(command)
	cursor := &command[slices.Index(command, "0")]
	for range maxPages {
		page := c.Do(command...)
		if len(page.Elems) != 2 {
			return found, page.String()
		}
		found = append(found, page.Elems[1].Strings()...)
		*cursor = page.Elems[0].Text
		if *cursor == "0" {
			return found, ""
		}
		between()
	}
	return found, "the iteration does not end"
}

// A collection is something that can be scanned. In its commands, NAME stands
// for an element and SCORE for a random number.
type collection struct {
	scan, add, remove string
	width             int // of an element in a page
}

var collections = []collection{
	{"SCAN 0 COUNT 20", "SADD NAME x", "DEL NAME", 1},
	{"SSCAN k 0 COUNT 20", "SADD k NAME", "SREM k NAME", 1},
	{"ZSCAN k 0 COUNT 20", "ZADD k SCORE NAME", "ZREM k NAME", 2},
}

// A full iteration returns every element that was there throughout, and none
// that was absent throughout, however the collection changes between pages.
func TestScanGuarantees(t *testing.T) {
	for _, churn := range []struct {
		name              string
		staying, passing  int // elements at the start
		arriving, leaving int // after each of the early pages
	}{
		{"still", 1000, 0, 0, 0},
		{"growing", 500, 0, 300, 0},
		{"growing from small", 40, 0, 300, 0},
		{"shrinking", 200, 6000, 0, 300},
		{"shrinking to small", 10, 2000, 0, 500},
		{"turning over", 500, 1000, 200, 200},
	} {
		for _, coll := range collections {
			command := resptest.Words(coll.scan)
			t.Run(churn.name+"/"+command.Name(), func(t *testing.T) {
				if testing.Short() && churn.arriving > 0 {
					t.Skip("thousands of writes")
				}
				srv := startRankd(t)
				w := churner{collection: coll, client: connect(t, srv), random: seed.Rand(t)}
				w.grow(churn.staying + churn.passing)
				staying := w.take(churn.staying)
				gone := w.shrink(churn.passing / 10)

				pages := 0
				found, failure := iterate(connect(t, srv), command, func() {
					pages++
					if pages <= 25 {
						w.grow(churn.arriving)
						w.shrink(churn.leaving)
						w.apply(coll.add, staying[:len(staying)/2]) // Moves the members of a sorted set.
					}
				})
				if failure != "" {
					t.Fatal(failure)
				}
				seen := map[string]bool{}
				for entry := range slices.Chunk(found, coll.width) {
					seen[entry[0]] = true
				}
				for _, name := range staying {
					if !seen[name] {
						t.Fatalf("missed %s, which was there throughout", name)
					}
				}
				for _, name := range gone {
					if seen[name] {
						t.Fatalf("returned %s, which was gone before the start", name)
					}
				}
			})
		}
	}
}

// A churner adds and removes the elements of a collection.
type churner struct {
	collection
	client    *resptest.Client
	random    *rand.Rand
	removable []string
	created   int
}

func (w *churner) grow(n int) {
	names := series(w.created+1, w.created+n, "e#")
	w.created += n
	w.removable = append(w.removable, names...)
	w.apply(w.add, names)
}

func (w *churner) shrink(n int) (removed []string) {
	removed = w.take(n)
	w.apply(w.remove, removed)
	return removed
}

// take picks up to n elements at random, which will not be picked again.
func (w *churner) take(n int) []string {
	w.random.Shuffle(len(w.removable), reflect.Swapper(w.removable))
	n = min(n, len(w.removable))
	taken := slices.Clone(w.removable[:n])
	w.removable = w.removable[n:]
	return taken
}

func (w *churner) apply(template string, names []string) {
	commands := make([]resptest.Command, len(names))
	for i, name := range names {
		line := strings.Replace(template, "SCORE", strconv.Itoa(w.random.IntN(1000)), 1)
		commands[i] = resptest.Words(strings.Replace(line, "NAME", name, 1))
	}
	w.client.Pipeline(commands...)
}
