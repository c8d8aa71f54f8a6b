package board

import (
	"fmt"
	"math"
	"slices"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/paged"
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
	return b, b.decodeItems(d, itemEntry, b.otherSets(), (*entryLoader).decodeItem)
}

// decodeItems reads all that follows a header. The kinds from firstEntry on are entries: of the slots,
// and then of some other sets. decodeItem reads the rest.
func (b *Board) decodeItems(d *codec.Decoder, firstEntry int, others []storedSet, decodeItem func(*entryLoader, *codec.Decoder, int)) error {
	l := &entryLoader{board: b, others: others, slots: b.slotsBefore(len(b.tracks)), seen: dict.MakeColumn[int32]()}
	items, kinds := uint64(0), firstEntry+l.slots+len(others)
	for kind := d.Below(kinds); kind != itemEnd; kind = d.Below(kinds) {
		items++
		if kind < firstEntry {
			decodeItem(l, d, kind)
		} else {
			l.decodeEntry(d, d.Bytes(), kind-firstEntry, Place{})
		}
	}
	want := d.Uint()
	l.flush()
	b.rebuildDerived()
	switch {
	case d.Err != nil:
		return fmt.Errorf("the board ends early, after %d entries, votes and IDs", items)
	case items != want:
		return fmt.Errorf("%d of the board's %d entries, votes and IDs are lost", want-items, want)
	}
	return nil
}

// An entryLoader builds each set as soon as it has all its entries, so that it holds only one set's.
type entryLoader struct {
	board  *Board
	slots  int
	others []storedSet

	// The set in hand:
	number  int
	place   Place
	entries []zset.Entry
	// seen[id] is how many sets had been built when the member was last met, plus 1. It keeps out
	// repeats, which a bulk build would not notice.
	seen  paged.Array[int32]
	built int32
}

func (b *Board) decodeEntry(d *codec.Decoder) zset.Entry {
	e := zset.Entry{Score: d.Float(), Tie: b.def.tie(d.Uint())}
	if math.IsInf(e.Score, 0) {
		d.Fail()
	}
	return e
}

// decodeEntry reads the score and the tie of a member of a set.
func (l *entryLoader) decodeEntry(d *codec.Decoder, name []byte, number int, p Place) {
	b := l.board
	e := b.decodeEntry(d)
	if d.Err != nil {
		return
	}
	if number != l.number || p.compare(l.place) != 0 || len(l.entries) == 0 {
		l.flush()
		l.number, l.place = number, p
		if k := l.bucket(number); k != nil && k.setAt(p).Len() > 0 {
			d.Fail()
			return
		}
	}
	e.ID, _ = b.names.Add(name)
	seen := l.seen.Extend(e.ID)
	if *seen == l.built+1 {
		d.Fail()
		return
	}
	*seen, l.entries = l.built+1, append(l.entries, e)
	if number < l.slots+len(b.rare.hidden) {
		b.noteScore(e)
	}
}

// bucket returns nil for a set that belongs to none.
func (l *entryLoader) bucket(number int) *bucket {
	if number < l.slots {
		return l.board.open(l.board.slotNumber(number))
	}
	return l.others[number-l.slots].bucket
}

// flush builds the set in hand.
func (l *entryLoader) flush() {
	if len(l.entries) == 0 {
		return
	}
	switch b, k := l.board, l.bucket(l.number); {
	case k == nil:
		s := l.others[l.number-l.slots]
		*s.set = zset.Order{Names: &b.names, Ties: s.ties}.Build(l.entries, false)
	case k.isSealed():
		b.ranker().install(&k.sheet, l.place, b.ranked().BuildInOrder(l.entries))
	default:
		b.ranker().install(&k.sheet, l.place, b.ranked().Build(l.entries, k.end <= b.clock))
	}
	l.entries, l.built = l.entries[:0], l.built+1
}

// slotNumber undoes numberOf.
func (b *Board) slotNumber(number int) slot {
	if number < len(b.spans) {
		return b.spanSlot(number)
	}
	n := 0
	for number >= b.slotsBefore(n+1) {
		n++
	}
	return b.periodSlot(n, b.line.grids[n].periods[number-b.slotsBefore(n)])
}

// rebuildDerived makes anew all that follows from the state, and that a snapshot leaves out.
func (b *Board) rebuildDerived() {
	for i := range b.windows {
		w := &b.windows[i]
		w.release()
		w.now.start, w.next = b.line.gridOf(w.now.series).last(w.length).start, nil
		b.rebuild(w.now)
	}
	if b.trending != nil {
		b.rebuildNext()
	}
	b.findRollAt()
	b.estimateFreeAt()
	b.scheduleFreezing(b.clock)
}

// decodeViews reads the start of a header: the definition, the timeline and the clock.
func (b *Board) decodeViews(d *codec.Decoder, decodeTimeline func(*codec.Decoder, *Definition) *timeline) {
	def := decodeDefinition(d)
	line, now := decodeTimeline(d, def), decodeClock(d)
	if d.Err == nil {
		b.setClock(now)
		b.reshape(def, line)
	}
}

func (b *Board) decodeHeader(d *codec.Decoder) {
	b.decodeViews(d, decodeTimeline)
	var a alterations
	for _, at := range b.storedTimes(&a) {
		*at = d.Int()
	}
	if b.trusted < 0 || b.trusted > b.clock {
		d.Fail()
	}
	b.stamp, b.magnitude = d.Uint(), d.Float()
	for d.Bool() {
		if s := b.decodeSlot(d); d.Err == nil {
			b.open(s).decodeMarks(d)
		}
	}
	if hidden := decodeList(d, b.decodeHiddenBucket); hidden != nil {
		b.editRare().hidden = hidden
	}
	if b.trending != nil {
		b.trending.completeAt, b.trending.votesFrom = d.Int(), d.Int()
	}
	a.history.isUnknown, a.history.past = d.Bool(), decodeList(d, decodeSetting)
	if d.Bool() {
		b.recent = &recent{key: hashKey(decodeFixed(d, len(hashKey{})))}
	}
	if placeholders := d.Below(math.MaxInt); placeholders > 0 {
		b.editRare().placeholders = placeholders
	}
	a.lateDimensions = decodeList(d, func(d *codec.Decoder) Dimension { return Dimension{string(d.Bytes()), d.Int()} })
	if !a.isNone() {
		b.editRare().alterations = a
	}
	if b.def.League != nil {
		b.decodeLeagueHeader(d)
	}
}

func (l *entryLoader) decodeItem(d *codec.Decoder, kind int) {
	switch b := l.board; kind {
	case itemInGroup, itemInShadow, itemDetail:
		l.decodeAnnexItem(d, kind)
	case itemDivision, itemOutcome:
		b.decodeLeagueItem(d, kind)
	case itemBanned, itemBannedVoter, itemConcealed:
		if name := d.Bytes(); d.Err == nil {
			b.editRare().listOf(kind).Add(name)
		}
	case itemOffsets:
		b.decodeOffsets(d)
	case itemID:
		if id, arrival := b.decodeFingerprint(d), decodeClock(d); d.Err == nil {
			b.recent.ids = b.recent.ids.add(id, struct{}{}, arrival)
		}
	case itemOff:
		if off, arrival, at := b.decodeFingerprint(d), decodeClock(d), d.Int(); d.Err == nil {
			b.recent.offs = b.recent.offs.add(off, at, arrival)
		}
	default:
		b.decodeExtraItem(d, kind, d.Bytes())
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
	case itemVoterGroups:
		voter, groups := d.Bytes(), codec.NewDecoder(d.Bytes())
		if _, stands := x.voteTime(voter); stands {
			x.setGroups(voter, decodeList(groups, decodePlace))
		}
	case itemGap:
		e := x.editExceptions()
		e.gaps = append(e.gaps, gap{decodeSpot(d), decodeInterval(d)})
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

// decodeTimeline reads a grid for each series that def retains.
func decodeTimeline(d *codec.Decoder, def *Definition) *timeline {
	grids := make([]grid, len(def.retentions))
	for n, r := range def.retentions {
		grids[n] = decodeGrid(d, r)
	}
	if d.Err != nil {
		return nil
	}
	return shareTimeline(grids)
}

func decodeGrid(d *codec.Decoder, r retention) grid {
	bounds, start := d.Below(r.periods+2), d.Int()
	if bounds < 2 {
		d.Fail()
		return grid{}
	}
	g := grid{r.series, make([]interval, bounds-1)}
	for i := range g.periods {
		end := start + d.Int()
		if end <= start {
			d.Fail()
		}
		g.periods[i], start = interval{start, end}, end
	}
	return g
}

func decodeAddress(d *codec.Decoder) address {
	return address{series{string(d.Bytes()), period.Unit(d.Below(math.MaxUint8))}, d.Int()}
}

// decodeSlot reads the address of a period or a span that the board must have.
func (b *Board) decodeSlot(d *codec.Decoder) slot {
	s, found := b.slotAt(decodeAddress(d))
	if !found {
		d.Fail()
	}
	return s
}

// decodeFixed reads a string that must have so many bytes, and returns that many.
func decodeFixed(d *codec.Decoder, size int) []byte {
	if text := d.Bytes(); len(text) == size {
		return text
	}
	d.Fail()
	return make([]byte, size)
}

func (b *Board) requireKey(d *codec.Decoder) {
	if b.recent == &noRecent {
		d.Fail()
	}
}

func (b *Board) decodeFingerprint(d *codec.Decoder) fingerprint {
	b.requireKey(d)
	f := fingerprint(decodeFixed(d, len(fingerprint{})))
	if f == (fingerprint{}) {
		d.Fail()
	}
	return f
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

func (k *bucket) decodeMarks(d *codec.Decoder) {
	k.setLacks(d.Bool(), decodeList(d, decodeInterval))
	if d.Bool() {
		k.editNotes().isSealed, k.notes.sealID = true, slices.Clone(d.Bytes())
	}
}

func decodeSpot(d *codec.Decoder) spot {
	return spot{decodeAddress(d), string(d.Bytes()), string(d.Bytes())}
}

func (b *Board) decodeHiddenBucket(d *codec.Decoder) hiddenBucket {
	a := decodeAddress(d)
	k := hiddenBucket{a.series, bucket{interval: interval{a.start, decodeClock(d)}}, d.Int()}
	k.decodeMarks(d)
	if b.line.index(a.series) < 0 {
		d.Fail()
	}
	return k
}

func decodeInterval(d *codec.Decoder) interval { return interval{d.Int(), d.Int()} }
func decodeBallot(d *codec.Decoder) ballot     { return ballot{d.Int(), decodeList(d, decodeSpot)} }
func decodeSetting(d *codec.Decoder) setting   { return setting{string(d.Bytes()), string(d.Bytes())} }

func decodeList[T any](d *codec.Decoder, decode func(*codec.Decoder) T) (list []T) {
	for n := d.Uint(); n > 0 && d.Err == nil; n-- {
		list = append(list, decode(d))
	}
	return list
}
