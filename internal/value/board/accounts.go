package board

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/rankd/rankd/internal/value/zset"
)

// Merge joins one member to another, and reports whether the first had anything to pass on.
func (b *Board) Merge(from, into []byte) (hasMerged bool, _ error) {
	if bytes.Equal(from, into) {
		return false, errors.New("a member cannot be merged into itself")
	}
	for _, member := range [...][]byte{from, into} {
		switch {
		case b.isBanned(member):
			return false, fmt.Errorf("%s is banned: lift that first, with RANK.BAN and OFF", quote(member))
		case b.rare.concealed.Has(member):
			return false, fmt.Errorf("%s is hidden: show it first, with RANK.HIDE and OFF", quote(member))
		}
	}
	if b.extraNamed(from).hasVoters() && b.extraNamed(into).hasVoters() {
		return false, fmt.Errorf("both %s and %s have voters, and one who voted for both would count twice", quote(from), quote(into))
	}
	source, found := b.names.Find(from)
	if !found {
		return false, nil
	}
	target, hasTarget := b.names.Find(into)
	if !b.isUnsealed(source) && !b.passesDivision(source, target, hasTarget) {
		return false, nil
	}
	if hasTarget {
		if err := b.checkJoin(func(p Place) (Place, bool) { return p, true }, source, target); err != nil {
			return false, err
		}
	}
	b.mergeMembers(from, into)
	return true, nil
}

// passesDivision reports whether a merge would change the division of its target.
func (b *Board) passesDivision(source, target zset.ID, hasTarget bool) bool {
	return b.def.League != nil && b.divisionOf(source) > 1 && (!hasTarget || b.takesDivision(target))
}

func (b *Board) takesDivision(id zset.ID) bool {
	return b.divisionOf(id) == 1 && !b.isInRunningCohort(id)
}

// joinsAnotherDivision reports whether a merge would put its target in a running cohort of a division
// that is not its own. That cohort's result must not move it.
func (b *Board) joinsAnotherDivision(source, target zset.ID) bool {
	cohort, found := b.bucketIn(b.runningSlot()).cohortOf(source)
	division, _ := parseCohort(cohort.Group)
	return found && !b.isInRunningCohort(target) && division != b.divisionOf(target)
}

// mergeMembers is the operation.
func (b *Board) mergeMembers(from, into []byte) {
	b.note(opMerge, from, into)
	source, found := b.names.Find(from)
	if !found || bytes.Equal(from, into) {
		return
	}
	target := b.enter(into)
	takesDivision := b.def.League != nil && b.takesDivision(target)
	keepsDivision := b.def.League != nil && !takesDivision && b.joinsAnotherDivision(source, target)
	if b.isUnsealed(source) {
		b.mergeExtras(source, target)
	}
	b.setFractional(target, b.isFractional(source) || b.isFractional(target))
	for k := range b.allBuckets {
		if k.isSealed() || !k.has(source) {
			continue
		}
		for _, h := range b.ranker().take(&k.sheet, source) {
			if cohort, found := k.cohortOf(target); found && h.Dimension == leagueDimension {
				h.Place = cohort
			}
			h.ID = target
			b.ranker().count(&k.sheet, &h, false)
		}
		b.noteWrite(k)
	}
	b.mergeTrending(source, target)
	if takesDivision {
		b.passDivision(source, target)
	}
	if keepsDivision {
		b.assignDivision(target, b.divisionOf(target))
	}
	b.clearDivision(source)
	b.abandonReplacements()
	b.refoldEverywhere(target)
	b.refoldEverywhere(source)
	b.freeUnused(source)
}

// passDivision also passes on whether the running period's result is to change it.
func (b *Board) passDivision(source, target zset.ID) {
	l, division, running := b.rare.league, b.divisionOf(source), b.runningSlot().start
	l.setStanding(target, newStanding(division, max(running, l.standingOf(source).since())))
}

// mergeExtras moves the voters, and copies the metadata, which a sealed period may still show.
func (b *Board) mergeExtras(source, target zset.ID) {
	if b.extraOf(source) == nil {
		return
	}
	for s, k := range b.buckets {
		if k.isSealed() && k.has(source) { // what it counted stays under the old name
			b.voidVotes(source, s, Place{Dimension: everyDimension})
		}
	}
	x, into := b.editExtra(source), b.editExtra(target)
	if into.meta == nil {
		into.meta = x.meta
	}
	if x.hasVoters() {
		from, e := x.editExceptions(), into.editExceptions()
		into.voters, e.gaps, e.standing, e.groups = x.voters, from.gaps, from.standing, from.groups
	}
	for voter, ballots := range x.exceptions().withdrawn {
		into.editVoters()
		into.addWithdrawn(voter, ballots...)
	}
	x.voters, x.rare = nil, nil
}

func (b *Board) mergeTrending(source, target zset.ID) {
	t := b.trending
	if t.has(source, b.clock) {
		e, _ := t.scores.Get(source)
		last, _ := t.recency.Get(source)
		e.ID = target
		b.admitTrending(target, int64(last.Score))
		b.addWeighted(e, int64(last.Score))
	}
	b.eraseTrending(source)
}
