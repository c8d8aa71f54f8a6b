package board

import (
	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/value/zset"
)

// extraSamples is how many members Size takes the metadata and the voters of.
const extraSamples = 1024

// Size returns the bytes that the board holds: its names, every view, the IDs that
// it remembers, metadata and voters.
func (b *Board) Size() int {
	size := paged.SizeOf(b.names) + b.names.Size() + paged.SizeOf(b.banned) + b.banned.Size() +
		sizeOfSet(b.ids) + sizeOfSet(b.offs) + sizeOfSet(b.offTimes) +
		paged.SliceSize(b.def.Views) + paged.SliceSize(b.spans) + paged.SliceSize(b.windows) +
		paged.SizeOf(b.trending) + paged.SliceSize(b.journal.Buffer)
	for unit, t := range b.tracks {
		size += paged.SliceSize(t) + paged.SliceSize(b.hidden[unit])
	}
	if column := b.extras.Size(); column > 0 {
		size += column + paged.Estimate(b.Len(), extraSamples, func(i int) int { return b.extraOf(b.names.At(i)).size() })
	}
	return size
}

// Rough sizes, for HiddenSize.
const (
	entrySize = 36
	nameSize  = 35
)

// HiddenSize returns roughly how many of those bytes are held only because the trusted
// time is behind the clock.
func (b *Board) HiddenSize() int {
	entries := 0
	for _, t := range b.hidden {
		entries += t.entries()
	}
	if t := b.trending; t != nil {
		for _, recency := range [...]*zset.Set{t.recency, t.faded.recency, t.earlier.recency} {
			entries += 2 * (t.lapsed(recency, b.clock) - t.lapsed(recency, b.trusted))
		}
	}
	size := entries*entrySize + b.hiddenShare(b.ids) + 2*b.hiddenShare(b.offs)
	if entries > 0 {
		size += paged.Estimate(b.Len(), extraSamples, func(i int) int { return b.hiddenSizeOf(b.names.At(i)) })
	}
	return size
}

// hiddenShare returns the bytes of the hidden pairs in ids or offs.
func (b *Board) hiddenShare(memory *zset.Set) int {
	n := countThrough(memory, b.horizons().forgottenBy) - countThrough(memory, b.trustedHorizons().forgottenBy)
	if n == 0 {
		return 0
	}
	return memory.Size() / memory.Len() * n
}

// hiddenSizeOf returns what is hidden of a member, apart from its entries.
func (b *Board) hiddenSizeOf(id zset.ID) int {
	switch x := b.extraOf(id); {
	case b.isPresent(id):
		return x.exceptions().formerSize()
	case b.isKept(id):
		return nameSize + x.size()
	}
	return 0
}

func (x *extra) size() int {
	if x == nil {
		return 0
	}
	return paged.SizeOf(x) + cap(x.meta) + sizeOfSet(x.voters) + x.rare.size()
}

// ballotSize is a rough size of a ballot, with its voter and its slot in a map.
const ballotSize = 200

func (e *exceptions) size() int {
	if e == nil {
		return 0
	}
	return paged.SizeOf(e) + paged.SliceSize(e.gaps) + ballotSize*(len(e.standing)+len(e.withdrawn)) + e.formerSize()
}

func (e *exceptions) formerSize() (size int) {
	for _, l := range e.former {
		size += l.size()
	}
	return size
}

func sizeOfSet(s *zset.Set) int {
	if s == nil {
		return 0
	}
	return paged.SizeOf(s) + s.Size()
}
