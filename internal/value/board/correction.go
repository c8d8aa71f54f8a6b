package board

import (
	"bytes"
	"fmt"
	"math"

	"github.com/rankd/rankd/internal/value/zset"
)

// Set corrects the scores of members in one bucket, and returns how many were not
// banned. Those that are new to it tie with each other, or with inOrder each ranks
// behind the members that have its score by then.
func (b *Board) Set(s *Selection, members [][]byte, scores []float64, inOrder bool) (n int, err error) {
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
	precedence := b.newPrecedence(k)
	for i, member := range members {
		if b.ignores(member, nil) {
			continue
		}
		if inOrder && b.def.Ties != ByMember {
			precedence = b.behindEquals(k, scores[i])
		}
		b.correct(opCorrect, member, a, scores[i], precedence)
		n++
	}
	return n, nil
}

// Replace makes one bucket hold the members of source and no others, and returns how
// many were not banned. Those with equal scores rank as they do in order, which may be
// nil; any that it lacks are treated as by [Board.Set]. The others are removed last, so
// that those who stay keep their metadata and voters.
func (b *Board) Replace(s *Selection, source, order *zset.Set) (n int, err error) {
	a, err := s.address()
	if err != nil {
		return 0, err
	}
	for member, score := range source.All() {
		if math.Abs(score) > MaxScore {
			return 0, fmt.Errorf("the score of %s is not between -2^53 and 2^53", quote(member))
		}
		if err := b.checkCorrection(member, a, score); err != nil {
			return 0, err
		}
	}
	if order == nil || b.def.Ties == ByMember {
		order = new(zset.Set)
	}
	b.placeInOrder(a, source, order)
	precedence := b.newPrecedence(b.bucketAt(a))
	for member, score := range source.All() {
		if b.ignores(member, nil) {
			continue
		}
		if _, isPlaced := order.Score(member); !isPlaced {
			b.correct(opCorrect, member, a, score+0, precedence) // not -0
		}
		n++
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
		if _, found := b.entryIn(b.bucketAt(a), member); found {
			b.remove(member, a)
			n++
		}
	}
	return n, nil
}

// Erase takes a member out of every view and of the hidden part, and reports whether it
// was in any view.
func (b *Board) Erase(member []byte) (found bool) {
	id, isNamed := b.names.Find(member)
	if !isNamed || !b.isKept(id) {
		return false
	}
	found = b.isPresent(id)
	b.erase(member)
	return found
}

// Ban erases a member and has its events ignored, or stops ignoring them. It
// reports whether that is a change.
func (b *Board) Ban(member []byte, on bool) (changed bool) {
	if b.banned.Has(member) == on {
		return false
	}
	b.ban(member, on)
	if on {
		b.Erase(member)
	}
	return true
}
