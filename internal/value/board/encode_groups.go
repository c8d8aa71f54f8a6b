package board

import (
	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/value/zset"
)

// This file writes and reads the parts of a snapshot that only boards with groups, details,
// concealed members or a league have.

func (p Place) encode(e *codec.Encoder) {
	e.Bytes([]byte(p.Dimension))
	e.Bytes(p.Group)
}

func decodePlace(d *codec.Decoder) Place { return Place{string(d.Bytes()), d.Bytes()} }

// decodeKnownPlace reads one whose dimension the board must have.
func (b *Board) decodeKnownPlace(d *codec.Decoder) Place {
	dimension, group := d.Bytes(), d.Bytes()
	switch {
	case len(dimension) == 0:
		return Place{}
	case string(dimension) == leagueDimension && b.def.League != nil:
		return Place{leagueDimension, group}
	}
	p := b.def.Place(dimension, group)
	if b.def.checkPlaces([]Place{p}) != nil {
		d.Fail()
	}
	return p
}

// An itemWriter begins an item with its kind and a name, and reports whether to go on.
type itemWriter func(kind int, name []byte) bool

// encodeAnnexes writes all of a bucket but its main ranking.
func (b *Board) encodeAnnexes(e *codec.Encoder, item itemWriter, number int, k *bucket) {
	for i, s := range k.sheets() {
		kind := [...]int{itemInGroup, itemInShadow}[i]
		for p, set := range s.sets {
			if p.isMain() && kind == itemInGroup {
				continue
			}
			for entry := range set.All {
				if item(kind, b.names.Name(entry.ID)) {
					e.Uint(uint64(number))
					p.encode(e)
					b.encodeEntry(e, entry)
				}
			}
		}
		for h := range s.details {
			if item(itemDetail, b.names.Name(h.ID)) {
				e.Uint(uint64(number))
				h.encode(e)
				e.Bytes(h.detail)
			}
		}
	}
}

// decodeAnnexItem reads what encodeAnnexes wrote.
func (l *entryLoader) decodeAnnexItem(d *codec.Decoder, kind int) {
	b := l.board
	name, number, p := d.Bytes(), d.Below(l.slots+len(b.rare.hidden)), b.decodeKnownPlace(d)
	if kind == itemInGroup {
		l.decodeEntry(d, name, number, p)
		return
	}
	l.flush()
	if kind == itemDetail {
		if id, found := b.names.Find(name); found && d.Err == nil {
			detail := d.Bytes()
			for _, s := range l.bucket(number).sheets() {
				if s.setAt(p).Has(id) {
					s.setDetail(p, id, detail)
				}
			}
		} else {
			d.Bytes()
		}
		return
	}
	if e := b.decodeEntry(d); d.Err == nil {
		e.ID, _ = b.names.Add(name)
		b.noteScore(e)
		b.ranker().put(&l.bucket(number).editNotes().shadow, holding{Place: p, Entry: e})
	}
}

// encodeLeagueHeader writes the intakes, and those and the bounds of the results that a jump may have caused.
func (b *Board) encodeLeagueHeader(e *codec.Encoder) {
	encodeList(e, b.rare.league.intakes, intake.encode)
	_, doubtful, _ := b.trustedResults()
	encodeList(e, doubtful, func(r result, e *codec.Encoder) {
		r.encode(e)
		encodeList(e, r.intakes, intake.encode)
	})
}

func (in intake) encode(e *codec.Encoder) {
	e.Uint(uint64(in.cohort))
	e.Uint(uint64(in.members))
}

func decodeIntake(d *codec.Decoder) intake { return intake{d.Below(zset.MaxLen), d.Below(zset.MaxLen)} }

func (b *Board) decodeLeagueHeader(d *codec.Decoder) {
	l := b.rare.league
	l.intakes = decodeList(d, decodeIntake)
	l.results = decodeList(d, func(d *codec.Decoder) result {
		return result{interval: interval{decodeClock(d), decodeClock(d)}, intakes: decodeList(d, decodeIntake)}
	})
}

func (b *Board) encodeDivisions(e *codec.Encoder, item itemWriter) {
	_, doubtful, _ := b.trustedResults()
	for id := range b.names.All {
		if s := b.storedStanding(id); s != 0 && item(itemDivision, b.names.Name(id)) {
			e.Uint(uint64(s.division()))
			e.Int(s.since())
		}
		for i := range doubtful {
			if division := b.outcome(&doubtful[i], id); division > 0 && item(itemOutcome, b.names.Name(id)) {
				e.Uint(uint64(division))
				e.Uint(uint64(i))
			}
		}
	}
}

// decodeDivision reads one that the board's league must have.
func (b *Board) decodeDivision(d *codec.Decoder) int {
	division := d.Below(MaxDivisions + 1)
	if b.def.League == nil || division < 1 || division > b.def.League.Divisions {
		d.Fail()
	}
	return division
}

func (b *Board) decodeLeagueItem(d *codec.Decoder, kind int) {
	name, division := d.Bytes(), b.decodeDivision(d)
	if d.Err != nil {
		return
	}
	l := b.rare.league
	if kind == itemDivision {
		if since := decodeClock(d); d.Err == nil {
			id, _ := b.names.Add(name)
			l.setStanding(id, newStanding(division, since))
		}
	} else if i := d.Below(len(l.results)); d.Err == nil {
		id, _ := b.names.Add(name)
		b.untied().Put(&l.results[i].set, zset.Entry{ID: id, Score: float64(division)})
	}
}
