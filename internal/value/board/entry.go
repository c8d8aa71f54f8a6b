package board

import (
	"math"

	"github.com/rankd/rankd/internal/value/zset"
)

// An entry's precedence is its stamp, or with TIES tiebreak its tiebreak as an
// integer. Among equal scores the lower one ranks ahead.

const (
	stampsPerMs = 1_000_000
	noTiebreak  = math.MaxUint64
)

func stampAt(ms int64) uint64 { return uint64(ms) * stampsPerMs }

// tie turns a precedence into a set's tie, and back. A set orders from the lowest,
// which on a descending board is last place.
func (d *Definition) tie(precedence uint64) uint64 {
	if d.Ascending {
		return precedence
	}
	return ^precedence
}

func (d *Definition) setTies() zset.Ties {
	switch {
	case d.Ties != ByMember:
		return zset.OrderedTies
	case d.Mode == Latest: // which still has to know the time
		return zset.CarriedTies
	}
	return zset.NoTies
}

// combine returns a member's entry after one more event, or one more bucket.
func (d *Definition) combine(old, e zset.Entry) zset.Entry {
	switch {
	case d.Mode == Sum:
		return zset.Entry{ID: e.ID, Score: old.Score + e.Score, Tie: d.tie(max(d.tie(old.Tie), d.tie(e.Tie)))}
	case d.beats(e, old):
		return e
	}
	return old
}

// beats reports whether an entry takes the place of an earlier one, in the modes that keep only one.
func (d *Definition) beats(e, old zset.Entry) bool {
	switch {
	case d.Mode == Latest:
		return d.tie(e.Tie) >= d.tie(old.Tie)
	case e.Score != old.Score:
		return e.Score < old.Score == d.Ascending
	}
	return d.Ties != ByMember && d.tie(e.Tie) < d.tie(old.Tie)
}

// accumulate is combine for holdings.
func (d *Definition) accumulate(total, h *holding) {
	if d.beats(h.Entry, total.Entry) {
		total.detail = h.detail
	}
	total.Entry = d.combine(total.Entry, h.Entry)
}

// fold returns a member's holding in one place of the merge of some buckets.
func (d *Definition) fold(buckets track, p Place, id zset.ID, sheetOf func(*bucket) *sheet) (total holding, found bool) {
	for i := range buckets {
		s := sheetOf(&buckets[i])
		e, has := s.setAt(p).Get(id)
		if !has {
			continue
		}
		if h := (holding{p, e, s.detail(p, id)}); found {
			d.accumulate(&total, &h)
		} else {
			total, found = h, true
		}
	}
	return total, found
}
