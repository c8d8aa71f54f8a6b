package board

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/rankd/rankd/internal/value/zset"
)

// MaxSealID is the most bytes in the ID of a seal.
const MaxSealID = 1024

// Seal makes a closed period or span stay as it reads. It reports whether this call has done so, or
// an earlier one with the same id, which may be nil.
func (b *Board) Seal(s *Selection, id []byte) (isSealer bool, _ error) {
	target, err := b.slotNamed(s)
	switch {
	case err != nil:
		return false, err
	case !s.place.isMain():
		return false, errors.New("a period is sealed with all its groups: leave out the part from the / on")
	case target.bounds.end == forever:
		return false, errors.New("all never closes, so it cannot be sealed")
	case target.bounds.end > b.clock:
		return false, fmt.Errorf("only what has closed can be sealed, and that %s ends at %s", s.view.name, formatTime(target.bounds.end))
	case isEmptyID(id):
		return false, errors.New("ID is empty: give the worker's or the payout's own ID, or leave ID out")
	case len(id) > MaxSealID:
		return false, fmt.Errorf("the ID of a seal has at most %d bytes", MaxSealID)
	}
	if k := b.bucketIn(target); k.isSealed() {
		return id != nil && bytes.Equal(id, k.notes.sealID), nil
	}
	b.seal(target, id)
	return true, nil
}

// seal is the operation.
func (b *Board) seal(s slot, id []byte) {
	s.encode(b.note(opSeal, id))
	n := b.open(s).editNotes()
	for id := range b.concealedIDs {
		if n.shadow.has(id) {
			b.voidVotes(id, s, Place{Dimension: everyDimension})
		}
	}
	b.depart(n.shadow)
	n.isSealed, n.sealID, n.shadow = true, bytes.Clone(id), sheet{}
	b.abandonReplacements()
}

// unseal opens a bucket again that the clock has gone back into, or to before.
func (b *Board) unseal(k *bucket) {
	if k.isSealed() && k.end > b.clock {
		k.notes.isSealed, k.notes.sealID = false, nil
		k.sheet = b.resorted(&k.sheet)
		for id := range b.concealedIDs {
			b.toShadow(k, id)
		}
	}
}

// resorted returns a copy of a sealed sheet that may be written to. In the original, a placeholder
// stands where the forgotten name belonged.
func (b *Board) resorted(s *sheet) (c sheet) {
	if b.rare.placeholders == 0 {
		return s.clone()
	}
	for p, set := range s.sets {
		b.ranker().install(&c, p, b.ranked().Build(slices.Collect(set.All), false))
	}
	for h := range s.details {
		c.setDetail(h.Place, h.ID, h.detail)
	}
	return c
}

// Forget erases a member from everything, and reports whether the board had its name anywhere.
func (b *Board) Forget(member []byte) (found bool) {
	id, isNamed := b.names.Find(member)
	found = isNamed && (b.isPresent(id) || b.hasDivision(id)) || b.isBanned(member) || b.rare.concealed.Has(member)
	if isNamed && b.isKept(id) {
		b.replaceInSealed(member)
	}
	b.Erase(member)
	b.Conceal(member, false)
	b.Ban(member, false)
	return found
}

// replaceInSealed is the operation that gives a member's ranks in sealed buckets to a placeholder.
func (b *Board) replaceInSealed(member []byte) {
	b.note(opPlaceholder, member)
	id, isNamed := b.names.Find(member)
	var sealed []*bucket
	for k := range b.allBuckets {
		if isNamed && k.isSealed() && k.has(id) {
			sealed = append(sealed, k)
		}
	}
	if sealed == nil {
		return
	}
	placeholder := b.enter(b.nextPlaceholder())
	b.setFractional(placeholder, b.isFractional(id))
	for _, k := range sealed {
		b.ranker().rename(&k.sheet, id, placeholder)
		b.noteWrite(k)
	}
	for _, id := range [...]zset.ID{id, placeholder} {
		b.refoldEverywhere(id)
	}
	b.departOne(id)
}

// nextPlaceholder returns a name that no member has.
func (b *Board) nextPlaceholder() []byte {
	for r := b.editRare(); ; {
		r.placeholders++
		name := fmt.Appendf(nil, "(forgotten %d)", r.placeholders)
		if id, isNamed := b.names.Find(name); !isNamed || !b.isKept(id) {
			return name
		}
	}
}
