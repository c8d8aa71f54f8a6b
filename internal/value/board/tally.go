package board

import (
	"slices"

	"github.com/rankd/rankd/internal/value/zset"
)

// This file puts votes into rankings and takes them out again.

// isOpen reports whether a view of a ballot takes an event of its time.
func (b *Board) isOpen(a address, at int64) bool {
	if a == trendingAddress {
		return b.trending.takes(at, b.clock)
	}
	s, found := b.slotAt(a)
	return found && b.takesEvents(s)
}

// countBallot counts a vote wherever its time is taken and it does not count yet, and
// appends those spots to the others.
func (b *Board) countBallot(id zset.ID, at int64, precedence uint64, groups []Place, in []spot) []spot {
	e := event{Entry: b.newEntry(id, b.def.VoteWeight, at, precedence), isVote: true}
	for s := range b.takers(at, false).all {
		for _, next := range appendSpots(make([]spot, 0, 1+MaxDimensions), s.address, groups) {
			if !slices.Contains(in, next) {
				e.Place = next.place()
				b.countIn(s, &e)
				in = append(in, next)
			}
		}
		if next := cohortSpot(s.address); b.isRunning(s) && !slices.Contains(in, next) {
			e.Place = b.enrol(b.editSheetOf(b.open(s), id), id)
			b.countIn(s, &e)
			in = append(in, next)
		}
	}
	if b.trending.takes(at, b.clock) && !slices.Contains(in, trendingSpot) {
		b.countTrending(e.Entry, at)
		in = append(in, trendingSpot)
	}
	return in
}

// takeBack takes a vote out of the open views in which it counts, and returns what is left.
func (b *Board) takeBack(id zset.ID, v ballot) (left ballot) {
	e := event{Entry: b.newEntry(id, 0-b.def.VoteWeight, v.at, stampAt(v.at)), isVote: true}
	left.at = v.at
	for _, in := range v.in {
		e.Place = in.place()
		switch s, isBucket := b.slotAt(in.address); {
		case !b.isOpen(in.address, v.at), in.isCohort() && !b.isRunning(s):
			left.in = append(left.in, in)
		case in.isCohort():
			if cohort, found := b.sheetOf(b.bucketIn(s), id).cohortOf(id); found {
				e.Place = cohort
				b.countIn(s, &e)
			}
		case !isBucket && b.trending.has(id, b.clock):
			b.countTrending(e.Entry, v.at)
		case isBucket && b.sheetOf(b.bucketIn(s), id).setAt(e.Place).Has(id):
			b.countIn(s, &e)
		}
	}
	return left
}

// withdrawEverywhere is withdraw and withdrawHidden.
func (b *Board) withdrawEverywhere(id zset.ID, voter []byte, at int64) {
	if b.isPresent(id) {
		b.withdraw(id, voter)
	}
	b.withdrawHidden(id, voter, at)
}

// withdraw takes back a voter's vote, if one stands.
func (b *Board) withdraw(id zset.ID, voter []byte) {
	if v, stands := b.standingBallot(b.extraOf(id), voter); stands {
		b.editExtra(id).removeVoter(voter, b.takeBack(id, v))
	}
}

// withdrawHidden ends a voter's votes up to a time in the hidden lives of a member.
// They are taken back if those return.
func (b *Board) withdrawHidden(id zset.ID, voter []byte, at int64) {
	x := b.extraOf(id)
	if x == nil || len(x.exceptions().former) == 0 && b.isPresent(id) {
		return
	}
	for life := range b.editExtra(id).lives {
		if votedAt, stands := life.voteTime(voter); stands && votedAt <= at {
			v, _ := b.standingBallot(life, voter)
			life.removeVoter(voter, v)
		}
	}
}

// cast has a voter's vote stand. It takes back one that does, and then restores one that
// is held or else counts a new one. score is for the set of voters.
func (b *Board) cast(id zset.ID, voter []byte, score float64, stamp uint64, groups []Place) {
	b.withdraw(id, voter)
	x := b.editExtra(id)
	at, in := int64(score), make([]spot, 0, usualViews)
	held, isHeld := b.reclaim(x, voter)
	if isHeld {
		at, stamp, in = held.at, stampAt(held.at), append(in, held.in...)
	}
	in = b.countBallot(id, at, stamp, groups, in)
	x.setGroups(voter, groups)
	x.editVoters().Add(voter, score)
	b.setStanding(x, voter, int64(score), at, in)
}

// removeVoter ends a vote, of which something may be left.
func (x *extra) removeVoter(voter []byte, left ballot) {
	x.voters.Remove(voter)
	x.setGroups(voter, nil)
	delete(x.exceptions().standing, string(voter))
	if len(left.in) > 0 {
		x.addWithdrawn(string(voter), left)
	}
}

func (x *extra) addWithdrawn(voter string, ballots ...ballot) {
	e := x.editExceptions()
	e.withdrawn[voter] = slices.Concat(e.withdrawn[voter], ballots)
}

// isHeld reports whether a withdrawn vote still counts where a new one could be added
// to it: in a period, which windows and ranges merge, or in an open span.
func (b *Board) isHeld(v ballot) bool {
	return slices.ContainsFunc(v.in, func(s spot) bool {
		_, found := b.slotAt(s.address)
		return found && !s.isCohort() && (!s.isSpan() || b.isOpen(s.address, v.at))
	})
}

// heldTime returns the time of the vote that voting again would restore, if there is one.
func (b *Board) heldTime(x *extra, voter []byte) (at int64, isHeld bool) {
	withdrawn := x.exceptions().withdrawn[string(voter)]
	if i := slices.IndexFunc(withdrawn, b.isHeld); i >= 0 {
		return withdrawn[i].at, true
	}
	v, stands := b.standingBallot(x, voter)
	return v.at, stands && b.isHeld(v.without(func(s spot) bool { return b.isOpen(s.address, v.at) }))
}

// reclaim returns the withdrawn vote that a voter is to restore, and forgets it.
func (b *Board) reclaim(x *extra, voter []byte) (v ballot, isHeld bool) {
	withdrawn := x.exceptions().withdrawn[string(voter)]
	i := slices.IndexFunc(withdrawn, b.isHeld)
	if i < 0 {
		return v, false
	}
	x.rare.setWithdrawn(string(voter), slices.Delete(slices.Clone(withdrawn), i, i+1))
	return b.trimBallot(withdrawn[i]), true
}
