package board

import (
	"bytes"
	"fmt"
	"math"

	"github.com/rankd/rankd/zset"
)

// Set corrects the scores of members in one bucket, and returns how many were not
// banned.
func (b *Board) Set(s *Selection, members [][]byte, scores []float64) (n int, err error) {
	a, err := s.address()
	if err != nil {
		return 0, err
	}
	for i, member := range members {
		if err := b.checkCorrection(member, a, scores[i]); err != nil {
			return 0, err
		}
	}
	k := b.bucketAt(a)
	precedence := b.nextStamp()
	if b.def.Ties == ByTiebreak {
		precedence = noTiebreak
	} else if !k.holds(b.clock) {
		precedence = stampAt(min(max(b.clock, k.start), k.end-1))
	}
	for i, member := range members {
		if !b.ignores(member, nil) {
			b.correct(member, a, scores[i], precedence)
			n++
		}
	}
	return n, nil
}

// Replace makes one bucket hold the members of a set and no others, and returns how
// many were not banned. It is [Board.Set] and then [Board.Remove], in that order so
// that those who stay keep their metadata and voters.
func (b *Board) Replace(s *Selection, source *zset.Set) (n int, err error) {
	members, scores := make([][]byte, 0, source.Len()), make([]float64, 0, source.Len())
	for member, score := range source.All() {
		if math.Abs(score) > MaxScore {
			return 0, fmt.Errorf("the score of %s is not between -2^53 and 2^53", quote(member))
		}
		members, scores = append(members, bytes.Clone(member)), append(scores, score+0) // not -0
	}
	if n, err = b.Set(s, members, scores); err != nil {
		return 0, err
	}
	var others [][]byte
	for member := range b.Read(s).All() {
		if _, found := source.Score(member); !found {
			others = append(others, bytes.Clone(member))
		}
	}
	_, err = b.Remove(s, others)
	return n, err
}

// Remove takes members out of one bucket, and returns how many were in it.
func (b *Board) Remove(s *Selection, members [][]byte) (n int, err error) {
	a, err := s.address()
	if err != nil {
		return 0, err
	}
	for _, member := range members {
		if id, found := b.names.Find(member); found {
			if _, found := b.bucketAt(a).get(id); found {
				b.remove(member, a)
				n++
			}
		}
	}
	return n, nil
}

// Erase takes a member out of every view, and reports whether it was in any.
func (b *Board) Erase(member []byte) (found bool) {
	if found = b.has(member); found {
		b.erase(member)
	}
	return found
}

// Ban erases a member and has its events ignored, or stops ignoring them. It
// reports whether that is a change.
func (b *Board) Ban(member []byte, on bool) (changed bool) {
	if b.banned.Has(member) == on {
		return false
	}
	if b.ban(member, on); on {
		b.Erase(member)
	}
	return true
}
