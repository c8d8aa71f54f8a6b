package board

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rankd/rankd/internal/codec"
	"github.com/rankd/rankd/zset"
)

// An Event is a value for a member. Its bytes are copied as needed.
type Event struct {
	Member []byte
	Value  float64
	// The rest are optional.
	At       int64 // 0 means now
	ID, Meta []byte
	Tiebreak *float64
}

// maxAhead is how far a client's clock may be ahead of the server's.
const maxAhead = 5 * 60 * 1000

// check reports whether an event has options that the board cannot use.
func (d *Definition) check(e *Event) error {
	if e.Tiebreak != nil && d.Ties != ByTiebreak {
		return fmt.Errorf("TIEBREAK needs a board with TIES tiebreak, and this one has TIES %s", tieWords[d.Ties])
	}
	return nil
}

// ignores reports whether a write is a duplicate, or for a banned member.
func (b *Board) ignores(member, id []byte) bool {
	return id != nil && b.remembers(b.ids, member, id) || b.banned.Len() > 0 && b.banned.Has(member)
}

// when resolves an event's time. given is false if the server assigns it.
func (b *Board) when(at int64) (_ int64, stamp uint64, given bool, err error) {
	switch {
	case at > b.clock+maxAhead:
		return 0, 0, false, fmt.Errorf("AT %s is more than five minutes ahead of the server's time, %s", formatTime(at), formatTime(b.clock))
	case at == 0 || at > b.clock:
		return b.clock, b.nextStamp(), false, nil
	}
	return at, stampAt(at), true, nil
}

func (b *Board) nextStamp() uint64 { return max(b.stamp, stampAt(b.clock)) + 1 }

func (b *Board) takes(at int64) bool {
	for range b.takers(at) {
		return true
	}
	return b.trending.takes(at, b.clock)
}

var errOverflow = errors.New("that would take a score past 2^53, where whole numbers are no longer exact")

// admits returns why an event cannot be counted, or nil.
func (b *Board) admits(member []byte, value float64, at int64) error {
	if !b.takes(at) {
		return fmt.Errorf("no view takes an event at %s: every period that holds it is final or past KEEP, and no span is open", formatTime(at))
	}
	if b.def.Mode != Sum || b.magnitude+math.Abs(value) < MaxScore {
		return nil
	}
	id, found := b.names.Find(member)
	if !found {
		return nil
	}
	for a, k := range b.takers(at) {
		old, _ := k.get(id)
		if overflows(old.Score, value) || b.overflowsWindow(a, id, 0, value) {
			return errOverflow
		}
	}
	if t := b.trending; t.takes(at, b.clock) && t.has(id, b.clock) {
		if old, _ := t.scores.Get(id); math.Abs(old.Score+value*t.weight(at))/t.weight(b.clock) > MaxScore {
			return errOverflow
		}
	}
	return nil
}

// CheckTime returns why [Board.Add] would refuse any event of a time, or nil.
func (b *Board) CheckTime(at int64) error {
	if at != 0 && at < minTime {
		return fmt.Errorf("%s is not a time between 1973 and 2255", formatTime(at))
	}
	at, _, _, err := b.when(at)
	if err != nil {
		return err
	}
	return b.admits(nil, 0, at)
}

// overflowsWindow reports whether a window over a bucket would overflow, if a
// member's score there lost one amount and gained another.
func (b *Board) overflowsWindow(a address, id zset.ID, lost, gained float64) bool {
	for w, f := range b.foldsOver(a) {
		if total, _ := b.def.fold(b.tracks[w.unit].since(f.from), id); f == &w.now && overflows(total.Score-lost, gained) {
			return true
		}
	}
	return false
}

// Add counts an event, and reports false for a duplicate or a banned member.
func (b *Board) Add(e *Event) (counted bool, err error) {
	if err := b.def.check(e); err != nil || b.ignores(e.Member, e.ID) {
		return false, err
	}
	at, precedence, _, err := b.when(e.At)
	if err != nil {
		return false, err
	}
	if err := b.admits(e.Member, e.Value, at); err != nil {
		return false, err
	}
	if e.Tiebreak != nil {
		precedence = codec.OrderedBits(*e.Tiebreak)
	} else if b.def.Ties == ByTiebreak {
		precedence = noTiebreak
	}
	b.count(e.Member, e.Value, at, precedence)
	if e.Meta != nil {
		b.SetMeta(e.Member, e.Meta)
	}
	if e.ID != nil {
		b.remember(e.Member, e.ID)
	}
	return true, nil
}

// Set corrects the scores of members in one bucket, and returns how many were not
// banned.
func (b *Board) Set(s *Selection, members [][]byte, scores []float64) (n int, err error) {
	a, err := s.address()
	if err != nil {
		return 0, err
	}
	k := b.bucketAt(a)
	for i := 0; i < len(members) && b.def.Mode == Sum; i++ {
		if id, found := b.names.Find(members[i]); found && b.magnitude+math.Abs(scores[i]) >= MaxScore {
			if old, _ := k.get(id); b.overflowsWindow(a, id, old.Score, scores[i]) {
				return 0, errOverflow
			}
		}
	}
	precedence := b.nextStamp()
	if b.def.Ties == ByTiebreak {
		precedence = noTiebreak
	} else if !k.holds(b.clock) {
		precedence = stampAt(min(max(b.clock, k.start), k.end-1))
	}
	for i, member := range members {
		if !b.ignores(member, nil) {
			b.correct(member, a, scores[i], precedence)
			n++
		}
	}
	return n, nil
}

// Replace makes one bucket hold the members of a set and no others, and returns how
// many were not banned. It is [Board.Set] and then [Board.Remove], in that order so
// that those who stay keep their metadata and voters.
func (b *Board) Replace(s *Selection, source *zset.Set) (n int, err error) {
	members, scores := make([][]byte, 0, source.Len()), make([]float64, 0, source.Len())
	for member, score := range source.All() {
		if math.Abs(score) > MaxScore {
			return 0, fmt.Errorf("the score of %s is not between -2^53 and 2^53", quote(member))
		}
		members, scores = append(members, bytes.Clone(member)), append(scores, score+0) // not -0
	}
	if n, err = b.Set(s, members, scores); err != nil {
		return 0, err
	}
	var others [][]byte
	for member := range b.Read(s).All() {
		if _, found := source.Score(member); !found {
			others = append(others, bytes.Clone(member))
		}
	}
	_, err = b.Remove(s, others)
	return n, err
}

// Remove takes members out of one bucket, and returns how many were in it.
func (b *Board) Remove(s *Selection, members [][]byte) (n int, err error) {
	a, err := s.address()
	if err != nil {
		return 0, err
	}
	for _, member := range members {
		if id, found := b.names.Find(member); found {
			if _, found := b.bucketAt(a).get(id); found {
				b.remove(member, a)
				n++
			}
		}
	}
	return n, nil
}

// Erase takes a member out of every view, and reports whether it was in any.
func (b *Board) Erase(member []byte) (found bool) {
	if found = b.has(member); found {
		b.erase(member)
	}
	return found
}

// Ban erases a member and has its events ignored, or stops ignoring them. It
// reports whether that is a change.
func (b *Board) Ban(member []byte, on bool) (changed bool) {
	if b.banned.Has(member) == on {
		return false
	}
	if b.ban(member, on); on {
		b.Erase(member)
	}
	return true
}

// Meta returns a member's metadata, or nil.
func (b *Board) Meta(member []byte) []byte { return b.extraNamed(member).meta }

// SetMeta reports false, and does nothing, if the member is in no view.
func (b *Board) SetMeta(member, meta []byte) bool {
	found := b.has(member)
	if found && !bytes.Equal(meta, b.Meta(member)) { // clients tend to send it with every event
		b.setMeta(member, meta)
	}
	return found
}

// Warm loads into the processor's cache what some events of the present will touch
// or, if the probes are all reads, what reading the first view will. It may change
// the probes.
func (b *Board) Warm(probes []zset.Probe) {
	if !slices.ContainsFunc(probes, func(p zset.Probe) bool { return p.Intent >= zset.ToSet }) {
		if first := b.First(); b.Work(&first) == 0 && first.view.kind != trendingView {
			b.Read(&first).Warm(probes)
		}
		return
	}
	if b.def.Mode != Sum {
		for i := range probes {
			probes[i].Intent = min(probes[i].Intent, zset.ToSet)
		}
	}
	for a, k := range b.takers(b.clock) {
		if k.set != nil {
			k.set.Warm(probes)
		}
		for _, f := range b.foldsOver(a) {
			f.set.Warm(probes)
		}
	}
}
