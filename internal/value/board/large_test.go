package board

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/value/zset"
)

// These tests are of what only large boards do: trees, frozen periods, and work in steps.

const manyMembers = 2500

// A crowd is a pair whose leader does long work in steps, with writes between them.
type crowd struct {
	*pair
	cache Cache
	tasks int
}

func TestWorkInStepsEqualsWorkAtOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("is large")
	}
	tasks, frozen, rounds := 0, 0, 4**runs
	for i, definition := range []string{
		"PERIOD day KEEP 6 ROLLING 4d",
		"PERIOD day KEEP 4 PERIOD all ROLLING 3d MODE best ORDER asc GROUP a",
		"PERIOD day KEEP 5 ROLLING 5d TRENDING 1h TIES member",
		"PERIOD day KEEP 4 ROLLING 3d MODE best GROUP a GROUP b LEAGUE day DIVISIONS 3 PROMOTE 5 DEMOTE 5",
	} {
		c := &crowd{pair: newPair(t, definition, newWorkload(i)), cache: Cache{Limit: func() int { return 200_000 }}}
		for range rounds {
			c.round()
			for _, k := range c.leader.buckets {
				if k.set.IsFrozen() {
					frozen++
				}
			}
		}
		tasks += c.tasks
	}
	if tasks < rounds || frozen < rounds/3 {
		t.Errorf("only %d tasks and %d frozen periods were met", tasks, frozen)
	}
}

func (c *crowd) round() {
	switch n := c.IntN(10); {
	case n < 3:
		c.writeSome(1500)
	case n < 5:
		c.wall += pick[int64](c.workload, 2*quiet, dayLength, 2*dayLength)
		c.record(c.wall, nil)
	case n < 6:
		words := pick(c.workload, "PERIOD week", "DROP week", "PERIOD month", "DROP month", "ROLLING 2d", "DROP 2d")
		if def, err := c.leader.Definition().Altered(strings.Fields(words)); err == nil {
			c.inSteps(func(b *Board) *Task { return b.PrepareAlter(def, &c.cache) })
			c.run(func(b *Board) { _ = b.Alter(def) })
		}
	case n < 8:
		c.replace()
	default:
		maintainFully(c.leader, c.wall)
	}
	for _, name := range []string{"day-3..day", "day-4..day-1", c.leader.def.Views[len(c.leader.def.Views)-1].name} {
		name += pick(c.workload, []string{"", "/a:1", "/b"}[:1+len(c.leader.def.Dimensions)]...)
		c.inSteps(func(b *Board) *Task { return b.Prepare(c.mustSelect(b, name), &c.cache) })
		fresh := reloaded(c.t, c.leader)
		requireSame(c.t, name, listing(c.leader, c.mustSelect(c.leader, name)), listing(fresh, c.mustSelect(fresh, name)))
	}
	if c.IntN(8) == 0 {
		c.compare()
	}
}

func (c *crowd) mustSelect(b *Board, name string) *Selection {
	s, err := b.Select([]byte(name))
	if err != nil {
		c.t.Fatal(err)
	}
	return &s
}

func listing(b *Board, s *Selection) (lines []string) {
	for member, score := range b.Read(s).All() {
		lines = append(lines, fmt.Sprintln(string(member), score))
	}
	return lines
}

func (c *crowd) anyMember() []byte { return fmt.Append(nil, "m", c.IntN(manyMembers)) }

func (c *crowd) writeSome(n int) {
	for range n {
		member, at := c.anyMember(), pick(c.workload, 0, c.wall-c.Int64N(4*dayLength))
		groups := []Place{{"a", c.group()}, {"b", fmt.Append(nil, c.IntN(500))}}
		switch n := c.IntN(100); {
		case n < 1:
			on := c.IntN(2) == 0
			c.run(func(b *Board) { b.Conceal(member, on) })
		case n < 85:
			c.run(add(Event{Member: member, Value: pick(c.workload, 1, 1, 2, 3, 5, 5, 700, 0.1), At: at, Meta: c.meta(), Detail: c.meta(), In: groups}))
		case n < 92:
			c.run(vote(Vote{Member: member, Voter: c.voter(), Choice: Toggle, At: at, In: groups}))
		case n < 95:
			c.run(func(b *Board) { b.Erase(member) })
		default:
			c.run(func(b *Board) { _, _ = b.Remove(c.mustSelect(b, "day-1"), [][]byte{member}) })
		}
	}
}

// inSteps prepares something, and has everything else happen meanwhile.
func (c *crowd) inSteps(prepare func(*Board) *Task) {
	for {
		var task *Task
		c.run(func(b *Board) { task = prepare(b) })
		if task == nil {
			return
		}
		c.tasks++
		c.writeSome(c.IntN(40))
		c.leader.Maintain(c.wall)
		if c.IntN(20) == 0 {
			c.cache.Clear()
		}
		if task.Run != nil {
			task.Run()
		}
		c.writeSome(c.IntN(3))
	}
}

func (c *crowd) replace() {
	sets := []*zset.Set{new(zset.Set), new(zset.Set)}[:1+c.IntN(2)]
	for _, s := range sets {
		for range manyMembers {
			s.Add(c.anyMember(), float64(c.IntN(50)))
		}
	}
	name, attempts := pick(c.workload, "day", "day-1", "day-4"), 0
	var r *Replacement
	c.inSteps(func(b *Board) *Task {
		if s := c.mustSelect(b, name); r == nil || !b.MayContinue(r, s) {
			r, _ = b.NewReplacement(s, sets...)
			attempts++
		}
		if attempts > 2 {
			return nil
		}
		return b.PrepareReplace(r)
	})
	if n, err := c.leader.Replace(r); n != sets[0].Len() || err != nil {
		c.t.Fatalf("%d of %d members were set: %v", n, sets[0].Len(), err)
	}
	if err := c.replica.Replay(c.time, journalOf(c.leader), sets...); err != nil {
		c.t.Fatal(err)
	}
	c.compare()
}

func TestMergesOfRangesStayFewAndSmall(t *testing.T) {
	const groups = 3 * maxMerges
	b, cache := newBoard(t, "PERIOD day MODE best GROUP a"), &Cache{Limit: func() int { return 1 << 30 }}
	for i := range 2 * groups * fewToMerge {
		in := []Place{{"a", fmt.Append(nil, i/2%groups)}}
		mustAdd(t, b, Event{Member: fmt.Append(nil, i), At: noon - int64(i%2)*dayLength, In: in, Detail: fmt.Append(nil, "replay ", i)})
	}
	for group := range groups {
		s, _ := b.Select(fmt.Append(nil, "day-1..day/a:", group))
		for task := b.Prepare(&s, cache); task != nil; task = b.Prepare(&s, cache) {
			task.Run()
		}
		r := b.Read(&s)
		if got, want := r.Detail(fmt.Append(nil, 2*group)), fmt.Sprint("replay ", 2*group); string(got) != want || r.Len() != 2*fewToMerge {
			t.Errorf("group %d has %d members, and the detail %q", group, r.Len(), got)
		}
	}
	for f := range b.folds {
		if f.hasDetails() {
			t.Error("a merge has copied details")
		}
	}
	if len(cache.merges) > maxMerges/2 {
		t.Errorf("%d merges were made", len(cache.merges))
	}
}

func TestLargeGroupsAreFrozenWithTheirPeriod(t *testing.T) {
	b := newBoard(t, "PERIOD day GROUP a")
	for i := range 4 * zset.Few {
		mustAdd(t, b, Event{Member: fmt.Append(nil, i), Value: 1, In: []Place{{"a", fmt.Append(nil, i%2)}}})
	}
	b.CatchUp(trustedTime(noon + dayLength))
	maintainFully(b, b.clock)
	frozen := 0
	for _, set := range b.tracks[0][0].sets {
		if set.IsFrozen() {
			frozen++
		}
	}
	if frozen != 3 {
		t.Errorf("%d of the period's 3 rankings are frozen", frozen)
	}
}

func TestOneFractionSlowsOnlyItsMember(t *testing.T) {
	b := newBoard(t, "ROLLING 168h")
	mustAdd(t, b, Event{Member: []byte("whole"), Value: 1})
	mustAdd(t, b, Event{Member: []byte("fraction"), Value: 0.1})
	for _, b := range []*Board{b, reloaded(t, b)} {
		whole, _ := b.names.Find([]byte("whole"))
		fraction, _ := b.names.Find([]byte("fraction"))
		if !b.addsInAnyOrder(whole) || b.addsInAnyOrder(fraction) {
			t.Error("the wrong members are folded anew")
		}
	}
}

func TestBytesOfEachThing(t *testing.T) {
	if testing.Short() {
		t.Skip("large boards")
	}
	const n = 20_000
	name := func(i int) []byte { return fmt.Appendf(nil, "user:%012d", i) }
	if size := paged.SizeOf(New()); size > 256 {
		t.Errorf("a Board takes %d bytes", size)
	}
	for _, c := range []struct {
		thing string
		most  int
		build func(b *Board) any
	}{
		{"a default board of ten", 1300, func(*Board) any {
			boards := make([]*Board, n)
			for i := range boards {
				boards[i] = newBoard(t, "")
				for j := range 10 {
					mustAdd(t, boards[i], Event{Member: name(j), Value: float64(j * 100), At: noon - int64(j)})
				}
				journalOf(boards[i])
			}
			return boards
		}},
		{"an ID", 23, func(b *Board) any {
			for i := range n {
				mustAdd(t, b, Event{Member: name(0), Value: 1, ID: fmt.Appendf(nil, "%036d", i)})
			}
			return nil
		}},
		{"a member of a closed period", 18, func(b *Board) any {
			for i := range n {
				mustAdd(t, b, Event{Member: name(i), Value: float64(i), At: noon - dayLength - int64(i)*1000})
			}
			maintainFully(b, noon+quiet)
			return nil
		}},
	} {
		b := newBoard(t, "PERIOD day")
		for i := range n {
			mustAdd(t, b, Event{Member: name(i), Value: 1})
		}
		journalOf(b)
		before := liveHeap()
		built := c.build(b)
		journalOf(b)
		size := int(math.Round(float64(liveHeap()-before) / n))
		t.Logf("%s takes %d bytes", c.thing, size)
		if size > c.most {
			t.Errorf("%s takes %d bytes, and should take at most %d", c.thing, size, c.most)
		}
		runtime.KeepAlive([]any{b, built})
	}
}
