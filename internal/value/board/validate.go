package board

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/value/zset"
)

// Decode checks as much as a repair needs. A board from a client may have been made up, so
// it must also have what the rest of this package takes for granted.

// Validate returns why a board that has just been decoded cannot be one that events have made, or nil. It
// changes nothing, and takes about twice the time and as much memory as decoding. It may panic, as Decode may.
func (b *Board) Validate() error {
	for _, check := range []func() error{b.checkTimes, b.checkTimeline, b.checkHidden, b.checkSets, b.checkTrending, b.checkLeague, b.checkVotes, b.checkSaves} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

// isInstant allows for periods and horizons that reach before 1970 or past the last clock, and for no overflow.
func isInstant(at int64) bool { return -maxClock <= at && at <= 2*maxClock }

func (i interval) isPeriod() bool { return isInstant(i.start) && isInstant(i.end) && i.start < i.end }

func (b *Board) checkTimes() error {
	a := b.rare.alterations
	for _, at := range b.storedTimes(&a) {
		isUnset := *at == forever && at == &b.earliest || *at == dawn && at != &b.earliest
		if !isUnset && (!isInstant(*at) || *at > b.clock) {
			return fmt.Errorf("it tells of the instant %d, though its own time is %d", *at, b.clock)
		}
	}
	if b.magnitude < 0 {
		return errors.New("the bound on its scores is negative")
	}
	return nil
}

func (b *Board) checkTimeline() error {
	for n, g := range b.line.grids {
		isWhole := len(g.periods) == b.def.retentions[n].periods || g.periods[0].start <= 0
		if !isWhole || !g.current().holds(b.clock) || slices.ContainsFunc(g.periods, func(p interval) bool { return !p.isPeriod() }) {
			return errors.New("its periods do not lead up to its time")
		}
	}
	return nil
}

func (b *Board) checkHidden() error {
	for _, k := range b.rare.hidden {
		if !k.isPeriod() || !isInstant(k.expiry) || k.start > b.clock {
			return errors.New("a hidden period is out of place")
		}
	}
	return nil
}

// checkSets leaves out the trending view's, whose scores are weighted.
func (b *Board) checkSets() error {
	for k := range b.allBuckets {
		for _, s := range k.sheets() {
			for _, set := range s.sets {
				if err := checkSet(set); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func checkSet(set *zset.Shared) error {
	last := math.Inf(-1)
	for e := range set.All {
		if e.Score < last {
			return errors.New("a ranking is out of order")
		}
		last = e.Score
	}
	return nil
}

func (b *Board) checkTrending() error {
	t := b.trending
	if t == nil {
		return nil
	}
	errTrending := errors.New("its trending scores do not match their times")
	if !isInstant(t.completeAt) || !isInstant(t.votesFrom) {
		return errTrending
	}
	for _, f := range []*fadedSet{{t.scores, t.recency}, &t.faded, &t.earlier} {
		if f.scores.Len() != f.recency.Len() {
			return errTrending
		}
		for last := range f.recency.All {
			if !f.scores.Has(last.ID) || !b.isPast(last.Score) || last.Score != math.Trunc(last.Score) {
				return errTrending
			}
		}
	}
	return nil
}

// isPast reports whether a score is an instant that the board has reached. A fraction orders those of one millisecond.
func (b *Board) isPast(at float64) bool { return 0 <= at && at < float64(b.clock+1) }

func (b *Board) checkLeague() error {
	l := b.rare.league
	if l == nil {
		return nil
	}
	fits := len(l.intakes) <= b.def.League.Divisions
	for _, r := range l.results {
		fits = fits && r.isPeriod() && r.end <= b.clock && len(r.intakes) <= b.def.League.Divisions
	}
	if !fits {
		return errors.New("its league has results or divisions that it cannot have")
	}
	return nil
}

func (b *Board) checkVotes() error {
	for id := range b.withExtras {
		if voters := b.extraOf(id).voters; voters != nil {
			for _, at := range voters.All() {
				if !b.isPast(at) {
					return errors.New("it has votes from after its own time")
				}
			}
		}
	}
	return nil
}

// checkSaves makes sure that a snapshot which has the board can be loaded.
func (b *Board) checkSaves() error {
	const chunkSize = 1 << 20
	var chunks [][]byte
	e := codec.Encoder{Limit: chunkSize, Spill: func(chunk []byte) error {
		chunks = append(chunks, slices.Clone(chunk))
		return nil
	}}
	b.Encode(&e)
	if _, err := Decode(codec.NewDecoder(append(chunks, e.Buffer)...)); err != nil {
		return fmt.Errorf("it could not be saved and loaded again: %w", err)
	}
	return nil
}
