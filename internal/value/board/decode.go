package board

import (
	"fmt"
	"math"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/value/zset"
	"github.com/rankd/rankd/period"
)

// Decode reads what Encode wrote. If items are missing it returns the rest, along
// with an error.
func Decode(d *codec.Decoder) (*Board, error) {
	b := New()
	b.decodeHeader(d)
	if d.Err != nil {
		return nil, d.Err
	}
	return b, b.decodeItems(d, itemEntry, b.storedSets())
}

// decodeItems reads all that follows a header. The kinds from firstEntry on are entries of sets.
func (b *Board) decodeItems(d *codec.Decoder, firstEntry int, sets []storedSet) error {
	entries := make([][]zset.Entry, len(sets))
	// seen[id] is 1 more than the last set that the member was in. It keeps out
	// repeats, which a bulk build would not notice.
	seen := dict.MakeColumn[int32]()
	items, last := uint64(0), 0
	for kind := d.Below(firstEntry + len(sets)); kind != itemEnd; kind = d.Below(firstEntry + len(sets)) {
		items++
		if kind < firstEntry {
			b.decodeItem(d, kind)
			continue
		}
		name, score, tie, i := d.Bytes(), d.Float(), b.def.tie(d.Uint()), kind-firstEntry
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
			b.drop(*s.set)
			*s.set, entries[i] = b.names.NewSet(s.ties, entries[i]...), nil
		}
	}
	b.rebuildDerived()
	switch {
	case d.Err != nil:
		return fmt.Errorf("the board ends early, after %d entries, votes and IDs", items)
	case items != want:
		return fmt.Errorf("%d of the board's %d entries, votes and IDs are lost", want-items, want)
	}
	return nil
}

// rebuildDerived makes anew all that follows from the state, and that a snapshot leaves out.
func (b *Board) rebuildDerived() {
	for i := range b.windows {
		b.rebuild(&b.windows[i])
	}
	if b.trending != nil {
		b.rebuildNext()
	}
	b.findRollAt()
	b.estimateFreeAt()
}

// decodeViews reads the start of a header: the definition, the timeline and the clock.
func (b *Board) decodeViews(d *codec.Decoder) {
	def := decodeDefinition(d)
	line, now := decodeTimeline(d, &def), decodeClock(d)
	if d.Err == nil {
		b.setClock(now)
		b.reshape(def, line)
	}
}

func (b *Board) decodeHeader(d *codec.Decoder) {
	b.decodeViews(d)
	for _, at := range b.storedTimes() {
		*at = d.Int()
	}
	if b.trusted < 0 || b.trusted > b.clock {
		d.Fail()
	}
	b.stamp, b.magnitude, b.fractional = d.Uint(), d.Float(), d.Bool()
	for _, k := range b.storedBuckets() {
		k.decodeLacks(d)
	}
	for unit := range b.hidden {
		b.hidden[unit] = decodeList(d, decodeHiddenBucket)
		if len(b.hidden[unit]) > 0 && len(b.tracks[unit]) == 0 {
			d.Fail()
		}
	}
	if b.trending != nil {
		b.trending.completeAt, b.trending.votesFrom = d.Int(), d.Int()
	}
	b.history.isUnknown, b.history.past = d.Bool(), decodeList(d, decodeSetting)
}

func (b *Board) decodeItem(d *codec.Decoder, kind int) {
	name := d.Bytes()
	switch kind {
	case itemBanned:
		if d.Err == nil {
			b.banned.Add(name)
		}
	case itemID:
		b.ids.Add(name, d.Float())
	case itemOff:
		b.offs.Add(name, d.Float())
		b.offTimes.Add(name, d.Float())
	default:
		b.decodeExtraItem(d, kind, name)
	}
}

func (b *Board) decodeExtraItem(d *codec.Decoder, kind int, member []byte) {
	x := new(extra) // which is thrown away, if the member's entries were lost
	id, isMember := b.names.Find(member)
	if isMember {
		x = b.editExtra(id)
	}
	if kind != itemFormer {
		x.decodeItem(d, kind)
		return
	}
	index, until, e := d.Uint(), d.Int(), x.editExceptions()
	if index >= uint64(len(e.former)) {
		e.former = append(e.former, formerLife{new(extra), until})
	}
	e.former[len(e.former)-1].decodeItem(d, d.Below(itemFormer))
	if isMember {
		b.trimFormer(id)
	}
}

func (x *extra) decodeItem(d *codec.Decoder, kind int) {
	if kind == itemMeta {
		x.meta = append([]byte(nil), d.Bytes()...)
		return
	}
	voters := x.editVoters()
	switch kind {
	case itemVoter:
		if voter, at := d.Bytes(), d.Float(); d.Err == nil {
			voters.Add(voter, at)
		}
	case itemGap:
		e := x.editExceptions()
		e.gaps = append(e.gaps, gap{decodeAddress(d), decodeInterval(d)})
	case itemStanding:
		voter, v := d.Bytes(), decodeBallot(d)
		if _, stands := x.voteTime(voter); stands {
			x.editExceptions().standing[string(voter)] = v
		}
	case itemWithdrawn:
		x.editExceptions().setWithdrawn(string(d.Bytes()), decodeList(d, decodeBallot))
	default:
		d.Fail()
	}
}

func decodeDefinition(d *codec.Decoder) Definition {
	words := make([]string, d.Below(8*MaxViews))
	for i := range words {
		words[i] = string(d.Bytes())
	}
	def, err := parse(words, true)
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

func decodeAddress(d *codec.Decoder) address {
	return address{string(d.Bytes()), period.Unit(d.Below(int(units))), d.Int()}
}

// decodeBucket reads the address of a bucket that the board must have.
func (b *Board) decodeBucket(d *codec.Decoder) address {
	a := decodeAddress(d)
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

// decodePast reads a time that must not be after the board's.
func (b *Board) decodePast(d *codec.Decoder) int64 {
	at := d.Int()
	if at < 0 || at > b.clock {
		d.Fail()
	}
	return at
}

func decodeClock(d *codec.Decoder) int64 {
	now := d.Int()
	if now < 0 || now > maxClock {
		d.Fail()
	}
	return now
}

// maxClock is in the year 10000, which no real clock has passed, however wrong.
const maxClock = 253_402_300_800_000

func (k *bucket) decodeLacks(d *codec.Decoder) {
	k.incomplete, k.gaps = d.Bool(), decodeList(d, decodeInterval)
}

func decodeHiddenBucket(d *codec.Decoder) bucket {
	k := bucket{start: d.Int(), end: decodeClock(d), expiry: d.Int()}
	k.decodeLacks(d)
	return k
}

func decodeInterval(d *codec.Decoder) interval { return interval{d.Int(), d.Int()} }
func decodeBallot(d *codec.Decoder) ballot     { return ballot{d.Int(), decodeList(d, decodeAddress)} }
func decodeSetting(d *codec.Decoder) setting   { return setting{string(d.Bytes()), string(d.Bytes())} }

func decodeList[T any](d *codec.Decoder, decode func(*codec.Decoder) T) (list []T) {
	for n := d.Uint(); n > 0 && d.Err == nil; n-- {
		list = append(list, decode(d))
	}
	return list
}
