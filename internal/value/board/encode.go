package board

import (
	"iter"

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
	itemGap
	itemStanding
	itemWithdrawn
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
	buckets := b.storedBuckets()
	for i, s := range b.storedSets() {
		if *s == nil {
			continue
		}
		for entry := range (*s).Entries {
			if i >= len(buckets) && !b.trending.has(entry.ID, b.clock) {
				continue
			}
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
	for pair, arrival := range b.remembered(b.ids) {
		if item(itemID, pair) {
			e.Float(arrival)
		}
	}
	for pair, arrival := range b.remembered(b.offs) {
		if at, _ := b.offTimes.Score(pair); item(itemOff, pair) {
			e.Float(arrival)
			e.Float(at)
		}
	}
	e.Uint(itemEnd)
	e.Uint(items)
}

// remembered yields the pairs of ids or offs that are not forgotten.
func (b *Board) remembered(memory *zset.Set) iter.Seq2[[]byte, float64] {
	return memory.Ascend(memory.CountThrough(float64(b.memoryHorizon())), memory.Len())
}

func (b *Board) encodeExtras(e *codec.Encoder, item func(kind int, name []byte) bool) {
	for id := range b.names.All {
		if x := b.extraOf(id); x != nil && b.isPresent(id) {
			b.encodeExtra(e, x, func(kind int) bool { return item(kind, b.names.Name(id)) })
		}
	}
}

func (b *Board) encodeExtra(e *codec.Encoder, x *extra, item func(kind int) bool) {
	if x.meta != nil && item(itemMeta) {
		e.Bytes(x.meta)
	}
	if x.voters == nil {
		return
	}
	for voter, at := range x.voters.All() {
		if !item(itemVoter) {
			return
		}
		e.Bytes(voter)
		e.Float(at)
	}
	for _, g := range b.trimGaps(x) {
		if item(itemGap) {
			g.address.encode(e)
			g.interval.encode(e)
		}
	}
	for voter, v := range x.exceptions().standing {
		if item(itemStanding) {
			e.Bytes([]byte(voter))
			b.trimBallot(v).encode(e)
		}
	}
	for voter, ballots := range x.exceptions().withdrawn {
		if ballots = editWithdrawn(ballots, b.trimBallot); len(ballots) > 0 && item(itemWithdrawn) {
			e.Bytes([]byte(voter))
			encodeList(e, ballots, ballot.encode)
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
		encodeList(e, k.gaps, interval.encode)
	}
	if b.trending != nil {
		e.Int(b.trending.completeAt)
		e.Int(b.trending.votesFrom)
	}
	e.Bool(b.history.isUnknown)
	encodeList(e, b.history.past, setting.encode)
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

func (i interval) encode(e *codec.Encoder) {
	e.Int(i.from)
	e.Int(i.to)
}

func (v ballot) encode(e *codec.Encoder) {
	e.Int(v.at)
	encodeList(e, v.in, address.encode)
}

func (s setting) encode(e *codec.Encoder) {
	e.Bytes([]byte(s.name))
	e.Bytes([]byte(s.value))
}

func encodeList[T any](e *codec.Encoder, list []T, encode func(T, *codec.Encoder)) {
	e.Uint(uint64(len(list)))
	for _, element := range list {
		encode(element, e)
	}
}
