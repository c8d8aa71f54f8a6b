package board

import "github.com/rankd/rankd/internal/value/zset"

// SetOptions are those of RANK.SET.
type SetOptions struct {
	// InOrder ranks each member that is new to the bucket behind those that have its
	// score by then. Otherwise the new members tie with each other.
	InOrder bool
	// GT passes over a member whose score would not rise, and LT one whose score would not fall.
	GT, LT bool
}

// Set corrects the scores of members in one bucket, and returns how many it set.
// It passes over banned members.
func (b *Board) Set(s *Selection, members [][]byte, scores []float64, o SetOptions) (n int, err error) {
	target, err := b.slotOf(s)
	if err != nil {
		return 0, err
	}
	for i, member := range members {
		if err := b.checkCorrection(member, target, s.place, scores[i]); err != nil {
			return 0, err
		}
	}
	precedence := b.newPrecedence(target)
	for i, member := range members {
		if b.isBanned(member) || b.keepsScore(member, target, s.place, scores[i], o) {
			continue
		}
		if o.InOrder && b.def.Ties != ByMember {
			precedence = b.behindEquals(target, s.place, scores[i])
		}
		b.correct(opCorrect, member, target, s.place, scores[i], precedence)
		n++
	}
	return n, nil
}

// keepsScore reports whether GT or LT prefers the score that a member has, hidden or not.
func (b *Board) keepsScore(member []byte, s slot, p Place, score float64, o SetOptions) bool {
	if !o.GT && !o.LT {
		return false
	}
	id, found := b.names.Find(member)
	if !found {
		return false
	}
	present, found := b.entryAt(s, p, id)
	return found && (o.GT && score <= present.Score || o.LT && score >= present.Score)
}

// Remove takes members out of one bucket, and returns how many were in it.
func (b *Board) Remove(s *Selection, members [][]byte) (n int, err error) {
	target, err := b.slotOf(s)
	if err != nil {
		return 0, err
	}
	for _, member := range members {
		if id, found := b.names.Find(member); found && b.isAt(target, s.place, id) {
			b.remove(member, target, s.place)
			n++
		}
	}
	return n, nil
}

// isAt reports whether a member is in a group or, for the main ranking, anywhere in the slot.
func (b *Board) isAt(s slot, p Place, id zset.ID) bool {
	if p.isMain() {
		return b.bucketIn(s).has(id)
	}
	_, found := b.entryAt(s, p, id)
	return found
}

// Erase takes a member out of every view that is not sealed and of the hidden part, and reports
// whether it was in any such view.
func (b *Board) Erase(member []byte) (found bool) {
	id, isNamed := b.names.Find(member)
	if !isNamed || !b.isKept(id) && !b.hasDivision(id) {
		return false
	}
	found = b.isUnsealed(id)
	b.erase(member)
	return found
}

// Ban erases a member and has its events ignored, or stops ignoring them. It
// reports whether that is a change.
func (b *Board) Ban(member []byte, on bool) (changed bool) {
	if b.isBanned(member) == on {
		return false
	}
	b.ban(member, on)
	if on {
		b.Erase(member)
	}
	return true
}
