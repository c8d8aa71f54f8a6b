package command

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
)

// A sample is a listing of random members of a set, a sorted set or a hash.
type sample struct {
	count  int64
	chosen []int // their numbers; if nil, each is drawn afresh and may repeat
	shape  shape
}

func (s sample) writePage(w *protocol.Writer, value keyspace.Value, next int64) int64 {
	var p page
	for size, room := value.Len(), true; room && next < s.count; next++ {
		i := rand.IntN(size)
		if s.chosen != nil {
			i = s.chosen[next]
		}
		switch value := value.(type) {
		case *state.SortedSet:
			member, score := value.At(i)
			s.shape.write(w, member, score)
			room = p.add(member)
		case *state.Set:
			member := value.At(i)
			w.Bulk(member)
			room = p.add(member)
		case *state.Hash:
			field, text := value.At(i)
			room = s.shape.writeEntry(w, &p, field, text)
		}
	}
	return next
}

// choose returns count distinct numbers below n, in random order.
func choose(count, n int) []int {
	const few = 32
	if count > few && count > n/8 || count > n/2 {
		return rand.Perm(n)[:count]
	}
	chosen := make([]int, 0, count)
	var seen map[int]bool
	if count > few {
		seen = make(map[int]bool, count)
	}
	for len(chosen) < count {
		switch i := rand.IntN(n); {
		case seen == nil && !slices.Contains(chosen, i):
			chosen = append(chosen, i)
		case seen != nil && !seen[i]:
			chosen, seen[i] = append(chosen, i), true
		}
	}
	return chosen
}

const intSize = 8

// chooseSize is the most memory that choose takes.
func chooseSize(count, n int) int { return intSize * min(8*count, n) }

// answerOneAtRandom answers a lone member, or null.
func answerOneAtRandom(c *Call, from collection) error {
	if from.Len() == 0 {
		return c.Null()
	}
	sample{count: 1}.writePage(c.Reply, from, 0)
	return nil
}

// answerSample answers count distinct members, or -count that may repeat.
func answerSample(c *Call, from collection, count int64, shape shape) error {
	s := sample{count: -count, shape: shape}
	if size := int64(from.Len()); count >= 0 || size == 0 {
		s.count = min(max(count, 0), size)
		if err := c.needMemory(chooseSize(int(s.count), from.Len())); err != nil {
			return err
		}
		c.ExpectWork(int(s.count))
		s.chosen = choose(int(s.count), from.Len())
	}
	shape.begin(c.Reply, int(s.count))
	writeListing(c.Reply, from, s.count, s)
	c.Reply.Weigh(cap(s.chosen) * intSize)
	return nil
}

func parseSampleSize(arg []byte) (int64, error) { return ParseBetween(arg, -math.MaxInt, math.MaxInt) }

// parseSample parses what follows the key: a count, and a word that asks for pairs.
func parseSample(args [][]byte, word string) (count int64, pairs bool, err error) {
	if len(args) > 0 {
		if count, err = parseSampleSize(args[0]); err != nil {
			return 0, false, err
		}
	}
	pairs = len(args) == 2 && Is(args[1], word)
	switch {
	case len(args) > 1 && !pairs:
		err = ErrSyntax
	case pairs && max(count, -count) > math.MaxInt/2:
		err = Error("ERR value is out of range")
	}
	return count, pairs, err
}

func hrandfield(c *Call, args [][]byte) error {
	count, withValues, err := parseSample(args[2:], "withvalues")
	if err != nil {
		return err
	}
	h, err := readHash(c, args[1])
	switch {
	case err != nil:
		return err
	case len(args) == 2:
		return answerOneAtRandom(c, h)
	case count >= int64(h.Len()):
		return entryListing{shape: scored(c.Reply, withValues)}.answer(c, h, nil)
	}
	return answerSample(c, h, count, scored(c.Reply, withValues))
}

func zrandmember(c *Call, args [][]byte) error {
	count, withScores, err := parseSample(args[2:], "withscores")
	if err != nil {
		return err
	}
	z, err := readSorted(c, args[1])
	switch {
	case err != nil:
		return err
	case len(args) == 2:
		return answerOneAtRandom(c, z)
	case count >= int64(z.Len()): // from the highest, as Redis lists them
		writeSpan(c.Reply, z, span{to: z.Len(), descending: true}, scored(c.Reply, withScores))
		return nil
	}
	return answerSample(c, z, count, scored(c.Reply, withScores))
}

func srandmember(c *Call, args [][]byte) (err error) {
	var count int64
	switch {
	case len(args) > 3:
		return ErrSyntax
	case len(args) == 3:
		if count, err = parseSampleSize(args[2]); err != nil {
			return err
		}
	}
	s, err := readSet(c, args[1])
	switch {
	case err != nil:
		return err
	case len(args) == 2:
		return answerOneAtRandom(c, s)
	}
	return answerSample(c, s, count, bare)
}

func spop(c *Call, args [][]byte) (err error) {
	key, count := args[1], 1
	switch {
	case len(args) > 3:
		return ErrSyntax
	case len(args) == 3:
		if count, err = ParseAtLeast(args[2], 0, errNegative); err != nil {
			return err
		}
	}
	s, err := editSet(c, key)
	if err != nil {
		return err
	}
	count = min(count, s.Len())
	c.ExpectWork(count)
	// The members are copied, as they are needed after their removal.
	members := make([][]byte, count)
	for n, i := range choose(count, s.Len()) {
		members[n] = bytes.Clone(s.At(i))
	}
	if err := c.reserveMore(state.RecordSize(members...)); err != nil {
		return err
	}

	switch {
	case len(args) == 3:
		c.Reply.Set(count)
	case count == 0:
		return c.Null()
	}
	c.Reply.Bulks(members)
	c.Tx.RemoveMembers(key, s, members)
	return nil
}
