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
	oldPrecedence, precedence := d.tie(old.Tie), d.tie(e.Tie)
	switch d.Mode {
	case Sum:
		return zset.Entry{ID: e.ID, Score: old.Score + e.Score, Tie: d.tie(max(oldPrecedence, precedence))}
	case Best:
		if e.Score == old.Score && precedence < oldPrecedence || e.Score != old.Score && e.Score < old.Score == d.Ascending {
			return e
		}
	case Latest:
		if precedence >= oldPrecedence {
			return e
		}
	}
	return old
}

// fold returns a member's entry in the merge of some buckets.
func (d *Definition) fold(buckets track, id zset.ID) (total zset.Entry, found bool) {
	for i := range buckets {
		if e, has := buckets[i].set.Get(id); has && found {
			total = d.combine(total, e)
		} else if has {
			total, found = e, true
		}
	}
	return total, found
}

// foldAll is fold for every member, at the cost of the buckets' entries.
func (d *Definition) foldAll(o zset.Order, buckets track, freeze bool) zset.Shared {
	sets := make([]*zset.Shared, len(buckets))
	for i := range buckets {
		sets[i] = &buckets[i].set
	}
	return o.Fold(sets, d.combine, freeze)
}
