package board

import (
	"maps"
	"slices"

	"github.com/rankd/rankd/internal/value/hash"
	"github.com/rankd/rankd/internal/value/zset"
)

// To take a vote back, a board must know where it counts. Listing that for every
// voter would take many times the memory. So the usual vote is only a time, and counts
// in each bucket that holds that time, except where a gap says otherwise. Any other
// vote has a ballot.

// A ballot says where a vote counts. Its list is never modified, and may name buckets
// that have gone.
type ballot struct {
	at int64
	in []spot
}

// A spot is a place in a bucket. That of a cohort names no group, since a member has one at most.
type spot struct {
	address
	dimension, group string
}

// everyDimension is that of a gap which is in every place of its bucket.
const everyDimension = "*"

func (s spot) place() Place { return Place{s.dimension, []byte(s.group)} }

func cohortSpot(a address) spot { return spot{address: a, dimension: leagueDimension} }

func (s spot) isCohort() bool { return s.dimension == leagueDimension }

func (s spot) includes(other spot) bool {
	return s == other || s.dimension == everyDimension && s.address == other.address
}

// appendSpots appends those of a vote that names some groups.
func appendSpots(spots []spot, a address, groups []Place) []spot {
	spots = append(spots, spot{address: a})
	for _, p := range groups {
		spots = append(spots, spot{a, p.Dimension, string(p.Group)})
	}
	return spots
}

// trendingAddress stands for the trending view in a ballot. No span has that name.
var (
	trendingAddress = spanAddress("trending")
	trendingSpot    = spot{address: trendingAddress}
)

// A gap is a time whose usual votes for a member do not count in a bucket, because
// its score there was corrected or removed afterwards.
type gap struct {
	in spot
	interval
}

// exceptions are the parts of an extra that few members need.
type exceptions struct {
	gaps     []gap
	standing map[string]ballot // by voter
	groups   hash.Hash         // that each standing vote names, if any
	// withdrawn are the votes that were taken back, but not from everywhere. Each
	// voter's are oldest first.
	withdrawn map[string][]ballot
	former    []formerLife // oldest first
}

// noExceptions is what an extra without any has. Nothing may write to it.
var noExceptions exceptions

func (x *extra) exceptions() *exceptions {
	if x == nil || x.rare == nil {
		return &noExceptions
	}
	return x.rare
}

func (x *extra) editExceptions() *exceptions {
	if x.rare == nil {
		x.rare = &exceptions{standing: map[string]ballot{}, withdrawn: map[string][]ballot{}}
	}
	return x.rare
}

func (e *exceptions) cloneFor(o *owner) *exceptions {
	c := &exceptions{slices.Clone(e.gaps), maps.Clone(e.standing), e.groups.Clone(), maps.Clone(e.withdrawn), slices.Clone(e.former)}
	for i, l := range c.former {
		c.former[i].extra = l.cloneFor(o)
	}
	return c
}

func (e *exceptions) setWithdrawn(voter string, ballots []ballot) {
	if len(ballots) > 0 {
		e.withdrawn[voter] = ballots
	} else {
		delete(e.withdrawn, voter)
	}
}

// editBallots replaces each ballot by what edit makes of it.
func (e *exceptions) editBallots(edit func(ballot) ballot) {
	for voter, v := range e.standing {
		e.standing[voter] = edit(v)
	}
	for voter, ballots := range e.withdrawn {
		e.setWithdrawn(voter, editWithdrawn(ballots, edit))
	}
}

// editWithdrawn returns what edit makes of some ballots, without those that then count nowhere.
func editWithdrawn(ballots []ballot, edit func(ballot) ballot) (edited []ballot) {
	for _, v := range ballots {
		v = edit(v)
		if len(v.in) > 0 {
			edited = append(edited, v)
		}
	}
	return edited
}

func (v ballot) without(unwanted func(spot) bool) ballot {
	if slices.ContainsFunc(v.in, unwanted) {
		v.in = slices.DeleteFunc(slices.Clone(v.in), unwanted)
	}
	return v
}

// matters reports whether it can still make a difference that a vote counts somewhere,
// hidden or not. A final span is never changed or merged, so there it cannot.
func (b *Board) matters(a address, at int64) bool {
	switch s, found := b.slotAt(a); {
	case a == trendingAddress:
		return b.trending.takes(at, b.trusted)
	case a.isSpan():
		return found && s.bounds.end > b.trustedHorizons().finalBy
	case found:
		return true
	}
	k := b.hiddenAt(a.series, a.start)
	return k != nil && k.start == a.start
}

// trimBallot leaves out what no longer matters.
func (b *Board) trimBallot(v ballot) ballot {
	return v.without(func(s spot) bool { return !b.matters(s.address, v.at) })
}

// trimGaps returns a member's gaps that still matter.
func (b *Board) trimGaps(x *extra) []gap {
	return slices.DeleteFunc(slices.Clone(x.exceptions().gaps), func(g gap) bool { return !b.matters(g.in.address, g.start) })
}

// appendUsual lists where a voter's usual vote of some time counts.
func (b *Board) appendUsual(in []spot, x *extra, voter []byte, at int64) []spot {
	groups := x.groupsOf(voter)
	add := func(a address, k *bucket) {
		if !slices.ContainsFunc(k.gaps(), func(i interval) bool { return i.holds(at) }) {
			in = appendSpots(in, a, groups)
			if b.isLeagueSlot(slot{address: a}) {
				in = append(in, cohortSpot(a))
			}
		}
	}
	for s := range (takers{board: b, at: at, finalBy: dawn, evenSealed: true}).all {
		if !s.isSpan() || s.bounds.end > b.trustedHorizons().finalBy {
			add(s.address, b.bucketIn(s))
		}
	}
	for i := 0; i < len(b.line.grids) && len(b.rare.hidden) > 0; i++ {
		if k := b.hiddenAt(b.line.grids[i].series, at); k != nil {
			a := address{b.line.grids[i].series, k.start}
			if _, isRetained := b.slotAt(a); !isRetained {
				add(a, k)
			}
		}
	}
	if b.matters(trendingAddress, at) && at >= b.trending.votesFrom {
		in = append(in, trendingSpot)
	}
	return slices.DeleteFunc(in, func(s spot) bool {
		return slices.ContainsFunc(x.exceptions().gaps, func(g gap) bool { return g.in.includes(s) && g.holds(at) })
	})
}

// standingBallot returns where a voter's vote counts, if it stands.
func (b *Board) standingBallot(x *extra, voter []byte) (v ballot, stands bool) {
	at, stands := x.voteTime(voter)
	if !stands {
		return v, false
	}
	if v, found := x.exceptions().standing[string(voter)]; found {
		return b.trimBallot(v), true
	}
	return ballot{at, b.appendUsual(make([]spot, 0, usualViews), x, voter, at)}, true
}

// usualViews is room for the spots of most ballots.
const usualViews = 8

// setStanding stores where a vote that stands counts, unless that is as usual.
func (b *Board) setStanding(x *extra, voter []byte, votedAt, at int64, in []spot) {
	usual := b.appendUsual(make([]spot, 0, usualViews), x, voter, at)
	isUsual := at == votedAt && len(in) == len(usual) &&
		!slices.ContainsFunc(in, func(s spot) bool { return !slices.Contains(usual, s) })
	if isUsual {
		delete(x.exceptions().standing, string(voter))
	} else {
		x.editExceptions().standing[string(voter)] = ballot{at, append([]spot(nil), in...)}
	}
}

// voidVotes notes that none of a member's votes so far counts in a place of a bucket.
func (b *Board) voidVotes(id zset.ID, s slot, p Place) {
	if x := b.extraOf(id); x == nil || x.voters == nil {
		return
	}
	x, void, past := b.editExtra(id), spot{s.address, p.Dimension, string(p.Group)}, interval{s.bounds.start, min(s.bounds.end, b.clock+1)}
	if void.isCohort() {
		void = cohortSpot(s.address)
	}
	if x.voters.CountBelow(float64(past.end)) > x.voters.CountBelow(float64(past.start)) {
		e := x.editExceptions()
		e.gaps = append(slices.DeleteFunc(e.gaps, func(g gap) bool { return void.includes(g.in) }), gap{void, past})
	}
	x.exceptions().editBallots(func(v ballot) ballot { return v.without(void.includes) })
}

// A lineage says which views a change of definition has made, and from what.
type lineage struct {
	isNew   map[address]bool
	heirs   map[address][]address // the new buckets that a period has gone into
	dropped []string              // dimensions
}

// noteNew also takes the zero lineage, of a board that has no votes yet.
func (l lineage) noteNew(a address) {
	if l.isNew != nil {
		l.isNew[a] = true
	}
}

// inheritVotes has each vote count in a new bucket if it did in the period that was
// merged into that.
func (b *Board) inheritVotes(l lineage) {
	if len(l.isNew)+len(l.dropped) == 0 {
		return
	}
	for id := range b.withExtras {
		if b.extraOf(id).rare != nil {
			for life := range b.editExtra(id).lives {
				if life.rare != nil {
					life.dropDimensions(l.dropped)
					l.applyTo(life.rare)
				}
			}
		}
	}
}

func (l lineage) applyTo(e *exceptions) {
	// An earlier bucket may have had the same address.
	e.gaps = slices.DeleteFunc(e.gaps, func(g gap) bool { return l.isNew[g.in.address] })
	for _, g := range e.gaps {
		for _, heir := range l.heirs[g.in.address] {
			e.gaps = append(e.gaps, gap{spot{heir, g.in.dimension, g.in.group}, g.interval})
		}
	}
	e.editBallots(func(v ballot) ballot {
		v = v.without(func(s spot) bool { return l.isNew[s.address] })
		for _, s := range v.in {
			for _, heir := range l.heirs[s.address] {
				if !s.isCohort() {
					v.in = append(slices.Clip(v.in), spot{heir, s.dimension, s.group})
				}
			}
		}
		return v
	})
}

// trimExceptions frees the gaps and withdrawn votes of a member that no longer matter.
func (b *Board) trimExceptions(id zset.ID) {
	if e := b.extraOf(id).exceptions(); len(e.gaps)+len(e.withdrawn) == 0 {
		return
	}
	x := b.editExtra(id)
	x.rare.gaps = b.trimGaps(x)
	for voter, ballots := range x.rare.withdrawn {
		x.rare.setWithdrawn(voter, editWithdrawn(ballots, b.trimBallot))
	}
}
