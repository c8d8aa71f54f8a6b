package board

import (
	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/zset"
)

// In a snapshot, a board is a header and then items. Each item says what it is
// and is complete in itself, so a lost chunk costs only the items in it. Windows
// are left out, and folded again on loading.
//
// These numbers are part of the file format. An entry has itemEntry plus the
// index of its set in storedSets.
const (
	itemEnd = iota
	itemMeta
	itemVoter
	itemBanned
	itemID
	itemOff
	itemEntry
)

// storedBuckets returns the buckets in the format's order.
func (b *Board) storedBuckets() (buckets []*bucket) {
	for _, v := range b.def.Views {
		if v.kind == spanView {
			buckets = append(buckets, b.bucketAt(address{span: v.name}))
		}
	}
	for _, t := range b.tracks {
		for i := range t {
			buckets = append(buckets, &t[i])
		}
	}
	return buckets
}

// storedSets returns the sets that are stored as entries, in the format's order.
func (b *Board) storedSets() (sets []**zset.Set) {
	for _, k := range b.storedBuckets() {
		sets = append(sets, &k.set)
	}
	if t := b.trending; t != nil {
		sets = append(sets, &t.scores, &t.next, &t.recency)
	}
	return sets
}

// Encode writes the board to a snapshot. It only reads the board.
func (b *Board) Encode(e *codec.Encoder) {
	b.encodeHeader(e)
	items := uint64(0)
	item := func(kind int, name []byte) bool {
		if !e.Break() {
			return false
		}
		items++
		e.Uint(uint64(kind))
		e.Bytes(name)
		return true
	}
	for i, s := range b.storedSets() {
		if *s == nil {
			continue
		}
		for entry := range (*s).Entries {
			if !item(itemEntry+i, b.names.Name(entry.ID)) {
				return
			}
			e.Float(entry.Score)
			e.Uint(b.def.tie(entry.Tie))
		}
	}
	b.encodeExtras(e, item)
	for member := range b.banned.From(0) {
		item(itemBanned, member)
	}
	for pair, arrival := range b.ids.All() {
		if item(itemID, pair) {
			e.Float(arrival)
		}
	}
	for pair, arrival := range b.offs.All() {
		if at, _ := b.offTimes.Score(pair); item(itemOff, pair) {
			e.Float(arrival)
			e.Float(at)
		}
	}
	e.Uint(itemEnd)
	e.Uint(items)
}

func (b *Board) encodeExtras(e *codec.Encoder, item func(kind int, name []byte) bool) {
	for id := range b.names.All {
		x := b.extraOf(id)
		if x == nil || !b.isPresent(id) {
			continue
		}
		if x.meta != nil && item(itemMeta, b.names.Name(id)) {
			e.Bytes(x.meta)
		}
		if x.voters == nil {
			continue
		}
		for voter, at := range x.voters.All() {
			if !item(itemVoter, b.names.Name(id)) {
				return
			}
			e.Bytes(voter)
			e.Float(at)
		}
	}
}

func (b *Board) encodeHeader(e *codec.Encoder) {
	b.def.encode(e)
	var line timeline
	for unit, t := range b.tracks {
		line[unit] = t.bounds()
	}
	line.encode(e)
	e.Int(b.clock)
	e.Uint(b.stamp)
	e.Int(b.earliest)
	e.Int(b.finalBy)
	e.Int(b.forgottenBy)
	e.Float(b.magnitude)
	e.Bool(b.fractional)
	e.Int(b.rollAt)
	for _, k := range b.storedBuckets() {
		e.Bool(k.incomplete)
	}
	if b.trending != nil {
		e.Int(b.trending.completeAt)
	}
}

func (d *Definition) encode(e *codec.Encoder) {
	words := d.Words()
	e.Uint(uint64(len(words)))
	for _, word := range words {
		e.Bytes([]byte(word))
	}
}

func (line *timeline) encode(e *codec.Encoder) {
	for _, bounds := range line {
		e.Uint(uint64(len(bounds)))
		previous := int64(0)
		for _, bound := range bounds {
			e.Int(bound - previous)
			previous = bound
		}
	}
}

func (a address) encode(e *codec.Encoder) {
	e.Bytes([]byte(a.span))
	e.Uint(uint64(a.unit))
	e.Int(a.start)
}
