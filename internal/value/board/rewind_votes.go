package board

import (
	"maps"
	"slices"

	"github.com/rankd/rankd/internal/value/zset"
)

// When a board's clock goes back, its buckets change under the votes. So each vote
// that is affected first gets a ballot, which then follows the change.

// reviveLives prepares a member's extra for the clock going back to now, and joins it
// with the former lives that are live then. It changes no score.
func (b *Board) reviveLives(id zset.ID, now int64) {
	x := b.editExtra(id)
	for life := range x.lives {
		if life.voters != nil {
			b.listBallots(life, now)
		}
	}
	// An empty life would not have outlasted a snapshot, so it must make no difference.
	former := slices.DeleteFunc(slices.Clone(x.exceptions().former), formerLife.isEmpty)
	first := slices.IndexFunc(former, func(l formerLife) bool { return l.until > now })
	if first < 0 {
		return
	}
	joined := former[first].extra
	for _, l := range former[first+1:] {
		b.join(joined, l.extra)
	}
	b.join(joined, x)
	joined.owner, joined.editExceptions().former = b.owner, slices.Clone(former[:first])
	b.setExtra(id, joined)
	b.trimFormer(id)
}

// join adds a later life to an extra. Where a voter has voted in both, the later vote
// is withdrawn.
func (b *Board) join(x, later *extra) {
	if later.meta != nil {
		x.meta = later.meta
	}
	if later.voters == nil {
		return
	}
	voters := x.editVoters()
	for voter, ballots := range later.exceptions().withdrawn {
		x.addWithdrawn(voter, ballots...)
	}
	for voter, score := range later.voters.All() {
		v, _ := b.standingBallot(later, voter)
		if _, stands := x.voteTime(voter); stands {
			x.addWithdrawn(string(voter), v)
		} else {
			voters.Add(voter, score)
			x.setGroups(voter, later.groupsOf(voter))
			x.editExceptions().standing[string(voter)] = v
		}
	}
}

// recountVotes completes a member's votes once the clock has gone back. Those that were
// withdrawn leave the views that are open again, and no voter is left counting twice.
func (b *Board) recountVotes(id zset.ID) {
	x := b.editExtra(id)
	for life := range x.lives {
		if life.voters != nil {
			b.redateVotes(life)
		}
	}
	e := x.exceptions()
	for _, voter := range slices.Sorted(maps.Keys(e.withdrawn)) { // in order, since fractions are added
		e.setWithdrawn(voter, editWithdrawn(e.withdrawn[voter], func(v ballot) ballot { return b.takeBack(id, v) }))
		if score, stands := x.voters.Score([]byte(voter)); stands && slices.ContainsFunc(e.withdrawn[voter], b.isHeld) {
			b.cast(id, []byte(voter), score, stampAt(int64(score)), x.groupsOf([]byte(voter)))
		}
	}
}

// listBallots gives every vote from an instant on a ballot, and trims the others.
func (b *Board) listBallots(x *extra, from int64) {
	for voter := range x.voters.Ascend(x.voters.CountBelow(float64(from)), x.voters.Len()) {
		v, _ := b.standingBallot(x, voter)
		x.editExceptions().standing[string(voter)] = v
	}
	if x.rare != nil {
		x.rare.gaps = b.trimGaps(x)
		x.rare.editBallots(b.trimBallot)
	}
}

// redateVotes moves a member's votes from the future to the present.
func (b *Board) redateVotes(x *extra) {
	redate(x.voters, b.clock)
	e := x.rare
	if e == nil {
		return
	}
	for i := range e.gaps {
		e.gaps[i].end = min(e.gaps[i].end, b.clock)
	}
	e.gaps = slices.DeleteFunc(e.gaps, func(g gap) bool { return g.start >= g.end })
	e.editBallots(b.redateBallot)
	for voter, v := range e.standing {
		votedAt, _ := x.voteTime([]byte(voter))
		b.setStanding(x, []byte(voter), votedAt, v.at, v.in)
	}
}

func (b *Board) redateBallot(v ballot) ballot {
	v = ballot{min(v.at, b.clock), slices.Clone(v.in)}
	for i, a := range v.in {
		if !a.isSpan() && a.start > b.clock {
			v.in[i].start = b.line.gridOf(a.series).current().start
		}
	}
	return v
}

// gapsBefore returns the parts of some gaps that lie before an instant.
func gapsBefore(gaps []interval, end int64) (parts []interval) {
	for _, g := range gaps {
		if g.start < end {
			parts = append(parts, interval{g.start, min(g.end, end)})
		}
	}
	return parts
}
