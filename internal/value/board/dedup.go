package board

import (
	"encoding/binary"

	"github.com/rankd/rankd/internal/value/zset"
)

// A board remembers IDs and OFFs for DEDUP, each as a pair that is scored by its arrival.

// appendPair encodes a member together with an event's ID or a voter.
func appendPair(buffer, member, other []byte) []byte {
	return append(append(binary.AppendUvarint(buffer, uint64(len(member))), member...), other...)
}

// remembers reports whether ids or offs has a pair that is not yet forgotten.
func (b *Board) remembers(memory *zset.Set, member, other []byte) bool {
	arrival, found := memory.Score(appendPair(make([]byte, 0, 128), member, other))
	return found && int64(arrival) > b.horizons().forgottenBy
}

func (b *Board) memorize(memory *zset.Set, pair []byte) {
	memory.Add(pair, float64(b.clock))
	b.schedulePair(b.clock)
}

func (b *Board) rememberOff(member, voter []byte, at int64) {
	pair := appendPair(nil, member, voter)
	b.memorize(b.offs, pair)
	b.offTimes.Add(pair, float64(at))
}

func (b *Board) forgetOff(member, voter []byte) {
	if b.offs.Len() > 0 {
		pair := appendPair(nil, member, voter)
		b.offs.Remove(pair)
		b.offTimes.Remove(pair)
	}
}

// removeOffs removes the OFFs with some ranks.
func (b *Board) removeOffs(from, to int) {
	for pair := range b.offs.Ascend(from, to) {
		b.offTimes.Remove(pair)
	}
	b.offs.RemoveRange(from, to)
}

// discardPairs frees at once the pairs that a shorter DEDUP has made forgotten, and that
// would otherwise be hidden. wasForgottenBy is the horizon under the old DEDUP.
func (b *Board) discardPairs(wasForgottenBy int64) {
	after, through := max(wasForgottenBy, b.trustedHorizons().forgottenBy), b.horizons().forgottenBy
	if after < through {
		b.ids.RemoveRange(countThrough(b.ids, after), countThrough(b.ids, through))
		b.removeOffs(countThrough(b.offs, after), countThrough(b.offs, through))
	}
}
