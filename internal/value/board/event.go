package board

import (
	"errors"
	"fmt"

	"github.com/rankd/rankd/internal/base/codec"
)

// An Event is a value for a member. Its bytes are copied as needed.
type Event struct {
	Member []byte
	Value  float64
	// The rest are optional.
	At       int64 // 0 means now
	ID, Meta []byte
	Tiebreak *float64
	In       []Place
	Detail   []byte
	// IsCorrection has it count in final periods too, and change no tie time.
	IsCorrection bool
}

// MaxDetail is the most bytes in the detail of a score.
const MaxDetail = 4096

// maxAhead is how far a client's clock may be ahead of the server's.
const maxAhead = 5 * 60 * 1000

var errEmptyID = errors.New("ID is empty: give each event an ID of its own, or leave ID out")

func isEmptyID(id []byte) bool { return id != nil && len(id) == 0 }

// ignores reports whether a write is a duplicate, or for a banned member.
func (b *Board) ignores(member, id []byte) bool {
	return id != nil && b.remembersID(member, id) || b.isBanned(member)
}

func (b *Board) isBanned(member []byte) bool {
	return b.rare.banned.Len() > 0 && b.rare.banned.Has(member)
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

func (b *Board) takes(at int64, isCorrection bool) bool {
	for range b.takers(at, isCorrection).all {
		return true
	}
	return b.trending.takes(at, b.clock)
}

// Closed reports whether a retained period or a span that holds a time takes no more events: because
// it is final, so that a correction would count, or because it is sealed.
func (b *Board) Closed(at int64) (isFinal, isSealed bool) {
	for s := range (takers{board: b, at: at, finalBy: dawn, evenSealed: true}).all {
		if at != 0 && s.bounds.end <= b.clock && !b.takesEvents(s) {
			sealed := b.bucketIn(s).isSealed()
			isFinal, isSealed = isFinal || !sealed, isSealed || sealed
		}
	}
	return isFinal, isSealed
}

// ErrNoView is in the error for an event or a vote that comes too late for every view.
var ErrNoView = errors.New("no view takes an event")

// admits returns why an event whose time is resolved cannot be counted, or nil.
func (b *Board) admits(e *Event) error {
	if !b.takes(e.At, e.IsCorrection) {
		return fmt.Errorf("%w at %s: every period that holds it is sealed, final or past KEEP, and no span is open", ErrNoView, formatTime(e.At))
	}
	return b.checkEvent(e)
}

// CheckEvent returns why a board cannot take an event of this form, or nil.
func (d *Definition) CheckEvent(e *Event) error {
	switch {
	case isEmptyID(e.ID):
		return errEmptyID
	case e.Tiebreak != nil && d.Ties != ByTiebreak:
		return fmt.Errorf("TIEBREAK needs a board with TIES tiebreak, and this one has TIES %s", tieWords[d.Ties])
	case e.Detail != nil && d.Mode == Sum:
		return errors.New("DETAIL needs a board with MODE best or latest, and this one has MODE sum: use META")
	case len(e.Detail) > MaxDetail:
		return fmt.Errorf("DETAIL has at most %d bytes, and this one has %d", MaxDetail, len(e.Detail))
	case e.IsCorrection && d.Mode != Sum:
		return fmt.Errorf("CORRECT needs a board with MODE sum, and this one has MODE %s: use RANK.SET", d.Mode)
	}
	return d.checkPlaces(e.In)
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
	return b.admits(&Event{At: at})
}

// Add counts an event, and reports false for a duplicate or a banned member.
func (b *Board) Add(e *Event) (counted bool, err error) {
	if err := b.def.CheckEvent(e); err != nil {
		return false, err
	}
	if b.ignores(e.Member, e.ID) {
		return false, nil
	}
	at, precedence, _, err := b.when(e.At)
	if err != nil {
		return false, err
	}
	resolved := *e
	resolved.At = at
	if err := b.admits(&resolved); err != nil {
		return false, err
	}
	if e.Tiebreak != nil {
		precedence = codec.OrderedBits(*e.Tiebreak)
	} else if b.def.Ties == ByTiebreak {
		precedence = noTiebreak
	}
	b.count(&resolved, precedence)
	if e.Meta != nil {
		b.SetMeta(e.Member, e.Meta)
	}
	if e.ID != nil {
		b.rememberID(e.Member, e.ID)
	}
	return true, nil
}
