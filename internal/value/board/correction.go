package board

import "github.com/rankd/rankd/internal/value/zset"

// Set corrects the scores of members in one bucket, and returns how many were not
// banned. Those that are new to it tie with each other, or with inOrder each ranks
// behind the members that have its score by then.
func (b *Board) Set(s *Selection, members [][]byte, scores []float64, inOrder bool) (n int, err error) {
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
		if b.isBanned(member) {
			continue
		}
		if inOrder && b.def.Ties != ByMember {
			precedence = b.behindEquals(target, s.place, scores[i])
		}
		b.correct(opCorrect, member, target, s.place, scores[i], precedence)
		n++
	}
	return n, nil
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
