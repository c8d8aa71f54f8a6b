package board

import (
	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/zset"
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
	for _, t := range b.tracks {
		size += paged.SliceSize(t)
	}
	if column := b.extras.Size(); column > 0 {
		size += column + paged.Estimate(b.Len(), extraSamples, func(i int) int { return b.extraOf(b.names.At(i)).size() })
	}
	return size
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
	return paged.SizeOf(e) + paged.SliceSize(e.gaps) + ballotSize*(len(e.standing)+len(e.withdrawn))
}

func sizeOfSet(s *zset.Set) int {
	if s == nil {
		return 0
	}
	return paged.SizeOf(s) + s.Size()
}
