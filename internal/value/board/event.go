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
}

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

func (b *Board) takes(at int64) bool {
	for range b.takers(at) {
		return true
	}
	return b.trending.takes(at, b.clock)
}

// admits returns why an event cannot be counted, or nil.
func (b *Board) admits(member []byte, value float64, at int64) error {
	if !b.takes(at) {
		return fmt.Errorf("no view takes an event at %s: every period that holds it is final or past KEEP, and no span is open", formatTime(at))
	}
	return b.checkEvent(member, value, at)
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

// Add counts an event, and reports false for a duplicate or a banned member.
func (b *Board) Add(e *Event) (counted bool, err error) {
	if isEmptyID(e.ID) {
		return false, errEmptyID
	}
	if e.Tiebreak != nil && b.def.Ties != ByTiebreak {
		return false, fmt.Errorf("TIEBREAK needs a board with TIES tiebreak, and this one has TIES %s", tieWords[b.def.Ties])
	}
	if b.ignores(e.Member, e.ID) {
		return false, nil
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
		b.rememberID(e.Member, e.ID)
	}
	return true, nil
}
