package board

import (
	"iter"
	"slices"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/value/zset"
)

// This file does things to all of a voter's votes, or to all of a member's. There is no index from a
// voter to its votes, which would double their memory for the sake of two rare commands.

// BannedVoters yields them. They are valid until the next change.
func (b *Board) BannedVoters() iter.Seq[[]byte] { return b.rare.bannedVoters.From(0) }

// BanVoter takes back a voter's votes and has its later ones ignored, or stops ignoring them. It
// reports whether that is a change, and costs a step for each name.
func (b *Board) BanVoter(voter []byte, on bool) (changed bool, _ error) {
	if b.rare.bannedVoters.Has(voter) == on {
		return false, nil
	}
	if on && b.mayOverflow(b.def.VoteWeight) {
		for id := range b.withExtras {
			if err := b.checkTakeBack(b.names.Name(id), voter); err != nil {
				return false, err
			}
		}
	}
	b.banVoter(voter, on)
	return true, nil
}

// banVoter is the operation.
func (b *Board) banVoter(voter []byte, on bool) {
	b.note(opBanVoter, voter).Bool(on)
	setMembership(&b.editRare().bannedVoters, voter, on)
	if !on {
		return
	}
	for id := range b.withExtras {
		if b.extraOf(id).knows(voter) {
			b.withdrawEverywhere(id, voter, forever)
		}
	}
}

// knows reports whether any life of a member has a voter's name.
func (x *extra) knows(voter []byte) bool {
	for life := range x.lives {
		if _, stands := life.voteTime(voter); stands || len(life.exceptions().withdrawn[string(voter)]) > 0 {
			return true
		}
	}
	return false
}

// ForgetVoter erases a voter, whose votes stay in the scores. It reports whether the board had its name
// anywhere, and costs a step for each name.
func (b *Board) ForgetVoter(voter []byte) (found bool) {
	found = b.rare.bannedVoters.Has(voter)
	isStored := found
	for id := range b.withExtras {
		if x := b.extraOf(id); !found && x.knows(voter) {
			_, stands := x.voteTime(voter)
			isStored = true
			found = b.isPresent(id) && (stands || len(editWithdrawn(x.exceptions().withdrawn[string(voter)], b.trimBallot)) > 0)
		}
	}
	if isStored {
		b.forgetVoter(voter)
	}
	return found
}

// forgetVoter is the operation.
func (b *Board) forgetVoter(voter []byte) {
	b.note(opForgetVoter, voter)
	setMembership(&b.editRare().bannedVoters, voter, false)
	for id := range b.withExtras {
		if !b.extraOf(id).knows(voter) {
			continue
		}
		for life := range b.editExtra(id).lives {
			if life.voters != nil {
				life.removeVoter(voter, ballot{})
				delete(life.exceptions().withdrawn, string(voter))
			}
		}
	}
}

// groupsOf returns the groups that a standing vote names.
func (x *extra) groupsOf(voter []byte) []Place {
	if groups := &x.exceptions().groups; groups.Len() > 0 {
		if encoded, found := groups.Get(voter); found {
			return decodeList(codec.NewDecoder(slices.Clone(encoded)), decodePlace)
		}
	}
	return nil
}

func (x *extra) setGroups(voter []byte, places []Place) {
	if len(places) > 0 {
		var e codec.Encoder
		encodeList(&e, places, Place.encode)
		x.editExceptions().groups.Set(voter, e.Buffer)
	} else if x.exceptions().groups.Len() > 0 {
		x.rare.groups.Remove(voter)
	}
}

// moveVotes follows a move of a member's entries.
func (b *Board) moveVotes(id zset.ID, to Place) {
	if x := b.extraOf(id); x == nil || x.rare == nil || x.voters == nil {
		return
	}
	x := b.editExtra(id)
	moved := func(v ballot) ballot {
		v.in = slices.Clone(v.in)
		for i, s := range v.in {
			if s.dimension == to.Dimension && b.isOpen(s.address, v.at) {
				v.in[i].group = string(to.Group)
			}
		}
		return v
	}
	for voter, score := range x.voters.All() {
		v, _ := b.standingBallot(x, voter)
		places := x.groupsOf(voter)
		for i := range places {
			if places[i].Dimension == to.Dimension {
				places[i] = to
			}
		}
		x.setGroups(voter, places)
		v = moved(v)
		b.setStanding(x, voter, int64(score), v.at, v.in)
	}
	for voter, ballots := range x.rare.withdrawn {
		x.rare.setWithdrawn(voter, editWithdrawn(ballots, moved))
	}
}

// dropDimensions takes them out of all that says where a member's votes count.
func (x *extra) dropDimensions(dropped []string) {
	e := x.rare
	if len(dropped) == 0 {
		return
	}
	e.gaps = slices.DeleteFunc(e.gaps, func(g gap) bool { return slices.Contains(dropped, g.in.dimension) })
	e.editBallots(func(v ballot) ballot {
		return v.without(func(s spot) bool { return slices.Contains(dropped, s.dimension) })
	})
	if e.groups.Len() == 0 {
		return
	}
	for voter := range x.voters.All() {
		x.setGroups(voter, slices.DeleteFunc(x.groupsOf(voter), func(p Place) bool { return slices.Contains(dropped, p.Dimension) }))
	}
}
