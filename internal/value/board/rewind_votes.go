package board

import "slices"

// When a board's clock goes back, its buckets change under the votes. So each vote
// that is affected first gets a ballot, which then follows the change.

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
		e.gaps[i].to = min(e.gaps[i].to, b.clock)
	}
	e.gaps = slices.DeleteFunc(e.gaps, func(g gap) bool { return g.from >= g.to })
	e.editBallots(b.redateBallot)
	for voter, v := range e.standing {
		votedAt, _ := x.voteTime([]byte(voter))
		b.setStanding(x, []byte(voter), votedAt, v.at, v.in)
	}
}

func (b *Board) redateBallot(v ballot) ballot {
	v = ballot{min(v.at, b.clock), slices.Clone(v.in)}
	for i, a := range v.in {
		if a.span == "" && a.start > b.clock {
			v.in[i].start = b.tracks[a.unit].last(1)[0].start
		}
	}
	return v
}

// gapsBefore returns the parts of some gaps that lie before an instant.
func gapsBefore(gaps []interval, end int64) (parts []interval) {
	for _, g := range gaps {
		if g.from < end {
			parts = append(parts, interval{g.from, min(g.to, end)})
		}
	}
	return parts
}
