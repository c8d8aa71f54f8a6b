package board

import (
	"encoding/base64"
	"errors"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/value/zset"
)

// A Ranking is a sorted set with a winning end. A position counts from that end,
// from 0.
type Ranking struct {
	*zset.Set
	Ascending bool

	// stored is Set before its scores are rounded or decayed, for cursors.
	stored *zset.Set
	epoch  int64

	// These are set only if it ranks the members of a board.
	board *Board
	sheet *sheet
	place Place
	parts track // of a range, which have its details
}

// RankingOf ranks a plain sorted set, highest score first.
func RankingOf(s *zset.Set) Ranking { return Ranking{Set: s, stored: s} }

// Meta returns a member's metadata, or nil.
func (r *Ranking) Meta(member []byte) []byte {
	if r.board == nil {
		return nil
	}
	return r.board.Meta(member)
}

// Detail returns that of a member's score, or nil.
func (r *Ranking) Detail(member []byte) []byte {
	if r.board == nil {
		return nil
	}
	switch id, found := r.board.names.Find(member); {
	case !found:
		return nil
	case r.parts == nil:
		return r.sheet.detail(r.place, id)
	default:
		h, _ := r.board.def.fold(r.parts, r.place, id, shownSheet)
		return h.detail
	}
}

// flip turns a rank of the set into a position, and back.
func (r *Ranking) flip(n int) int {
	if r.Ascending {
		return n
	}
	return r.Len() - 1 - n
}

// Position returns where a member stands.
func (r *Ranking) Position(member []byte) (position int, score float64, found bool) {
	rank, score, found := r.Rank(member)
	return r.flip(rank), score, found
}

// Ahead returns how many members have a better score.
func (r *Ranking) Ahead(score float64) int {
	if r.Ascending {
		return r.CountBelow(score)
	}
	return r.Len() - r.CountThrough(score)
}

// Walk is [zset.Set.Pages] for the positions [from, to).
func (r *Ranking) Walk(from, to int, yield func(members [][]byte, scores []float64) bool) {
	if r.Ascending {
		r.Pages(from, to, false, yield)
	} else {
		r.Pages(r.Len()-to, r.Len()-from, true, yield)
	}
}

// A cursor is an entry's whole key, not its position, so it keeps its place in the
// order while members move.
var cursorText = base64.RawURLEncoding

// Cursor returns text that stands for the place just after a position.
func (r *Ranking) Cursor(position int) []byte {
	member, score := r.stored.At(r.flip(position))
	e := codec.Encoder{Buffer: make([]byte, 0, 64)}
	e.Float(score)
	e.Uint(r.stored.TieAt(r.flip(position)))
	e.Int(r.epoch)
	e.Bytes(member)
	return cursorText.AppendEncode(nil, e.Buffer)
}

// After returns the first position after a cursor.
func (r *Ranking) After(cursor []byte) (int, error) {
	data, err := cursorText.AppendDecode(nil, cursor)
	d := codec.NewDecoder(data)
	score, tie, epoch, member := d.Float(), d.Uint(), d.Int(), d.Bytes()
	if err != nil || d.Err != nil || d.More() {
		return 0, errors.New("AFTER takes a cursor as RANK.TOP gave it in next")
	}
	score = rescale(score, epoch, r.epoch)
	// Its own member is the surest guide, since a placeholder keeps a rank that its name would not give it.
	if rank, stored, found := r.stored.Rank(member); found && stored == score && r.stored.TieAt(rank) == tie {
		return r.flip(rank) + 1, nil
	}
	if r.Ascending {
		member = append(member, 0) // the next name after it
	}
	below := r.stored.CountBelowEntry(score, tie, member)
	if r.Ascending {
		return below, nil
	}
	return r.Len() - below, nil
}
