package board

import (
	"math"
	"slices"

	"github.com/rankd/rankd/internal/codec"
)

// InOrder runs a correction of one bucket, which is [Board.Set] or [Board.Replace]. Of
// the members that it adds, those with equal scores then rank in the order of members,
// behind the ones that were there. It costs two more operations for each.
func (b *Board) InOrder(s *Selection, members [][]byte, correct func() (int, error)) (int, error) {
	a, err := s.address()
	if err != nil || len(members) == 0 || b.def.Ties == ByMember {
		return correct()
	}
	k := b.bucketAt(a)
	isIn := func(member []byte) bool {
		id, found := b.names.Find(member)
		if found {
			_, found = k.get(id)
		}
		return found
	}
	seen := make(map[string]bool, len(members))
	newcomers := slices.DeleteFunc(slices.Clone(members), func(member []byte) bool {
		repeated := seen[string(member)]
		seen[string(member)] = true
		return repeated || isIn(member)
	})
	// Where no clock tells one correction from the next, the bucket's size does.
	place := uint64(k.len())
	if k.holds(b.clock) && b.def.Ties != ByTiebreak {
		place = 0
	}

	n, err := correct()
	for _, member := range newcomers {
		if !isIn(member) {
			continue
		}
		id, _ := b.names.Find(member)
		e, _ := k.get(id)
		precedence := b.def.tie(e.Tie)
		if precedence == noTiebreak {
			precedence = codec.OrderedBits(math.Inf(1)) + 1 // still behind every real one
		}
		b.remove(member, a) // which loses nothing: a newcomer's extras rest on another view
		b.correct(member, a, e.Score, precedence+place)
		place++
	}
	return n, err
}
