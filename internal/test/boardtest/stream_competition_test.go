package boardtest

import (
	"fmt"

	"github.com/rankd/rankd/internal/test/resptest"
)

// competitionStep draws one of the writes that an organiser makes.
func (s *stream) competitionStep() step {
	switch n := s.random.IntN(100); {
	case n < 20:
		return s.moveStep()
	case n < 32:
		return s.divisionStep()
	case n < 54:
		member, on := s.toToggle(s.hidden, s.member())
		return step{command("RANK.HIDE", "b", member, onOrOff(on)), bit(toggle(s.hidden, member, on))}
	case n < 70:
		return s.sealStep()
	case n < 84:
		from, into := s.member(), s.member()
		if s.sharesVoter(from, into) {
			return s.moveStep()
		}
		result := s.merge(from, into)
		return step{command("RANK.MERGE", "b", from, into), unlessRejected(result, int(result))}
	case n < 93 || s.mode != "sum":
		member := s.member()
		if s.maySkipPlaceholder(member) {
			return s.moveStep()
		}
		s.bookmark = bookmark{} // a cursor that names the member cannot find its placeholder
		return step{command("RANK.FORGET", "b", member), hadName(s.forget(member), s.hasLeague())}
	case n < 98:
		voter, on := s.toToggle(s.bannedVoters, s.voter())
		return step{command("RANK.BAN", "b", voter, onOrOff(on), "VOTER"), bit(s.banVoter(voter, on))}
	}
	voter := s.voter()
	return step{command("RANK.FORGET", "b", voter, "VOTER"), hadName(s.forgetVoter(voter), true)}
}

// hadName is the reply of RANK.FORGET. A league, or a vote that was taken back, may
// hold a name for a while after it has ceased to matter.
func hadName(matters, mayLinger bool) expectation {
	if matters || !mayLinger {
		return bit(matters)
	}
	return suchAs(func(got resptest.Reply) bool { return got.Type == resptest.Integer })
}

// toToggle mostly takes a name out of a set that has any, so that the set stays small.
func (s *stream) toToggle(set map[string]bool, other string) (name string, on bool) {
	if len(set) > 0 && s.chance(60) {
		return pick(s, sortedNames(set)...), false
	}
	return other, s.chance(90)
}

func (s *stream) sealStep() step {
	v, id := pick(s, s.bucketViews()...), pick(s, "", "payer-1", "payer-2")
	c := command("RANK.SEAL", v.key)
	if id != "" {
		c = command(c, "ID", id)
	}
	if s.bounds(v.buckets[0]).end > s.now {
		return step{c, refusal{}}
	}
	return step{c, bit(s.seal(v.buckets[0], id))}
}

// listsAudit reads who is hidden and banned, and some divisions.
func (s *stream) listsAudit() []step {
	names := func(set map[string]bool) (names list) {
		for _, name := range sortedNames(set) {
			names = append(names, name)
		}
		return names
	}
	steps := []step{
		{command("RANK.HIDDEN", "b"), names(s.hidden)},
		{command("RANK.BANNED", "b"), names(s.banned)},
		{command("RANK.BANNED", "b", "VOTER"), names(s.bannedVoters)},
	}
	for i := range min(s.members, 200) * bit(s.hasLeague()) {
		member := fmt.Sprint("m:", i)
		steps = append(steps, step{command("RANK.DIVISION", "b", member), s.division(member)})
	}
	return steps
}
