package board

import (
	"math"

	"github.com/rankd/rankd/internal/base/codec"
)

// A correction is no event, so it has no time or tiebreak of its own. This file
// chooses the precedences that decide its ties.

// newPrecedence returns the precedence of a member that a correction adds to a bucket.
func (b *Board) newPrecedence(s slot) uint64 {
	switch {
	case b.def.Ties == ByTiebreak:
		return noTiebreak
	case s.bounds.holds(b.clock):
		return b.nextStamp()
	}
	return stampAt(min(max(b.clock, s.bounds.start), s.bounds.end-1))
}

// withRoomBehind takes what newPrecedence returned, and leaves room behind it for more.
func (b *Board) withRoomBehind(precedence uint64) uint64 {
	if b.def.Ties == ByTiebreak {
		return codec.OrderedBits(math.Inf(1)) + 1 // still behind every real one
	}
	return precedence
}

// behindEquals returns a precedence that ranks a new member behind those of a bucket
// that have its score, except for any that have no tiebreak.
func (b *Board) behindEquals(s slot, score float64) uint64 {
	precedence, set := b.withRoomBehind(b.newPrecedence(s)), &b.bucketIn(s).set
	var last int
	if view := b.ranked().View(set, nil); b.def.Ascending {
		last = view.CountBelowEntry(score, noTiebreak, nil) - 1
	} else {
		last = view.CountBelowEntry(score, b.def.tie(noTiebreak)+1, nil)
	}
	if 0 <= last && last < set.Len() {
		if e := set.At(last); e.Score == score {
			return max(precedence, b.def.tie(e.Tie)+1)
		}
	}
	return precedence
}
