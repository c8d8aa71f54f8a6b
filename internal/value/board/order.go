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
func (b *Board) behindEquals(s slot, p Place, score float64) uint64 {
	precedence := b.withRoomBehind(b.newPrecedence(s))
	for _, sheet := range b.bucketIn(s).sheets() {
		set := sheet.setAt(p)
		var last int
		if view := b.ranked().View(set, nil); b.def.Ascending {
			last = view.CountBelowEntry(score, noTiebreak, nil) - 1
		} else {
			last = view.CountBelowEntry(score, b.def.tie(noTiebreak)+1, nil)
		}
		if 0 <= last && last < set.Len() && set.At(last).Score == score {
			precedence = max(precedence, b.def.tie(set.At(last).Tie)+1)
		}
	}
	return precedence
}
