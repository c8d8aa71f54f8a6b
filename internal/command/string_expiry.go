package command

import (
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
)

// An expiryOption is how a string command says when its key expires. The zero
// value says nothing.
type expiryOption struct {
	scale timeScale // with EX, PX, EXAT or PXAT
	time  []byte
	word  string // "keepttl" or "persist", in place of a time
}

var expiryUnits = [...]struct {
	word  string
	scale timeScale
}{{"ex", secondsFromNow}, {"px", millisecondsFromNow}, {"exat", unixSeconds}, {"pxat", unixMilliseconds}}

func (e *expiryOption) isTime() bool  { return e.scale != timeScale{} }
func (e *expiryOption) isGiven() bool { return e.isTime() || e.word != "" }

// accept takes a time, or the one word that the command allows, from the start of
// options. It returns how many it took. An option may repeat but not change.
func (e *expiryOption) accept(options [][]byte, word string) int {
	if Is(options[0], word) && !e.isTime() {
		e.word = word
		return 1
	}
	for _, unit := range expiryUnits {
		if Is(options[0], unit.word) && len(options) > 1 && (!e.isGiven() || e.scale == unit.scale) {
			e.scale, e.time = unit.scale, options[1]
			return 2
		}
	}
	return 0
}

// deadline returns an instant, Never or keepDeadline.
func (e *expiryOption) deadline(c *Call, byDefault int64) (int64, error) {
	switch {
	case e.word == "keepttl":
		return state.KeepDeadline, nil
	case e.word == "persist":
		return keyspace.Never, nil
	case !e.isTime():
		return byDefault, nil
	}
	deadline, err := e.scale.parse(c, e.time)
	if err == nil && deadline <= e.scale.origin(c) {
		err = invalidExpiry(c)
	}
	return deadline, err
}
