package board

import (
	"bytes"
	"cmp"

	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/value/zset"
)

// An extra is what a member has besides its entries. It lasts for as long as the
// member is in some view.
type extra struct {
	meta   []byte    // never modified
	voters *zset.Set // by the time of each one's latest choice
	rare   *exceptions
	// owner is the one board that may modify it. Any other shares it with a clone.
	owner *owner
}

type owner struct{ _ byte } // not empty, so that each has its own address

func (b *Board) extraOf(id zset.ID) *extra {
	if b.extras == nil || !b.extras.Has(id) {
		return nil
	}
	return *b.extras.At(id)
}

// withExtras yields the members that have one.
func (b *Board) withExtras(yield func(zset.ID) bool) {
	if b.extras == nil {
		return
	}
	for id := range b.names.All {
		if b.extraOf(id) != nil && !yield(id) {
			return
		}
	}
}

func (b *Board) editExtra(id zset.ID) *extra {
	b.touch(id, address{})
	if b.extras == nil {
		b.extras, b.owner = new(dict.MakeColumn[*extra]()), new(owner)
	}
	old := b.extraOf(id)
	if old != nil && old.owner == b.owner {
		return old
	}
	x := old.cloneFor(b.owner)
	*b.extras.Extend(id) = x
	return x
}

// cloneFor also takes nil, for an empty extra.
func (x *extra) cloneFor(o *owner) *extra {
	c := &extra{owner: o}
	if x == nil {
		return c
	}
	c.meta = x.meta
	if x.voters != nil {
		c.voters = x.voters.Clone()
	}
	if x.rare != nil {
		c.rare = x.rare.cloneFor(o)
	}
	return c
}

func (x *extra) isEmpty() bool {
	e := x.exceptions()
	return x.meta == nil && !x.hasVoters() && len(e.gaps)+len(e.withdrawn) == 0
}

func (x *extra) hasVoters() bool { return x.voters != nil && x.voters.Len() > 0 }

// voteTime returns when a voter chose On, if that stands.
func (x *extra) voteTime(voter []byte) (at int64, stands bool) {
	if x == nil || x.voters == nil {
		return 0, false
	}
	score, stands := x.voters.Score(voter)
	return int64(score), stands
}

func (x *extra) editVoters() *zset.Set {
	if x.voters == nil {
		x.voters = new(zset.Set)
	}
	return x.voters
}

func (b *Board) setExtra(id zset.ID, x *extra) {
	if b.extraOf(id) != x {
		*b.extras.Extend(id) = x
	}
}

// isPresent reports whether a member is in any view.
func (b *Board) isPresent(id zset.ID) bool {
	for _, k := range b.buckets {
		if k.has(id) {
			return true
		}
	}
	return b.trending.has(id, b.clock)
}

// isUnsealed reports whether a member is in any view that is not sealed.
func (b *Board) isUnsealed(id zset.ID) bool {
	for _, k := range b.buckets {
		if !k.isSealed() && k.has(id) {
			return true
		}
	}
	return b.trending.has(id, b.clock)
}

// noExtra is what a member without one has. Nothing may write to it.
var noExtra extra

// extraNamed returns an empty extra if the member has none, or is in no view.
func (b *Board) extraNamed(member []byte) *extra {
	if id, found := b.names.Find(member); found && b.extraOf(id) != nil && b.isPresent(id) {
		return b.extraOf(id)
	}
	return &noExtra
}

// Meta returns a member's metadata, or nil.
func (b *Board) Meta(member []byte) []byte { return b.extraNamed(member).meta }

// SetMeta reports false, and does nothing, if the member is in no view.
func (b *Board) SetMeta(member, meta []byte) bool {
	id, found := b.names.Find(member)
	if !found || !b.isPresent(id) {
		return false
	}
	x := cmp.Or(b.extraOf(id), &noExtra)
	mayClearFormer := len(meta) == 0 && len(x.exceptions().former) > 0
	if !bytes.Equal(meta, x.meta) || mayClearFormer { // many clients send it with every event
		b.setMeta(member, meta)
	}
	return true
}

// enter returns the ID of a member that is about to get an entry.
func (b *Board) enter(member []byte) zset.ID {
	id, _ := b.names.Add(member)
	b.readmit(id)
	return id
}

// readmit has a member that had left start afresh, whether or not its memory has been freed yet.
func (b *Board) readmit(id zset.ID) {
	if b.extraOf(id) != nil && !b.isPresent(id) {
		b.startAfresh(id)
	}
}

// forget frees all that is left of a member that is in no bucket.
func (b *Board) forget(id zset.ID) {
	b.eraseTrending(id)
	for f := range b.folds {
		if f.isPending {
			b.refold(f, id)
		} else {
			b.ranker().take(&f.sheet, id)
		}
	}
	b.untied().Delete(&b.rare.returned, id)
	b.setExtra(id, nil)
	if b.isPinned() {
		b.departOne(id)
		return
	}
	b.setFractional(id, false)
	if b.needsName(id) {
		return
	}
	if l := b.rare.league; l != nil {
		l.setStanding(id, 0)
	}
	freed := b.names.Forget(id)
	if freed != dict.None && b.extras != nil {
		b.extras.Truncate(freed)
	}
	if b.names.Len() == 0 {
		b.extras = nil
	}
}

// freeUnused frees what a member no longer needs now that it has left a view, which may
// be everything.
func (b *Board) freeUnused(id zset.ID) {
	switch {
	case !b.names.Has(id):
	case b.isKept(id):
		b.trimExceptions(id)
	default:
		b.forget(id)
	}
}
