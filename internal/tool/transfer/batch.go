package transfer

import (
	"bytes"
	"iter"
	"slices"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/rowfile"
)

// A row remembers its file, for reports.
type row struct {
	rowfile.Row
	file     *string
	position int // in the whole input, for --top; rows of a JSON array may share a line
}

func (r row) clone() row {
	r.Member, r.ID, r.Meta = bytes.Clone(r.Member), bytes.Clone(r.ID), bytes.Clone(r.Meta)
	r.Voter, r.Detail, r.Groups = bytes.Clone(r.Voter), bytes.Clone(r.Detail), slices.Clone(r.Groups)
	for i, group := range r.Groups {
		r.Groups[i] = bytes.Clone(group)
	}
	return r
}

// A batch is rows of one file, packed as the spool keeps them.
type batch struct {
	codec.Encoder
	file *string
	rows int
}

// A batch is one round trip and one sync, so it is large. It is sent as several
// commands, and the server works on the first while the rest are on their way.
const (
	batchRows  = 32 << 10
	batchBytes = 1 << 20
)

func (b *batch) isFull() bool { return b.rows >= batchRows || len(b.Buffer) >= batchBytes }

func (b *batch) add(r *row) {
	b.Bytes(r.Member)
	b.Float(r.Score)
	b.Int(r.Time)
	b.Bytes(r.ID)
	b.Bytes(r.Meta)
	b.Uint(uint64(r.Line))
	b.addExtras(r)
	b.file, b.rows = r.file, b.rows+1
}

// addExtras takes one byte if the row has none.
func (b *batch) addExtras(r *row) {
	hasAny := len(r.Voter)+len(r.Detail)+len(r.Groups) > 0 || r.HasTiebreak
	b.Bool(hasAny)
	if !hasAny {
		return
	}
	b.Bytes(r.Voter)
	b.Bytes(r.Detail)
	b.Float(r.Tiebreak)
	b.Bool(r.HasTiebreak)
	b.Uint(uint64(len(r.Groups)))
	for _, group := range r.Groups {
		b.Bytes(group)
	}
}

func decodeExtras(d *codec.Decoder, r *rowfile.Row) {
	if !d.Bool() {
		return
	}
	r.Voter, r.Detail, r.Tiebreak, r.HasTiebreak = d.Bytes(), d.Bytes(), d.Float(), d.Bool()
	r.Groups = make([][]byte, d.Uint())
	for i := range r.Groups {
		r.Groups[i] = d.Bytes()
	}
}

// all yields rows whose bytes are the batch's.
func (b *batch) all(yield func(row) bool) {
	for d := codec.NewDecoder(b.Buffer); d.More(); {
		r := rowfile.Row{Member: d.Bytes(), Score: d.Float(), Time: d.Int(), ID: d.Bytes(), Meta: d.Bytes(), Line: int(d.Uint())}
		decodeExtras(d, &r)
		if !yield(row{Row: r, file: b.file}) {
			return
		}
	}
}

// filter returns a batch of the rows that pass a test, which sees each in order.
func (b *batch) filter(passes func(*row) bool) *batch {
	passed := new(batch)
	for r := range b.all {
		if passes(&r) {
			passed.add(&r)
		}
	}
	return passed
}

// batches yields batches that the receiver may keep, and ends at an error.
type batches = iter.Seq2[*batch, error]
