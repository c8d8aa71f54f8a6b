package zset

import (
	"bytes"
	"math"

	"github.com/rankd/rankd/internal/base/packed"
)

// small is the compact form: the members in order, each with the bits of its score.
type small struct{ packed.List }

// makeSmall takes members that are in order. It fails where [packed.Make] does.
func makeSmall(members [][]byte, scores []float64) (_ small, ok bool) {
	var numbers [packed.MaxEntries]uint64
	for i, score := range scores[:len(members)] {
		numbers[i] = math.Float64bits(score)
	}
	list, ok := packed.Make(members, numbers[:])
	return small{list}, ok
}

func (s small) at(rank int) (member []byte, score float64) {
	member, number := s.At(rank)
	return member, math.Float64frombits(number)
}

func (s small) find(member []byte) (rank int, score float64, found bool) {
	rank, number, found := s.Find(member)
	return rank, math.Float64frombits(number), found
}

// seek returns how many entries are below the given one.
func (s small) seek(member []byte, score float64) int {
	return s.Search(func(other []byte, number uint64) bool {
		return precedes(other, math.Float64frombits(number), member, score)
	})
}

// precedes reports whether one member with its score sorts before another.
func precedes(member []byte, score float64, other []byte, otherScore float64) bool {
	return score < otherScore || score == otherScore && string(member) < string(other)
}

// countBelowMember stops at the first member that is not below, as Redis does where scores differ.
func (s small) countBelowMember(member []byte) (rank int) {
	for c := s.From(0); rank < s.Len(); rank++ {
		if other, _ := c.Next(); bytes.Compare(other, member) >= 0 {
			break
		}
	}
	return rank
}

func (s *small) insert(member []byte, score float64) {
	s.Insert(s.seek(member, score), member, math.Float64bits(score))
}

// move gives the member with a rank a new score.
func (s *small) move(rank int, member []byte, score float64) {
	to := s.seek(member, score)
	s.Move(rank, to-one(to > rank), math.Float64bits(score))
}

// read puts the ranks [from, to) on a page, and returns that part of it.
func (s small) read(from, to int, descending bool, p *page) ([][]byte, []float64) {
	c, n := s.From(from), to-from
	for i := range n {
		member, number := c.Next()
		at := mirror(i, n, descending)
		p.members[at], p.scores[at] = member, math.Float64frombits(number)
	}
	return p.members[:n], p.scores[:n]
}

// mirror returns index i of n, counted from the other end if reverse is set.
func mirror(i, n int, reverse bool) int {
	if reverse {
		return n - 1 - i
	}
	return i
}
