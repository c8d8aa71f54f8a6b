package board

import (
	"encoding/binary"
	"math"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/period"
)

// This file is all that the package knows of format 3. What it does not mention is
// as in the present format. A board of format 3 hid nothing, so it trusts its clock.

const (
	format3FirstEntry = 6 // the kind of item
	format3Roll       = 3 // the operation
)

// DecodeFormat3 is [Decode] for a snapshot of format 3.
func DecodeFormat3(d *codec.Decoder) (*Board, error) {
	b := New()
	b.decodeViews(d, decodeFormat3Timeline)
	r := b.editRare()
	r.history.isUnknown = true
	b.trusted, b.latest, r.alteredAt = b.clock, b.clock, b.clock
	b.stamp, b.earliest, r.floor = d.Uint(), d.Int(), horizons{d.Int(), d.Int()}
	b.magnitude = d.Float()
	d.Bool() // whether any score is fractional
	d.Int()  // the next roll-over
	for s := range b.slots {
		if isIncomplete := d.Bool(); isIncomplete {
			b.open(s).editNotes().isIncomplete = true
		}
	}
	var others []storedSet
	if t, ties := b.trending, b.def.setTies(); t != nil {
		t.completeAt = d.Int()
		others = []storedSet{{set: &t.scores, ties: ties}, {set: &t.next, ties: ties}, {set: &t.recency}}
	}
	if d.Err != nil {
		return nil, d.Err
	}
	return b, b.decodeItems(d, format3FirstEntry, others, (*entryLoader).decodeFormat3Item)
}

// decodeFormat3Timeline reads one that has a count of 0 for each unit that is not retained.
func decodeFormat3Timeline(d *codec.Decoder, def *Definition) *timeline {
	var grids []grid
	for unit := range period.Year + 1 {
		if s := (series{unit: unit}); def.retained(s) > 0 {
			grids = append(grids, decodeGrid(d, retention{series: s, periods: def.retained(s)}))
		} else {
			d.Below(1)
		}
	}
	if d.Err != nil || len(grids) != len(def.retentions) {
		d.Fail()
		return nil
	}
	return shareTimeline(grids)
}

// decodeFormat3Item reads IDs and OFFs, which were whole pairs with times as doubles.
func (l *entryLoader) decodeFormat3Item(d *codec.Decoder, kind int) {
	b := l.board
	if kind != itemID && kind != itemOff {
		l.decodeItem(d, kind)
		return
	}
	b.needFormat3Key()
	r := b.recent
	if f, arrival := r.fingerprintOf(d.Bytes()), int64(d.Float()); kind == itemID {
		r.ids = r.ids.add(f, struct{}{}, arrival)
	} else {
		r.offs = r.offs.add(f, int64(d.Float()), arrival)
	}
}

// needFormat3Key makes a key of the nanosecond of the latest event and the sum of all values. A random one
// would give a folder another digest each time it is read.
func (b *Board) needFormat3Key() {
	if b.recent == &noRecent {
		b.recent = new(recent)
		binary.LittleEndian.PutUint64(b.recent.key[:], b.stamp)
		binary.LittleEndian.PutUint64(b.recent.key[8:], math.Float64bits(b.magnitude))
	}
}

// ReplayFormat3 is [Board.Replay] for a journal of format 3, which needs no Time.
func (b *Board) ReplayFormat3(journal []byte) error {
	b.clock = b.recorded
	err := b.replay(journal, b.decodeFormat3Operation)
	b.editRare().history = settingHistory{isUnknown: true}
	return err
}

func (b *Board) decodeFormat3Operation(d *codec.Decoder, op uint64) (apply func()) {
	switch op {
	case opClock:
		return b.decodeFormat3Clock(d)
	case opDefine:
		def := decodeDefinition(d)
		line := decodeFormat3Timeline(d, def)
		return func() { b.reshape(def, line) }
	case format3Roll:
		line := decodeFormat3Timeline(d, b.def)
		return func() { b.roll(line) }
	case opCorrect, opPlace:
		member, s, score, precedence := d.Bytes(), b.decodeSlot(d), decodeScore(d), d.Uint()
		return func() { b.correct(op, member, s, Place{}, score, precedence) }
	case opRemove:
		member, s := d.Bytes(), b.decodeSlot(d)
		return func() { b.remove(member, s, Place{}) }
	case opRemember:
		member, id := d.Bytes(), d.Bytes()
		return func() {
			b.needFormat3Key()
			b.rememberID(member, id)
		}
	case opVote: // after an opCount for each change of score
		member, voter, at := d.Bytes(), d.Bytes(), d.Float()
		return func() {
			b.setFormat3Voter(member, voter, at, true)
			b.forgetOff(member, voter)
		}
	case opUnvote:
		member, voter, at := d.Bytes(), d.Bytes(), d.Int()
		return func() {
			b.setFormat3Voter(member, voter, 0, false)
			b.needFormat3Key()
			b.rememberOff(member, voter, at)
		}
	}
	return b.decodeOperation(d, op)
}

// decodeFormat3Clock reads a time that rolls nothing over by itself. If it is earlier
// than the board's, it is a rewind, which takes its timeline from the roll-over that follows.
func (b *Board) decodeFormat3Clock(d *codec.Decoder) (apply func()) {
	now := decodeClock(d)
	if now >= b.clock {
		return func() {
			b.trust(now)
			b.setClock(now)
		}
	}
	var line *timeline
	if ahead := *d; ahead.Uint() == format3Roll {
		d.Uint()
		line = decodeFormat3Timeline(d, b.def)
	}
	if b.def == undefined {
		d.Fail()
	}
	return func() { b.turnBack(now, line) }
}

// setFormat3Voter adds or removes a voter, and changes no score.
func (b *Board) setFormat3Voter(member, voter []byte, score float64, on bool) {
	id, found := b.names.Find(member)
	if !found || !on && b.extraOf(id) == nil {
		return
	}
	x := b.editExtra(id)
	voters := x.editVoters()
	x.removeVoter(voter, ballot{})
	if !on {
		return
	}
	voters.Add(voter, score)
	at, in := int64(score), []spot(nil)
	for s := range b.takers(at, false).all {
		in = append(in, spot{address: s.address})
	}
	if b.trending.takes(at, b.clock) {
		in = append(in, trendingSpot)
	}
	b.setStanding(x, voter, at, at, in)
}
