package board

import (
	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/value/zset"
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
	b.decodeViews(d)
	b.history.isUnknown = true
	b.trusted, b.latest, b.alteredAt = b.clock, b.clock, b.clock
	b.stamp, b.earliest, b.floor = d.Uint(), d.Int(), horizons{d.Int(), d.Int()}
	b.magnitude, b.fractional = d.Float(), d.Bool()
	d.Int() // the next roll-over

	var sets []storedSet
	ties := b.def.setTies()
	for _, k := range b.storedBuckets() {
		k.incomplete, sets = d.Bool(), append(sets, storedSet{&k.set, ties})
	}
	if t := b.trending; t != nil {
		t.completeAt = d.Int()
		sets = append(sets, storedSet{&t.scores, ties}, storedSet{&t.next, ties}, storedSet{&t.recency, zset.NoTies})
	}
	if d.Err != nil {
		return nil, d.Err
	}
	return b, b.decodeItems(d, format3FirstEntry, sets)
}

// ReplayFormat3 is [Board.Replay] for a journal of format 3, which needs no Time.
func (b *Board) ReplayFormat3(journal []byte) error {
	b.clock = b.recorded
	err := b.replay(journal, b.decodeFormat3Operation)
	b.history = settingHistory{isUnknown: true}
	return err
}

func (b *Board) decodeFormat3Operation(d *codec.Decoder, op uint64) (apply func()) {
	switch op {
	case opClock:
		return b.decodeFormat3Clock(d)
	case opDefine:
		def := decodeDefinition(d)
		line := decodeTimeline(d, &def)
		return func() { b.reshape(def, line) }
	case format3Roll:
		line := decodeTimeline(d, &b.def)
		return func() { b.roll(line) }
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
		line = new(decodeTimeline(d, &b.def))
	}
	if b.def.Views == nil {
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
	at, in := int64(score), []address(nil)
	for a := range b.takers(at) {
		in = append(in, a)
	}
	if b.trending.takes(at, b.clock) {
		in = append(in, trendingAddress)
	}
	b.setStanding(x, voter, at, at, in)
}
