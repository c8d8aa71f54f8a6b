package board

import "github.com/rankd/rankd/internal/base/codec"

// This file is all that the package knows of format 3. What it does not mention is
// as in the present format.

const format3FirstEntry = 6 // the kind of item

// DecodeFormat3 is [Decode] for a snapshot of format 3.
func DecodeFormat3(d *codec.Decoder) (*Board, error) {
	b := New()
	def := decodeDefinition(d)
	line := decodeTimeline(d, &def)
	if b.clock = d.Int(); d.Err != nil {
		return nil, d.Err
	}
	b.reshape(def, line)
	b.history.isUnknown = true
	b.stamp, b.earliest, b.finalBy, b.forgottenBy = d.Uint(), d.Int(), d.Int(), d.Int()
	b.magnitude, b.fractional, b.rollAt = d.Float(), d.Bool(), d.Int()
	for _, k := range b.storedBuckets() {
		k.incomplete = d.Bool()
	}
	if b.trending != nil {
		b.trending.completeAt = d.Int()
	}
	if d.Err != nil {
		return nil, d.Err
	}
	return b, b.decodeItems(d, format3FirstEntry, b.storedSets())
}

// ReplayFormat3 is [Board.Replay] for a journal of format 3.
func (b *Board) ReplayFormat3(journal []byte) error {
	err := b.replay(journal, b.decodeFormat3Operation)
	b.history = settingHistory{isUnknown: true}
	return err
}

func (b *Board) decodeFormat3Operation(d *codec.Decoder, op uint64) (apply func()) {
	switch op {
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
