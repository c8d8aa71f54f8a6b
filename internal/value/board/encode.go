package board

import (
	"iter"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/value/zset"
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
	itemFormer // wraps one of the items of an extra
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

// A storedSet is a set whose entries are in a snapshot.
type storedSet struct {
	set  **zset.Set // to nil, if it has never had an entry
	ties zset.Ties
}

// storedSets returns them in the format's order.
func (b *Board) storedSets() (sets []storedSet) {
	ties := b.def.setTies()
	for _, k := range b.storedBuckets() {
		sets = append(sets, storedSet{&k.set, ties})
	}
	for _, t := range b.hidden {
		for i := range t {
			sets = append(sets, storedSet{&t[i].set, ties})
		}
	}
	if t := b.trending; t != nil {
		sets = append(sets,
			storedSet{&t.scores, ties}, storedSet{&t.recency, zset.NoTies},
			storedSet{&t.faded.scores, ties}, storedSet{&t.faded.recency, zset.NoTies},
			storedSet{&t.earlier.scores, ties}, storedSet{&t.earlier.recency, zset.NoTies})
	}
	return sets
}

// storedEntries yields what a set would hold if Maintain had nothing left to do.
func (b *Board) storedEntries(s storedSet) iter.Seq[zset.Entry] {
	return func(yield func(zset.Entry) bool) {
		if *s.set != nil {
			for e := range (*s.set).Entries {
				if b.staysIn(s, e.ID) && !yield(e) {
					return
				}
			}
		}
		t := b.trending
		if t == nil || s.set != &t.faded.scores && s.set != &t.faded.recency {
			return
		}
		for rank := t.lapsed(t.recency, b.trusted); rank < b.overdue(); rank++ {
			e := t.recency.EntryAt(rank)
			score, found := t.scoreOf(e.ID)
			if s.set == &t.faded.scores {
				e = score.Entry
			}
			if _, isMoved := t.faded.get(e.ID); found && !isMoved && !yield(e) {
				return
			}
		}
	}
}

// staysIn reports whether Maintain would leave a member in a set.
func (b *Board) staysIn(s storedSet, id zset.ID) bool {
	t := b.trending
	if t == nil {
		return true
	}
	isHiddenIn := func(f *fadedSet) bool {
		score, found := f.get(id)
		return found && t.takes(score.last, b.trusted)
	}
	switch s.set {
	case &t.scores, &t.recency:
		return t.has(id, b.clock)
	case &t.faded.scores, &t.faded.recency:
		return isHiddenIn(&t.faded)
	case &t.earlier.scores, &t.earlier.recency:
		return isHiddenIn(&t.earlier)
	}
	return true
}

// Digest gives add the facts that make up the board's state, in no fixed order. Each is
// valid until add returns. Two boards that have caught up with the same Time have the same
// facts if they have the same state, whatever their memory holds.
func (b *Board) Digest(add func(fact []byte)) {
	// The facts are the header and the items of a snapshot.
	b.Encode(&codec.Encoder{Limit: 1, Spill: func(fact []byte) error {
		add(fact)
		return nil
	}})
}

// Encode writes the board's state to a snapshot, hidden parts included. It only reads
// the board, which need not have caught up.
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
		for entry := range b.storedEntries(s) {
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
	e.Break()
	e.Uint(itemEnd)
	e.Uint(items)
}

// remembered yields the pairs of ids or offs that are remembered or hidden.
func (b *Board) remembered(memory *zset.Set) iter.Seq2[[]byte, float64] {
	return memory.Ascend(countThrough(memory, b.trustedHorizons().forgottenBy), memory.Len())
}

func (b *Board) encodeExtras(e *codec.Encoder, item func(kind int, name []byte) bool) {
	for id := range b.names.All {
		x := b.extraOf(id)
		if x == nil || !b.isKept(id) {
			continue
		}
		b.encodeExtra(e, x, func(kind int) bool { return item(kind, b.names.Name(id)) })
		written := uint64(0) // lives, of which an empty one is none
		for _, l := range x.exceptions().former {
			if l.until <= b.trusted {
				continue
			}
			index := written
			b.encodeExtra(e, l.extra, func(kind int) bool {
				if !item(itemFormer, b.names.Name(id)) {
					return false
				}
				written = index + 1
				e.Uint(index)
				e.Int(l.until)
				e.Uint(uint64(kind))
				return true
			})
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
		ballots = editWithdrawn(ballots, b.trimBallot)
		if len(ballots) > 0 && item(itemWithdrawn) {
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
	e.Int(b.recorded)
	for _, at := range b.storedTimes() {
		e.Int(*at)
	}
	e.Uint(b.stamp)
	e.Float(b.magnitude)
	e.Bool(b.fractional)
	for _, k := range b.storedBuckets() {
		k.encodeLacks(e)
	}
	for _, t := range b.hidden {
		encodeList(e, t, encodeHiddenBucket)
	}
	if b.trending != nil {
		e.Int(b.trending.completeAt)
		e.Int(b.trending.votesFrom)
	}
	e.Bool(b.history.isUnknown)
	encodeList(e, b.history.past, setting.encode)
}

// storedTimes returns the header's instants that follow the clock, in the format's order.
func (b *Board) storedTimes() []*int64 {
	return []*int64{
		&b.trusted, &b.earliest, &b.latest, &b.alteredAt, &b.grownAt,
		&b.floor.finalBy, &b.floor.forgottenBy, &b.earlierFloor.finalBy, &b.earlierFloor.forgottenBy,
	}
}

// encodeLacks writes what the bucket may be missing.
func (k *bucket) encodeLacks(e *codec.Encoder) {
	e.Bool(k.incomplete)
	encodeList(e, k.gaps, interval.encode)
}

func encodeHiddenBucket(k bucket, e *codec.Encoder) {
	interval{k.start, k.end}.encode(e)
	e.Int(k.expiry)
	k.encodeLacks(e)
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
