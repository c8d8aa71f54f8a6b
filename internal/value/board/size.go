package board

import (
	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/value/zset"
)

// extraSamples is how many members Size takes the metadata and the voters of.
const extraSamples = 1024

// Size returns the bytes that the board holds: its names, every view, the IDs that
// it remembers, metadata and voters. What boards share does not count.
func (b *Board) Size() int {
	size := b.names.Size() + b.recent.size() + b.rare.size() + paged.SizeOf(b.trending) +
		paged.SliceSize(b.spans) + paged.SliceSize(b.tracks) + paged.SliceSize(b.windows)
	for _, t := range b.tracks {
		size += paged.SliceSize(t)
	}
	for k := range b.allBuckets {
		size += k.size()
	}
	for _, s := range b.trending.sets() {
		size += s.Size()
	}
	for i := range b.windows {
		for _, f := range b.windows[i].folds() {
			size += paged.SizeOf(f) + f.size()
		}
	}
	if b.extras != nil {
		size += paged.SizeOf(b.extras) + b.extras.Size() + b.names.Estimate(extraSamples, func(id zset.ID) int { return b.extraOf(id).size() })
	}
	return size
}

func (r *recent) size() int {
	if r == &noRecent {
		return 0
	}
	return paged.SizeOf(r) + r.ids.size() + r.offs.size()
}

func (r *rare) size() int {
	if r == &noRare {
		return 0
	}
	return paged.SizeOf(r) + r.banned.Size() + r.bannedVoters.Size() + r.concealed.Size() + r.league.size() + r.offsets.size() +
		r.fractional.Size() + paged.SliceSize(r.hidden) + r.returned.Size() + r.departed.size()
}

// nameSize is a rough size, for HiddenSize.
const nameSize = 35

// HiddenSize returns roughly how many of those bytes are held only because the trusted
// time is behind the clock.
func (b *Board) HiddenSize() (size int) {
	for i := range b.rare.hidden {
		for _, s := range b.rare.hidden[i].sheets() {
			size += s.size()
		}
	}
	if t := b.trending; t != nil {
		for _, recency := range [...]*zset.Shared{&t.recency, &t.faded.recency, &t.earlier.recency} {
			size += 2 * entrySize * (t.lapsed(recency, b.clock) - t.lapsed(recency, b.trusted))
		}
	}
	if size > 0 {
		size += b.names.Estimate(extraSamples, b.hiddenSizeOf)
	}
	hidden := interval{b.trustedHorizons().forgottenBy, b.horizons().forgottenBy}
	return size + b.recent.ids.shareOf(hidden) + b.recent.offs.shareOf(hidden)
}

// shareOf returns the bytes of what arrived within an interval.
func (m *memory[V]) shareOf(i interval) int {
	n := m.countSince(i.start) - m.countSince(i.end)
	if n == 0 {
		return 0
	}
	return m.size() / m.countSince(dawn) * n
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
	return paged.SizeOf(e) + paged.SliceSize(e.gaps) + e.groups.Size() + ballotSize*(len(e.standing)+len(e.withdrawn)) + e.formerSize()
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
