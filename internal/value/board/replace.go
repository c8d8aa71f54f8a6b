package board

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/rankd/rankd/internal/value/zset"
)

// A Replacement is the set that RANK.REPLACE will put in place of a bucket's. It is made beside
// that, in as many steps as the caller likes, and the board may be written to between them. The result
// is the same as if it had all been made at the end, which is what replay does.
type Replacement struct {
	slot
	place         Place
	source, order *zset.Set
	// precedence is for a member that is new to the bucket. If that is current, newer ones follow it.
	precedence uint64
	isCurrent  bool

	set       zset.Shared
	placed    int                // how many members of order are done
	taken     int                // of source
	free      map[float64]uint64 // for each score, the first precedence behind those placed
	highest   uint64             // of the precedences that have been placed
	magnitude float64

	former  queue     // the bucket's members at the start
	touched queue     // members that have been written to since they were done
	special []zset.ID // members whose extras, groups or details may need attention

	isAbandoned atomic.Bool
}

// NewReplacement starts to make a bucket hold the members of a source, the first of sets, and no others.
// If there is a second, the order, those with equal scores will rank as they do in that; any that it
// lacks are treated as by [Board.Set]. Neither set may change until the end.
func (b *Board) NewReplacement(s *Selection, sets ...*zset.Set) (*Replacement, error) {
	source := sets[0]
	target, err := b.slotOf(s)
	if err != nil {
		return nil, err
	}
	for _, rank := range [...]int{0, source.CountThrough(MaxScore)} {
		if rank == source.Len() {
			break
		}
		if member, score := source.At(rank); math.Abs(score) > MaxScore {
			return nil, fmt.Errorf("the score of %s is not between -2^53 and 2^53", quote(member))
		}
	}
	return b.newReplacement(target, s.place, sets, b.newPrecedence(target)), nil
}

func (b *Board) newReplacement(s slot, p Place, sets []*zset.Set, precedence uint64) *Replacement {
	r := &Replacement{slot: s, source: sets[0], order: nobody, precedence: precedence, isCurrent: s.bounds.holds(b.clock)}
	r.place = Place{p.Dimension, bytes.Clone(p.Group)}
	if len(sets) > 1 && b.def.Ties != ByMember {
		r.order, r.free = sets[1], map[float64]uint64{}
	}
	if k := b.bucketIn(s); b.extras != nil || k.annex != nil {
		r.former.push(k.sheet.clone())
	}
	w := &b.editRare().work
	w.replacements = append(w.replacements, r)
	return r
}

// Abandon says that a replacement will not be used. It needs no lock.
func (r *Replacement) Abandon() { r.isAbandoned.Store(true) }

// MayContinue reports whether a replacement is still good for a selection.
func (b *Board) MayContinue(r *Replacement, s *Selection) bool {
	target, err := b.slotOf(s)
	return err == nil && target == r.slot && r.isCurrent == r.bounds.holds(b.clock) &&
		!r.isAbandoned.Load() && slices.Contains(b.rare.replacements, r)
}

// touch tells the replacements that a member has changed: in a bucket or, for no address, in some other way.
func (b *Board) touch(id zset.ID, a address) {
	for _, r := range b.rare.replacements {
		switch {
		case a != r.address && a != (address{}):
		case r.order != nobody && a == r.address:
			r.Abandon() // a place depends on those before it
		default:
			r.touched.ids = append(r.touched.ids, id)
		}
	}
}

func (b *Board) pruneReplacements() {
	if len(b.rare.replacements) > 0 {
		b.rare.replacements = slices.DeleteFunc(b.rare.replacements, func(r *Replacement) bool { return r.isAbandoned.Load() })
	}
}

// abandonReplacements follows a change that may concern any member.
func (b *Board) abandonReplacements() {
	for _, r := range b.rare.replacements {
		r.Abandon()
	}
}

// PrepareReplace is [Board.Prepare] for [Board.Replace].
func (b *Board) PrepareReplace(r *Replacement) *Task {
	// Catching up with the writes of the meantime must outrun them.
	isReady := b.advance(r, 2*unnoticed+r.touched.len()/16)
	if isReady {
		return nil
	}
	return pause
}

// advance handles up to limit members.
func (b *Board) advance(r *Replacement, limit int) (isReady bool) {
	n := min(limit, r.order.Len()-r.placed)
	for member := range r.order.Ascend(r.placed, r.placed+n) {
		b.placeInOrder(r, member)
	}
	r.placed, limit = r.placed+n, limit-n

	n = min(limit, r.source.Len()-r.taken)
	for member, score := range r.source.Ascend(r.taken, r.taken+n) {
		r.magnitude += math.Abs(score)
		b.take(r, member, score)
	}
	r.taken, limit = r.taken+n, limit-n

	n = min(limit, r.former.len())
	r.former.drain(n, func(id zset.ID) { b.noteIfSpecial(r, id) })
	r.touched.drain(limit-n, func(id zset.ID) {
		b.noteIfSpecial(r, id)
		if score, found := r.source.Score(b.names.Name(id)); found {
			b.take(r, b.names.Name(id), score)
		}
	})
	return limit > n && r.touched.isEmpty()
}

// fresh returns the precedence of a member that is new to the bucket, given that of the first.
func (b *Board) fresh(r *Replacement, first uint64) uint64 {
	if r.isCurrent && b.def.Ties != ByTiebreak {
		return max(first, r.highest+1)
	}
	return first
}

// placeInOrder puts a member of order behind those with its score that came before it. It keeps its tie time or
// tiebreak wherever that fits, so putting back what a bucket already holds changes nothing.
func (b *Board) placeInOrder(r *Replacement, member []byte) {
	score, found := r.source.Score(member)
	if !found || b.isBanned(member) {
		return
	}
	precedence := b.fresh(r, b.withRoomBehind(r.precedence))
	id := b.reserveName(member)
	if old, found := b.entryAt(r.slot, r.place, id); found && b.def.tie(old.Tie) != noTiebreak {
		precedence = b.def.tie(old.Tie)
	}
	precedence = max(precedence, r.free[score])
	r.free[score], r.highest = precedence+1, max(r.highest, precedence)
	b.stage(r, zset.Entry{ID: id, Score: score, Tie: b.def.tie(precedence)})
}

// take puts in a member of source, unless order has.
func (b *Board) take(r *Replacement, member []byte, score float64) {
	if _, isPlaced := r.order.Score(member); isPlaced || b.isBanned(member) {
		return
	}
	e := zset.Entry{ID: b.reserveName(member), Score: score, Tie: b.def.tie(b.fresh(r, r.precedence))}
	if old, found := b.entryAt(r.slot, r.place, e.ID); found {
		e.Tie = old.Tie
	}
	b.stage(r, e)
}

// reserveName returns the ID of a member that may never get an entry.
func (b *Board) reserveName(member []byte) zset.ID {
	id, added := b.names.Add(member)
	if added {
		b.departOne(id)
	}
	return id
}

func (b *Board) stage(r *Replacement, e zset.Entry) {
	e.Score += 0 // not -0
	b.noteScore(e)
	b.ranked().Put(&r.set, e)
	b.noteIfSpecial(r, e.ID)
}

func (b *Board) noteIfSpecial(r *Replacement, id zset.ID) {
	k, x := b.bucketIn(r.slot), b.extraOf(id)
	if x != nil && (x.voters != nil || !k.has(id) && !b.isInSpan(id)) || k.annex != nil && (!r.set.Has(id) || r.endsDetail(k, id)) {
		r.special = append(r.special, id)
	}
}

// endsDetail reports whether a member has a detail, and is to get another score.
func (r *Replacement) endsDetail(k *bucket, id zset.ID) bool {
	if k.detail(Place{}, id) == nil {
		return false
	}
	old, _ := k.set.Get(id)
	e, _ := r.set.Get(id)
	return old.Score != e.Score
}

// isInSpan reports whether a member is present in a way that time cannot end.
func (b *Board) isInSpan(id zset.ID) bool {
	return slices.ContainsFunc(b.spans, func(k bucket) bool { return k.has(id) })
}

// Replace completes a replacement, and returns how many members of its source were not banned. The
// journal does not hold them: [Board.Replay] must be given the same sets.
func (b *Board) Replace(r *Replacement) (n int, err error) {
	b.advance(r, math.MaxInt)
	if b.mayOverflow(r.magnitude) || r.place.Dimension == leagueDimension {
		for member, score := range r.source.All() {
			if err := b.checkCorrection(member, r.slot, r.place, score); err != nil {
				return 0, err
			}
		}
	}
	n = r.set.Len()
	b.replace(r)
	return n, nil
}

// replace is the operation.
func (b *Board) replace(r *Replacement) {
	journal := b.note(opReplace)
	r.encode(journal)
	r.place.encode(journal)
	journal.Uint(r.precedence)

	r.Abandon()
	b.pruneReplacements()
	b.abandonReplacements()
	if r.set.Len() > 0 {
		b.account(r.magnitude, min(r.bounds.end-1, b.clock))
	}
	if r.isCurrent {
		b.advanceStamp(b.fresh(r, r.precedence))
	}
	if !r.place.isMain() || b.isLeagueSlot(r.slot) {
		b.replaceEach(r)
	} else {
		b.replaceWhole(r)
	}
}

// replaceEach is for a group, or a period with cohorts.
// The others are removed last, so that those who stay keep their metadata and voters.
func (b *Board) replaceEach(r *Replacement) {
	for member := range r.source.All() {
		id, isNamed := b.names.Find(member)
		if e, found := r.set.Get(id); isNamed && found {
			b.readmit(id)
			// A cohort has tie times of its own, which only order overrides.
			_, isPlaced := r.order.Score(member)
			if !isPlaced {
				e.Tie = b.def.tie(b.fresh(r, r.precedence))
			}
			b.setScore(r.slot, r.place, e, !isPlaced)
		}
	}
	for _, id := range b.bucketIn(r.slot).members() {
		if !r.set.Has(id) {
			b.removeFrom(r.slot, r.place, id)
		}
	}
}

// replaceWhole swaps the main rankings. It attends to the few members that need more, and leaves the
// windows and the freeing of names to the background.
func (b *Board) replaceWhole(r *Replacement) {
	k := b.open(r.slot)
	for _, id := range slices.Collect(b.concealedIDs) {
		if e, found := r.set.Get(id); found {
			b.ranked().Delete(&r.set, id)
			b.readmit(id)
			b.setScore(r.slot, Place{}, e, false)
		} else {
			b.removeFrom(r.slot, Place{}, id)
		}
	}
	slices.Sort(r.special)
	for _, id := range slices.Compact(r.special) {
		switch {
		case r.set.Has(id):
			b.readmit(id)
			b.voidVotes(id, r.slot, Place{})
			if r.endsDetail(k, id) {
				k.setDetail(Place{}, id, nil)
			}
		case k.sheet.has(id):
			b.removeFrom(r.slot, Place{}, id)
		}
	}
	k.tidy()
	old := sheet{set: k.set}
	k.set = r.set
	b.dropMerges(func(f *fold) bool { return f.covers(r.address) })
	for f := range b.folds {
		if f.covers(r.address) {
			f.stale.push(old.clone())
			f.stale.push(sheet{set: k.set.Clone()})
		}
	}
	b.depart(old)
	b.noteWrite(k)
}
