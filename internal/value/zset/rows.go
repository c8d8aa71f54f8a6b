package zset

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// rows are entries in order, each an ID, a score and a tie. A field is a signed number of as
// few bytes as its column needs, so a whole score and a time take about 8 bytes, not 16.
//
// A header comes first: the base that ties are counted from, and the width of each column. It
// also lets every field be read as the end of an 8-byte word.
type rows []byte

const (
	rowsHeader = 8 + 3
	floatWidth = 8 // a column of scores this wide holds doubles
)

// A layout is what a header says.
type layout struct {
	base           uint64
	id, score, tie uint8
}

func (l layout) stride() int { return int(l.id + l.score + l.tie) }

func widthOf(n int64) uint8 { return uint8(bits.Len64(uint64(n^n>>63))/8 + 1) }

// covering returns the narrowest layout that takes what l does, and an entry.
func (l layout) covering(e Entry) layout {
	if l.id == 0 {
		l.base = e.Tie
	}
	score := uint8(floatWidth)
	if whole := int64(e.Score); math.Abs(e.Score) <= 1<<53 && math.Float64bits(float64(whole)) == math.Float64bits(e.Score) {
		score = widthOf(whole)
	}
	return layout{l.base, max(l.id, widthOf(int64(e.ID))), max(l.score, score), max(l.tie, widthOf(int64(e.Tie-l.base)))}
}

// A table is rows whose header has been read.
type table struct {
	rows rows
	layout
}

// makeTable returns a table of n rows that have yet to be written.
func makeTable(l layout, n int) table {
	size := rowsHeader + n*l.stride()
	r := binary.LittleEndian.AppendUint64(slices.Grow(rows(nil), size), l.base)
	return table{append(r, l.id, l.score, l.tie)[:size], l}
}

// rowsOf encodes entries that are in order.
func rowsOf(entries []Entry) rows {
	if len(entries) == 0 {
		return nil
	}
	var l layout
	for _, e := range entries {
		l = l.covering(e)
	}
	t := makeTable(l, len(entries))
	for row, e := range entries {
		t.write(row, e)
	}
	return t.rows
}

func (r rows) table() table {
	if r == nil {
		return table{}
	}
	return table{r, layout{binary.LittleEndian.Uint64(r), r[8], r[9], r[10]}}
}

func (r rows) len() int {
	if r == nil {
		return 0
	}
	return int(uint32(len(r)-rowsHeader) / uint32(r[8]+r[9]+r[10]))
}

func (t *table) offset(row int) int { return rowsHeader + row*t.stride() }

// field reads the number that ends at an offset.
func (r rows) field(end int, width uint8) int64 {
	return int64(binary.LittleEndian.Uint64(r[end-8:])) >> ((64 - 8*width) & 63)
}

// setField writes the number that begins at an offset, and returns its end.
func (r rows) setField(start int, width uint8, n uint64) (end int) {
	end = start + int(width)
	word, shift := r[end-8:end], (64-8*width)&63
	binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)&(1<<shift-1)|n<<shift)
	return end
}

func (t *table) idAt(row int) ID { return ID(t.rows.field(t.offset(row)+int(t.id), t.id)) }

func (t *table) read(row int) Entry {
	end := t.offset(row + 1)
	score := t.rows.field(end-int(t.tie), t.score)
	e := Entry{t.idAt(row), float64(score), t.base + uint64(t.rows.field(end, t.tie))}
	if t.score == floatWidth {
		e.Score = math.Float64frombits(uint64(score))
	}
	return e
}

// write needs an entry that the layout covers.
func (t *table) write(row int, e Entry) {
	score := math.Float64bits(e.Score)
	if t.score != floatWidth {
		score = uint64(int64(e.Score))
	}
	at := t.rows.setField(t.offset(row), t.id, uint64(e.ID))
	at = t.rows.setField(at, t.score, score)
	t.rows.setField(at, t.tie, e.Tie-t.base)
}

// scan looks at each row in turn for an ID.
func (t *table) scan(id ID) (row int, found bool) {
	r, width, stride := t.rows, t.id, t.stride()
	for end := rowsHeader + int(width); end < len(r); row, end = row+1, end+stride {
		if r.field(end, width) == int64(id) {
			return row, true
		}
	}
	return 0, false
}

func (t *table) remove(row int) { t.rows = slices.Delete(t.rows, t.offset(row), t.offset(row+1)) }

func (t *table) insert(row int, e Entry) {
	if l := t.covering(e); l != t.layout || len(t.rows)+t.stride() > cap(t.rows) {
		n := t.rows.len()
		grown := makeTable(l, n+1+n/8)
		for i := range n {
			grown.write(i, t.read(i))
		}
		*t = table{grown.rows[:grown.offset(n)], l}
	}
	t.rows = t.rows[:len(t.rows)+t.stride()]
	copy(t.rows[t.offset(row+1):], t.rows[t.offset(row):])
	t.write(row, e)
}
