package board

import (
	"cmp"
	"fmt"
	"math"

	"github.com/rankd/rankd/internal/value/zset"
)

// A Choice is what a voter does.
type Choice uint8

// The choices.
const (
	On Choice = iota
	Off
	Toggle
)

// A Vote is a voter's choice about a member.
type Vote struct {
	Member, Voter []byte
	Choice        Choice
	At            int64  // 0 means now
	ID            []byte // optional
	In            []Place
}

// Voted returns whether a voter's vote for a member stands, and how many do.
func (b *Board) Voted(member, voter []byte) (voted bool, voters int) {
	if s := b.extraNamed(member).voters; s != nil {
		_, voted = s.Score(voter)
		voters = s.Len()
	}
	return voted, voters
}

// lastVote returns the time of a voter's last known choice, or 0, and whether it was On.
func (b *Board) lastVote(member, voter []byte) (at int64, on bool) {
	if at, on := b.extraNamed(member).voteTime(voter); on {
		return at, true
	}
	return b.lastOff(member, voter), false
}

// CheckVote returns why a board cannot take a vote of this form, or nil.
func (d *Definition) CheckVote(v *Vote) error {
	if isEmptyID(v.ID) {
		return errEmptyID
	}
	if d.Mode != Sum {
		return fmt.Errorf("votes need a board with MODE sum, and this one has MODE %s", d.Mode)
	}
	return d.checkPlaces(v.In)
}

// Vote applies a vote, unless it is a duplicate, outdated, or has a banned name.
func (b *Board) Vote(v *Vote) error {
	if err := b.def.CheckVote(v); err != nil {
		return err
	}
	if b.ignores(v.Member, v.ID) || b.rare.bannedVoters.Has(v.Voter) {
		return nil
	}
	at, stamp, given, err := b.when(v.At)
	if err != nil {
		return err
	}
	lastAt, wasOn := b.lastVote(v.Member, v.Voter)
	on := v.Choice == On || v.Choice == Toggle && !wasOn
	outdated := given && (at < lastAt || at == lastAt && (on || !wasOn))
	repeated := !given && on && wasOn
	if !outdated && !repeated {
		if err := b.changeVote(v, on, at, stamp); err != nil {
			return err
		}
	}
	if v.ID != nil {
		b.rememberID(v.Member, v.ID)
	}
	return nil
}

// checkTakeBack returns why a voter's vote cannot be taken back, or nil.
func (b *Board) checkTakeBack(member, voter []byte) error {
	x := b.extraNamed(member)
	if old, stands := b.standingBallot(x, voter); stands && b.mayOverflow(b.def.VoteWeight) {
		return b.checkEvent(&Event{Member: member, Value: -b.def.VoteWeight, At: old.at, In: x.groupsOf(voter)})
	}
	return nil
}

// changeVote takes back the vote that stands, if one does, and casts the new one.
func (b *Board) changeVote(v *Vote, on bool, at int64, stamp uint64) error {
	if err := b.checkTakeBack(v.Member, v.Voter); err != nil {
		return err
	}
	if !on {
		b.needKey()
		b.unvote(v.Member, v.Voter, at)
		return nil
	}

	x, e := b.extraNamed(v.Member), &Event{Member: v.Member, Value: b.def.VoteWeight, At: at, In: v.In}
	var err error
	if heldAt, isHeld := b.heldTime(x, v.Voter); isHeld {
		e.At = heldAt
		err = b.checkEvent(e)
	} else if old, stands := b.standingBallot(x, v.Voter); stands && b.takes(old.at, false) {
		err = cmp.Or(b.admits(e), b.checkMovedVote(e))
	} else {
		err = b.admits(e)
	}
	if err == nil {
		b.vote(v.Member, v.Voter, at, stamp, v.In)
	}
	return err
}

// voterScore returns a vote's time. If the server assigned that, it adds a tiny
// fraction, which readers never see, to keep the votes of a millisecond in order.
// A tie for each voter would rule out the compact form of a set.
func voterScore(voters *zset.Set, at int64, stamp uint64) float64 {
	score := float64(at)
	if stamp == stampAt(at) {
		return score
	}
	if n := voters.Len(); n > 0 {
		_, latest := voters.At(n - 1)
		score = max(score, latest)
	}
	return justAfter(score, at)
}

// justAfter returns the next double, or else the last one within a millisecond.
func justAfter(score float64, ms int64) float64 {
	return min(math.Nextafter(score, math.Inf(1)), math.Nextafter(float64(ms+1), 0))
}
