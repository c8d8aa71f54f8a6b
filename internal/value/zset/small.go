package zset

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/rankd/rankd/internal/base/packed"
)

// small is the compact form: each entry is a member, then its score, in order.
type small struct{ packed.List }

const scoreSize = 8

func (s small) at(offset int) (member []byte, score float64, next int) {
	entry, next := s.Entry(offset)
	split := len(entry) - scoreSize
	return entry[:split], math.Float64frombits(binary.LittleEndian.Uint64(entry[split:])), next
}

func (s small) find(member []byte) (rank, offset int, score float64, found bool) {
	rank, offset, found = s.Find(member, scoreSize)
	if found {
		_, score, _ = s.at(offset)
	}
	return rank, offset, score, found
}

// seek returns the rank and offset of the first entry not below the given one.
func (s small) seek(member []byte, score float64) (rank, offset int) {
	for offset = packed.First; offset < s.End(); rank++ {
		other, otherScore, next := s.at(offset)
		if otherScore > score || otherScore == score && bytes.Compare(other, member) >= 0 {
			break
		}
		offset = next
	}
	return rank, offset
}

func (s small) countBelowMember(member []byte) (rank int) {
	for offset := packed.First; offset < s.End(); rank++ {
		other, _, next := s.at(offset)
		if bytes.Compare(other, member) >= 0 {
			break
		}
		offset = next
	}
	return rank
}

func (s *small) insert(member []byte, score float64) {
	_, offset := s.seek(member, score)
	s.insertAt(offset, member, score)
}

func (s *small) insertAt(offset int, member []byte, score float64) {
	var encoded [scoreSize]byte
	binary.LittleEndian.PutUint64(encoded[:], math.Float64bits(score))
	s.Insert(offset, member, encoded[:])
}

// move gives the member at an offset a new score.
func (s *small) move(offset int, member []byte, score float64) {
	// The caller may have got member from this very list.
	member = append(make([]byte, 0, packed.MaxName), member...)
	s.Delete(offset, 1)
	s.insert(member, score)
}

func (s small) pages(from, to int, descending bool, p *page, yield func([][]byte, []float64) bool) {
	n := to - from
	for i, offset := 0, s.Skip(packed.First, from); i < n; i++ {
		at := mirror(i, n, descending)
		p.members[at], p.scores[at], offset = s.at(offset)
	}
	if n > 0 {
		yield(p.members[:n], p.scores[:n])
	}
}

// mirror returns index i of n, counted from the other end if reverse is set.
func mirror(i, n int, reverse bool) int {
	if reverse {
		return n - 1 - i
	}
	return i
}
