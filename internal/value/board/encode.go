package board

import (
	"iter"
	"slices"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/value/set"
	"github.com/rankd/rankd/internal/value/zset"
)

// In a snapshot, a board is a header and then items. Each item says what it is
// and is complete in itself, so a lost chunk costs only the items in it. Windows
// are left out, and folded again on loading.
//
// These numbers are part of the file format. An entry has itemEntry plus the
// number of its set.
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
	itemVoterGroups
	itemFormer // wraps one of the items of an extra
	itemBannedVoter
	itemConcealed
	itemInGroup
	itemInShadow
	itemDetail
	itemDivision
	itemOutcome
	itemOffsets
	itemEntry
)

// A storedSet is a set whose entries are in a snapshot.
type storedSet struct {
	number int // in the format's order
	set    *zset.Shared
	ties   zset.Ties
	bucket *bucket // of which it is the main ranking, or nil
}

// numberOf returns a slot's position among [Board.slots].
func (b *Board) numberOf(s slot) int {
	if s.isSpan() {
		return s.n
	}
	return b.slotsBefore(s.n) + b.line.grids[s.n].index(s.start)
}

// slotsBefore counts the spans, and the periods of the first n series.
func (b *Board) slotsBefore(n int) int {
	count := len(b.spans)
	for _, g := range b.line.grids[:n] {
		count += len(g.periods)
	}
	return count
}

// storedSets returns those of the buckets, and then the others, in the format's order.
func (b *Board) storedSets() (sets []storedSet) {
	for s, k := range b.buckets {
		sets = append(sets, storedSet{b.numberOf(s), &k.set, b.def.setTies(), k})
	}
	slices.SortFunc(sets, func(s, other storedSet) int { return s.number - other.number })
	return append(sets, b.otherSets()...)
}

// otherSets returns the stored sets that belong to no slot.
func (b *Board) otherSets() (sets []storedSet) {
	first, ties := b.slotsBefore(len(b.tracks)), b.def.setTies()
	add := func(s *zset.Shared, ties zset.Ties, k *bucket) {
		sets = append(sets, storedSet{first + len(sets), s, ties, k})
	}
	for i := range b.rare.hidden {
		add(&b.rare.hidden[i].set, ties, &b.rare.hidden[i].bucket)
	}
	if t := b.trending; t != nil {
		for _, pair := range [...][2]*zset.Shared{{&t.scores, &t.recency}, {&t.faded.scores, &t.faded.recency}, {&t.earlier.scores, &t.earlier.recency}} {
			add(pair[0], ties, nil)
			add(pair[1], zset.NoTies, nil)
		}
	}
	return sets
}

// storedEntries yields what a set would hold if Maintain had nothing left to do.
func (b *Board) storedEntries(s storedSet) iter.Seq[zset.Entry] {
	return func(yield func(zset.Entry) bool) {
		for e := range s.set.All {
			if b.staysIn(s, e.ID) && !yield(e) {
				return
			}
		}
		t := b.trending
		if t == nil || s.set != &t.faded.scores && s.set != &t.faded.recency {
			return
		}
		for rank := t.lapsed(&t.recency, b.trusted); rank < b.overdue(); rank++ {
			e := t.recency.At(rank)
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
	for _, s := range b.storedSets() {
		for entry := range b.storedEntries(s) {
			if !item(itemEntry+s.number, b.names.Name(entry.ID)) {
				return
			}
			b.encodeEntry(e, entry)
		}
		if s.bucket != nil {
			b.encodeAnnexes(e, item, s.number, s.bucket)
		}
	}
	if b.def.League != nil {
		b.encodeDivisions(e, item)
	}
	b.encodeExtras(e, item)
	for _, kind := range [...]int{itemBanned, itemBannedVoter, itemConcealed} {
		for name := range b.rare.listOf(kind).From(0) {
			item(kind, name)
		}
	}
	b.encodeOffsets(e, item)
	ids, offs, forgottenBy := b.recent.ids, b.recent.offs, b.trustedHorizons().forgottenBy
	for place, arrival := range ids.since(forgottenBy) {
		if item(itemID, ids.at(place).fingerprint[:]) {
			e.Int(arrival)
		}
	}
	for place, arrival := range offs.since(forgottenBy) {
		if item(itemOff, offs.at(place).fingerprint[:]) {
			e.Int(arrival)
			e.Int(offs.at(place).value)
		}
	}
	e.Break()
	e.Uint(itemEnd)
	e.Uint(items)
}

func (b *Board) encodeEntry(e *codec.Encoder, entry zset.Entry) {
	e.Float(entry.Score)
	e.Uint(b.def.tie(entry.Tie))
}

// listOf returns the names that are items of a kind.
func (r *rare) listOf(kind int) *set.Set {
	switch kind {
	case itemBannedVoter:
		return &r.bannedVoters
	case itemConcealed:
		return &r.concealed
	}
	return &r.banned
}

func (b *Board) encodeExtras(e *codec.Encoder, item itemWriter) {
	for id := range b.withExtras {
		x := b.extraOf(id)
		if !b.isKept(id) {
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
	for voter, groups := range x.exceptions().groups.From(0) {
		if item(itemVoterGroups) {
			e.Bytes(voter)
			e.Bytes(groups)
		}
	}
	for _, g := range b.trimGaps(x) {
		if item(itemGap) {
			g.in.encode(e)
			g.encode(e)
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
	b.line.encode(e)
	e.Int(b.recorded)
	for _, at := range b.storedTimes(&b.rare.alterations) {
		e.Int(*at)
	}
	e.Uint(b.stamp)
	e.Float(b.magnitude)
	for s, k := range b.buckets {
		if k.isMarked() {
			e.Bool(true)
			s.encode(e)
			k.encodeMarks(e)
		}
	}
	e.Bool(false)
	encodeList(e, b.rare.hidden, hiddenBucket.encode)
	if b.trending != nil {
		e.Int(b.trending.completeAt)
		e.Int(b.trending.votesFrom)
	}
	e.Bool(b.rare.history.isUnknown)
	encodeList(e, b.rare.history.past, setting.encode)
	e.Bool(b.recent != &noRecent)
	if b.recent != &noRecent {
		e.Bytes(b.recent.key[:])
	}
	e.Uint(uint64(b.rare.placeholders))
	encodeList(e, b.rare.lateDimensions, func(d Dimension, e *codec.Encoder) {
		e.Bytes([]byte(d.Name))
		e.Int(d.Since)
	})
	if b.def.League != nil {
		b.encodeLeagueHeader(e)
	}
}

// storedTimes returns the header's instants that follow the clock, in the format's order.
func (b *Board) storedTimes(a *alterations) [9]*int64 {
	return [...]*int64{
		&b.trusted, &b.earliest, &b.latest, &a.alteredAt, &a.grownAt,
		&a.floor.finalBy, &a.floor.forgottenBy, &a.earlierFloor.finalBy, &a.earlierFloor.forgottenBy,
	}
}

// encodeMarks writes what the bucket may be missing, and its seal.
func (k *bucket) encodeMarks(e *codec.Encoder) {
	e.Bool(k.isIncomplete())
	encodeList(e, k.gaps(), interval.encode)
	e.Bool(k.isSealed())
	if k.isSealed() {
		e.Bytes(k.notes.sealID)
	}
}

func (k hiddenBucket) encode(e *codec.Encoder) {
	address{k.series, k.start}.encode(e)
	e.Int(k.end)
	e.Int(k.expiry)
	k.encodeMarks(e)
}

func (line *timeline) encode(e *codec.Encoder) {
	for _, g := range line.grids {
		e.Uint(uint64(len(g.periods) + 1))
		e.Int(g.periods[0].start)
		for _, p := range g.periods {
			e.Int(p.end - p.start)
		}
	}
}

func (a address) encode(e *codec.Encoder) {
	e.Bytes([]byte(a.name))
	e.Uint(uint64(a.unit))
	e.Int(a.start)
}

func (s spot) encode(e *codec.Encoder) {
	s.address.encode(e)
	s.place().encode(e)
}

func (i interval) encode(e *codec.Encoder) {
	e.Int(i.start)
	e.Int(i.end)
}

func (v ballot) encode(e *codec.Encoder) {
	e.Int(v.at)
	encodeList(e, v.in, spot.encode)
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
