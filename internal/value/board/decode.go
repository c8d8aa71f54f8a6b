package board

import (
	"bytes"
	"fmt"
	"math"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/period"
	"github.com/rankd/rankd/zset"
)

// Decode reads what Encode wrote. If items are missing it returns the rest, along
// with an error.
func Decode(d *codec.Decoder) (*Board, error) {
	b := New()
	if b.decodeHeader(d); d.Err != nil {
		return nil, d.Err
	}
	sets := b.storedSets()
	entries := make([][]zset.Entry, len(sets))
	// seen[id] is 1 more than the last set that the member was in. It keeps out
	// repeats, which a bulk build would not notice.
	seen := dict.MakeColumn[int32]()
	items, last := uint64(0), 0
	for kind := d.Below(itemEntry + len(sets)); kind != itemEnd; kind = d.Below(itemEntry + len(sets)) {
		items++
		if kind < itemEntry {
			b.decodeItem(d, kind)
			continue
		}
		name, score, tie, i := d.Bytes(), d.Float(), b.def.tie(d.Uint()), kind-itemEntry
		if math.IsInf(score, 0) {
			d.Fail()
		}
		if d.Err != nil {
			break
		}
		id, _ := b.names.Add(name)
		if i < last || *seen.Extend(id) == int32(i+1) {
			d.Fail()
			break
		}
		last, *seen.Extend(id) = i, int32(i+1)
		entries[i] = append(entries[i], zset.Entry{ID: id, Score: score, Tie: tie})
	}
	want := d.Uint()

	for i, s := range sets {
		if len(entries[i]) > 0 {
			ties := b.def.setTies()
			if b.trending != nil && s == &b.trending.recency {
				ties = zset.NoTies
			}
			b.drop(*s)
			*s, entries[i] = b.names.NewSet(ties, entries[i]...), nil
		}
	}
	for i := range b.windows {
		b.rebuild(&b.windows[i])
	}
	b.inferLeap()
	switch {
	case d.Err != nil:
		return b, fmt.Errorf("the board is cut short after %d entries, votes and IDs", items)
	case items != want:
		return b, fmt.Errorf("%d of the board's %d entries, votes and IDs are lost", want-items, want)
	}
	return b, nil
}

func (b *Board) decodeHeader(d *codec.Decoder) {
	def := decodeDefinition(d)
	line := decodeTimeline(d, &def)
	if b.clock = d.Int(); d.Err != nil {
		return
	}
	b.reshape(def, line)
	b.stamp, b.earliest, b.finalBy, b.forgottenBy = d.Uint(), d.Int(), d.Int(), d.Int()
	b.magnitude, b.fractional, b.rollAt = d.Float(), d.Bool(), d.Int()
	for _, k := range b.storedBuckets() {
		k.incomplete = d.Bool()
	}
	if b.trending != nil {
		b.trending.completeAt = d.Int()
	}
}

func (b *Board) decodeItem(d *codec.Decoder, kind int) {
	name := d.Bytes()
	id, isMember := b.names.Find(name)
	switch kind {
	case itemMeta:
		if meta := d.Bytes(); isMember && len(meta) > 0 {
			b.editExtra(id).meta = bytes.Clone(meta)
		}
	case itemVoter:
		if voter, at := d.Bytes(), d.Float(); isMember && d.Err == nil {
			b.votersOf(id).Add(voter, at)
		}
	case itemBanned:
		if d.Err == nil {
			b.banned.Add(name)
		}
	case itemID:
		b.ids.Add(name, d.Float())
	case itemOff:
		b.offs.Add(name, d.Float())
		b.offTimes.Add(name, d.Float())
	}
}

func decodeDefinition(d *codec.Decoder) Definition {
	words := make([]string, d.Below(8*MaxViews))
	for i := range words {
		words[i] = string(d.Bytes())
	}
	def, err := Parse(words)
	if err != nil {
		d.Fail()
	}
	return def
}

// decodeTimeline reads a timeline, which must have the tracks that def needs.
func decodeTimeline(d *codec.Decoder, def *Definition) (line timeline) {
	for unit := range units {
		n, needed := d.Below(MaxKeep+3), def.retained(unit)
		if n > needed+1 || n == 1 || (n == 0) != (needed == 0) {
			d.Fail()
		}
		for i, bound := 0, int64(0); i < n && d.Err == nil; i++ {
			next := bound + d.Int()
			if i > 0 && next <= bound {
				d.Fail()
			}
			bound, line[unit] = next, append(line[unit], next)
		}
	}
	return line
}

// decodeAddress reads the address of a bucket that the board must have.
func (b *Board) decodeAddress(d *codec.Decoder) address {
	a := address{string(d.Bytes()), period.Unit(d.Below(int(units))), d.Int()}
	if b.bucketAt(a) == nil {
		d.Fail()
	}
	return a
}

func decodeScore(d *codec.Decoder) float64 {
	score := d.Float()
	if math.Abs(score) > MaxScore {
		d.Fail()
	}
	return score
}
