package board

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/rankd/rankd/internal/value/zset"
)

// No sum is ever rounded for its size. A bucket's scores stay within MaxScore. In a
// merge of buckets, so does the sum of a member's scores without their signs, which
// bounds every step of the addition, and every merge of fewer of those buckets. So a
// window is checked as it is written to, and stays exact as buckets leave it.
//
// Nothing is looked at until all the values that a board has taken come to MaxScore.

// MaxScore is the limit of a score on either side of 0. Up to it, a double holds
// every whole number.
const MaxScore = 1 << 53

var (
	errOverflow      = errors.New("that would take a score past 2^53, where whole numbers are no longer exact")
	errMergeOverflow = errors.New("a member's scores in the periods to merge, without their signs, " +
		"would add up past 2^53, where whole numbers are no longer exact")
)

// overflows reports whether a + b lies past MaxScore, even if rounding hides that.
func overflows(a, b float64) bool {
	sum := a + b
	return math.Abs(sum) > MaxScore || math.Abs(sum) == MaxScore && (sum-a != b || sum-b != a)
}

// mayOverflow reports whether any sum could pass the limit, with one more value.
func (b *Board) mayOverflow(value float64) bool {
	return b.def.Mode == Sum && b.magnitude+math.Abs(value) >= MaxScore
}

// atRisk returns a member's ID if one more value could take a sum of its past the limit.
func (b *Board) atRisk(member []byte, value float64) (zset.ID, bool) {
	if !b.mayOverflow(value) {
		return 0, false
	}
	return b.names.Find(member)
}

// checkEvent returns an error if counting an event, whose time is resolved, would pass the limit.
func (b *Board) checkEvent(e *Event) error {
	value, at := e.Value, e.At
	id, atRisk := b.atRisk(e.Member, value)
	if !atRisk {
		return nil
	}
	for s := range b.takers(at, e.IsCorrection).all {
		places := append([]Place{{}}, e.In...)
		if cohort, found := b.sheetOf(b.bucketIn(s), id).cohortOf(id); found {
			places = append(places, cohort)
		}
		for _, p := range places {
			old, _ := b.entryAt(s, p, id)
			if overflows(old.Score, value) {
				return errOverflow
			}
			if err := b.checkWindows(s.address, p, id, math.Abs(old.Score+value)-math.Abs(old.Score)); err != nil {
				return err
			}
		}
	}
	if t := b.trending; t.takes(at, b.clock) && t.has(id, b.clock) {
		if old, _ := t.scores.Get(id); math.Abs(multiplyAdd(value, t.weight(at), old.Score))/t.weight(b.clock) > MaxScore {
			return errOverflow
		}
	}
	return nil
}

// checkCorrection is checkEvent for setting a score in one place. It also keeps a member to its cohort.
func (b *Board) checkCorrection(member []byte, s slot, p Place, score float64) error {
	if p.Dimension == leagueDimension && !b.isBanned(member) {
		if id, found := b.names.Find(member); !found || !b.isAt(s, p, id) {
			return fmt.Errorf("%s is not in that cohort, and only the server puts members in one: correct the period instead", quote(member))
		}
	}
	id, atRisk := b.atRisk(member, score)
	if !atRisk {
		return nil
	}
	old, _ := b.entryAt(s, p, id)
	return b.checkWindows(s.address, p, id, math.Abs(score)-math.Abs(old.Score))
}

// checkMovedVote is checkEvent for the two events of a vote that moves to the time of the second.
// Each may fit a window in which both do not.
func (b *Board) checkMovedVote(e *Event) (err error) {
	growth := 2 * math.Abs(e.Value)
	if id, atRisk := b.atRisk(e.Member, growth); atRisk {
		for s := range b.takers(e.At, false).all {
			for _, p := range append([]Place{{}}, e.In...) {
				err = cmp.Or(err, b.checkWindows(s.address, p, id, growth))
			}
		}
	}
	return err
}

// checkWindows returns an error if a window over a bucket has no room for a member's
// score there to move so much further from 0.
func (b *Board) checkWindows(a address, p Place, id zset.ID, growth float64) error {
	if growth <= 0 || !everything.has(p) {
		return nil
	}
	for f := range b.folds {
		if !f.isWindow() || !f.covers(a) {
			continue
		}
		total := growth
		for _, k := range b.bucketsIn(f.run) {
			e, _ := b.sheetOf(&k, id).setAt(p).Get(id)
			if overflows(total, math.Abs(e.Score)) {
				return errMergeOverflow
			}
			total += math.Abs(e.Score)
		}
	}
	return nil
}

// magnitudes add up scores without their signs, for each member and place.
type magnitudes map[magnitudeKey]float64

type magnitudeKey struct {
	id               zset.ID
	dimension, group string
}

func (m magnitudes) add(p Place, e zset.Entry) error {
	key := magnitudeKey{e.ID, p.Dimension, string(p.Group)}
	if overflows(m[key], math.Abs(e.Score)) {
		return errMergeOverflow
	}
	m[key] += math.Abs(e.Score)
	return nil
}

// checkMerge returns an error if merging some buckets could pass the limit. For everything, that
// includes the concealed members.
func (b *Board) checkMerge(buckets track, sc scope) error {
	if !b.mayOverflow(0) {
		return nil
	}
	totals := magnitudes{}
	for i := range buckets {
		for n, s := range buckets[i].sheets() {
			for p, set := range s.sets {
				if !sc.has(p) || n > 0 && sc != everything {
					continue
				}
				for e := range set.All {
					if err := totals.add(p, e); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

// checkJoin returns an error if a bucket or a window could pass the limit once the holdings of some
// members are one member's. destination says where each goes, if anywhere.
func (b *Board) checkJoin(destination func(Place) (Place, bool), members ...zset.ID) (err error) {
	if !b.mayOverflow(0) {
		return nil
	}
	check := func(buckets ...bucket) {
		totals := magnitudes{}
		for i := range buckets {
			for _, id := range members {
				for _, h := range b.sheetOf(&buckets[i], id).appendHoldings(nil, id) {
					if h.Dimension == leagueDimension {
						h.Group = nil
					}
					if p, goes := destination(h.Place); goes && totals.add(p, zset.Entry{Score: h.Score}) != nil {
						err = errOverflow
					}
				}
			}
		}
	}
	for k := range b.allBuckets {
		check(*k)
	}
	for _, w := range b.windows {
		check(b.bucketsIn(w.now.run)...)
	}
	return err
}

// CheckRange returns an error if a selection is a range whose totals [Board.Read]
// might round. It costs no more than that read.
func (b *Board) CheckRange(s *Selection) error {
	if !s.isRange {
		return nil
	}
	return b.checkMerge(b.bucketsIn(b.runOf(s)), s.scope())
}

// checkReshape returns an error if a bucket or a window that reshape would fill
// could pass the limit.
func (b *Board) checkReshape(def *Definition) (err error) {
	if !b.mayOverflow(0) {
		return nil
	}
	line := b.timelineFor(def.shared(), b.line)
	b.eachNewSlot(def, line, func(_ address, bounds interval) {
		source, _ := b.sourceFor(bounds)
		err = cmp.Or(err, b.checkMerge(b.bucketsIn(source), everything))
	})
	trial := b.Clone()
	defer trial.Release()
	trial.reshape(def.shared(), line)
	for _, v := range def.Views {
		if v.kind == rollingView && !b.def.has(v.shape) {
			err = cmp.Or(err, trial.checkMerge(trial.bucketsIn(trial.window(v.shape).now.run), everything))
		}
	}
	return err
}

// checkTurnBack returns an error if a period or a window could pass the limit once the
// clock has gone back to now.
func (b *Board) checkTurnBack(now int64) error {
	for _, g := range b.line.grids {
		calendar, merged := b.calendar(b.def, g.series), 1
		for _, w := range b.windows {
			if w.now.series == g.series {
				merged = max(merged, w.length)
			}
		}
		from := calendar.Add(calendar.At(g.unit, time.UnixMilli(now)), 1-merged).Start.UnixMilli()
		var buckets track
		for _, k := range b.rare.hidden {
			if k.series == g.series && k.end > from {
				buckets = append(buckets, k.bucket)
			}
		}
		if err := b.checkMerge(append(buckets, b.bucketsIn(run{g.series, interval{from, forever}})...), everything); err != nil {
			return err
		}
	}
	return nil
}
