package board

import (
	"math"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/value/zset"
)

// A correction is no event, so it has no time or tiebreak of its own. This file
// chooses the precedences that decide its ties.

// newPrecedence returns the precedence of a member that a correction adds to a bucket.
func (b *Board) newPrecedence(k *bucket) uint64 {
	switch {
	case b.def.Ties == ByTiebreak:
		return noTiebreak
	case k.holds(b.clock):
		return b.nextStamp()
	}
	return stampAt(min(max(b.clock, k.start), k.end-1))
}

// firstInOrder is newPrecedence, but with room behind it for more.
func (b *Board) firstInOrder(k *bucket) uint64 {
	if b.def.Ties == ByTiebreak {
		return codec.OrderedBits(math.Inf(1)) + 1 // still behind every real one
	}
	return b.newPrecedence(k)
}

// behindEquals returns a precedence that ranks a new member behind those of a bucket
// that have its score, except for any that have no tiebreak.
func (b *Board) behindEquals(k *bucket, score float64) uint64 {
	precedence := b.firstInOrder(k)
	if k.set == nil {
		return precedence
	}
	var last int
	if b.def.Ascending {
		last = k.set.CountBelowEntry(score, noTiebreak, nil) - 1
	} else {
		last = k.set.CountBelowEntry(score, b.def.tie(noTiebreak)+1, nil)
	}
	if 0 <= last && last < k.len() {
		if e := k.set.EntryAt(last); e.Score == score {
			return max(precedence, b.def.tie(e.Tie)+1)
		}
	}
	return precedence
}

// placeInOrder gives the members of order their scores in source, so that equal ones
// rank in that order. A member keeps its tie time or tiebreak wherever that fits, so
// putting back what a bucket already holds changes nothing.
func (b *Board) placeInOrder(a address, source, order *zset.Set) {
	k := b.bucketAt(a)
	free := map[float64]uint64{} // for each score, the first precedence behind those placed
	for member := range order.All() {
		score, found := source.Score(member)
		if !found || b.ignores(member, nil) {
			continue
		}
		precedence := b.firstInOrder(k)
		if old, found := b.entryIn(k, member); found && b.def.tie(old.Tie) != noTiebreak {
			precedence = b.def.tie(old.Tie)
		}
		precedence = max(precedence, free[score])
		free[score] = precedence + 1
		b.correct(opPlace, member, a, score+0, precedence)
	}
}
