package board

import (
	"iter"

	"github.com/rankd/rankd/internal/value/zset"
)

// What RANK.HIDE does is called concealing here, since hidden means what a jump of the clock has taken.
//
// A concealed member's holdings lie in the shadow of each bucket, a second sheet that no view reads and
// that takes its events as the first would. A sealed bucket has none. The trending view keeps
// everyone's scores, and is read through a copy without them.

func (b *Board) isConcealed(id zset.ID) bool {
	return b.rare.concealed.Len() > 0 && b.rare.concealed.Has(b.names.Name(id))
}

func shownSheet(k *bucket) *sheet { return &k.sheet }

// sheetOf returns the sheet of a bucket in which a member's holdings lie, for reading.
func (b *Board) sheetOf(k *bucket, id zset.ID) *sheet {
	switch {
	case !b.isConcealed(id) || k.isSealed():
		return &k.sheet
	case k.notes == nil:
		return &noSheet
	}
	return &k.notes.shadow
}

// editSheetOf is sheetOf for writing.
func (b *Board) editSheetOf(k *bucket, id zset.ID) *sheet {
	if b.isConcealed(id) {
		return &k.editNotes().shadow
	}
	return &k.sheet
}

// sheetsOf returns sheetOf for one member.
func (b *Board) sheetsOf(id zset.ID) func(*bucket) *sheet {
	return func(k *bucket) *sheet { return b.sheetOf(k, id) }
}

// concealedIDs yields those of the concealed members that have one.
func (b *Board) concealedIDs(yield func(zset.ID) bool) {
	for member := range b.Concealed() {
		if id, found := b.names.Find(member); found && !yield(id) {
			return
		}
	}
}

// Concealed yields the members that RANK.HIDE has hidden. They are valid until the next change.
func (b *Board) Concealed() iter.Seq[[]byte] { return b.rare.concealed.From(0) }

// Conceal takes a member out of every view or shows it again, and reports whether that is a change.
func (b *Board) Conceal(member []byte, on bool) (changed bool) {
	if b.rare.concealed.Has(member) == on {
		return false
	}
	b.conceal(member, on)
	return true
}

// conceal is the operation.
func (b *Board) conceal(member []byte, on bool) {
	b.note(opConceal, member).Bool(on)
	setMembership(&b.editRare().concealed, member, on)
	b.abandonReplacements()
	id, found := b.names.Find(member)
	if !found {
		return
	}
	for k := range b.allBuckets {
		switch {
		case k.isSealed():
		case on:
			b.toShadow(k, id)
		case k.notes != nil:
			b.ranker().transfer(&k.notes.shadow, &k.sheet, id)
			b.noteWrite(k)
		}
	}
	b.refoldEverywhere(id)
	b.showTrending(id)
}

func (b *Board) toShadow(k *bucket, id zset.ID) {
	if k.sheet.has(id) {
		b.ranker().transfer(&k.sheet, &k.editNotes().shadow, id)
		b.noteWrite(k)
	}
}

// shownTrending returns the trending scores of the members that are not concealed.
func (b *Board) shownTrending() *zset.Shared {
	t := b.trending
	if b.rare.concealed.Len() == 0 {
		t.dropShown()
		return &t.scores
	}
	if t.shown == nil {
		t.shown = new(t.scores.Clone())
		for id := range b.concealedIDs {
			b.ranked().Delete(t.shown, id)
		}
	}
	return t.shown
}

// showTrending has that copy follow a change to a member.
func (b *Board) showTrending(id zset.ID) {
	t := b.trending
	if t == nil || t.shown == nil {
		return
	}
	if e, found := t.scores.Get(id); found && !b.isConcealed(id) {
		b.ranked().Put(t.shown, e)
	} else {
		b.ranked().Delete(t.shown, id)
	}
}

func (t *trending) dropShown() {
	if t.shown != nil {
		t.shown.Release()
		t.shown = nil
	}
}

// AsIfShown returns what Read has returned, with a member in it that may be concealed. Call release after use.
func (b *Board) AsIfShown(s *Selection, r Ranking, member []byte) (_ Ranking, release func()) {
	id, found := b.names.Find(member)
	if !found || !b.isConcealed(id) || s.IsVoters() || s.isSums {
		return r, func() {}
	}
	var with sheet
	var h holding
	if s.view.kind == trendingView {
		with.set = b.shownTrending().Clone()
		h.Entry, found = b.trending.scores.Get(id)
	} else {
		with.set = r.sheet.setAt(s.place).Clone()
		h, found = b.def.fold(b.bucketsOf(s), s.place, id, b.sheetsOf(id))
	}
	if found {
		b.ranker().put(&with, holding{Entry: h.Entry, detail: h.detail})
	}
	return b.rankingOf(s, &with, Place{}), with.release
}
