package board

import (
	"slices"

	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/value/set"
	"github.com/rankd/rankd/internal/value/zset"
)

// rare are the parts of a board that a small one seldom needs.
type rare struct {
	alterations
	banned, bannedVoters, concealed set.Set
	league                          *league
	offsets                         offsetList
	placeholders                    int // how many names of theirs have been used up
	// fractional has a bit for each member that may have a score which is not whole.
	fractional paged.Array[uint64]

	hidden []hiddenBucket // by series, and then by time
	// returned are the members that have former lives, by when the first of those lapses.
	returned zset.Shared
	// departed are members that have left some ranking, and may now be in none.
	departed queue

	work
}

// alterations are what a board remembers of its changes of definition.
type alterations struct {
	history settingHistory
	// floor is the horizons at alteredAt, below which no change of LATE or DEDUP takes
	// them. earlierFloor stands in for it until that time is trusted.
	floor, earlierFloor horizons
	alteredAt           int64
	grownAt             int64       // when a track was last made longer
	lateDimensions      []Dimension // never modified
}

// work is what is under way or due. None of it is state.
type work struct {
	merges       []*merge
	replacements []*Replacement
	freezing     freezing
	retryAt      int64 // by the wall clock, for whatever Maintain could not do yet
}

// fractionalShift gives pages of 8 KiB.
const fractionalShift = 10

// noRare is what a board has until it needs its own. Nothing may write to it.
var noRare = rare{
	floor: horizons{dawn, dawn}, earlierFloor: horizons{dawn, dawn},
	fractional: paged.MakeArray[uint64](fractionalShift),
	freezing:   freezing{at: forever, by: forever},
}

func (b *Board) editRare() *rare {
	if b.rare == &noRare {
		b.rare = new(noRare)
	}
	return b.rare
}

func (a *alterations) isNone() bool {
	return a.alteredAt == 0 && a.grownAt == 0 && a.floor == noRare.floor && a.earlierFloor == noRare.floor &&
		!a.history.isUnknown && len(a.history.past) == 0 && len(a.lateDimensions) == 0
}

// shedRare goes back to noRare if that will do, since even a small board needs more while a period leaves.
func (b *Board) shedRare() {
	r := b.rare
	held := r.banned.Len() + r.bannedVoters.Len() + r.concealed.Len() + r.placeholders + len(r.offsets) +
		r.fractional.Size() + len(r.hidden) + r.returned.Len() + r.departed.len() + len(r.merges) + len(r.replacements)
	if held == 0 && r.league == nil && r.isNone() && r.freezing == noRare.freezing {
		b.rare = &noRare
	}
}

// clone leaves the sheets of hidden buckets to the caller.
func (r *rare) clone() *rare {
	if r == &noRare {
		return r
	}
	return &rare{
		alterations:  r.alterations,
		banned:       *r.banned.Clone(),
		bannedVoters: *r.bannedVoters.Clone(),
		concealed:    *r.concealed.Clone(),
		league:       r.league.clone(),
		offsets:      r.offsets,
		placeholders: r.placeholders,
		fractional:   r.fractional.Clone(),
		hidden:       slices.Clone(r.hidden),
		returned:     r.returned.Clone(),
		departed:     r.departed.clone(),
		freezing:     freezing{at: r.freezing.at, by: r.freezing.by},
	}
}

func (r *rare) release() {
	if r != &noRare {
		r.banned.Release()
		r.bannedVoters.Release()
		r.concealed.Release()
		r.league.release()
		r.fractional.Release()
		r.returned.Release()
		r.departed.release()
		r.dropWork()
	}
}

// dropWork ends whatever rests on the present layout of the buckets.
func (w *work) dropWork() {
	for _, m := range w.merges {
		m.drop()
	}
	if w.merges != nil || w.replacements != nil {
		w.merges, w.replacements = nil, nil
	}
}

func setMembership(s *set.Set, name []byte, isIn bool) {
	if isIn {
		s.Add(name)
	} else {
		s.Remove(name)
	}
}

func (b *Board) isFractional(id zset.ID) bool {
	bits := &b.rare.fractional
	return bits.Has(id/64) && *bits.At(id / 64)>>(id%64)&1 != 0
}

func (b *Board) setFractional(id zset.ID, is bool) {
	if is != b.isFractional(id) {
		*b.editRare().fractional.Extend(id / 64) ^= 1 << (id % 64)
	}
}
