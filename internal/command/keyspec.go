package command

import (
	"slices"

	"github.com/rankd/rankd/internal/base/protocol"
)

// A keySpec says which arguments are keys. They are adjacent or paired, except
// that a count may stand between the first and the rest.
type keySpec struct {
	first, last int  // 0 for none; a negative last counts from the end
	countAt     int  // the position of a count of keys that follow it, or 0
	paired      bool // whether a value follows each key
	mayBeNone   bool
}

var (
	oneKey  = keySpec{first: 1, last: 1}
	twoKeys = keySpec{first: 1, last: 2}
	// OnlyKeys says that every argument is a key.
	OnlyKeys = keySpec{first: 1, last: -1}
	// ScriptKeys are those of EVAL, which may count none.
	ScriptKeys      = keySpec{countAt: 2, mayBeNone: true}
	countedKeys     = keySpec{countAt: 1}
	storeCounted    = keySpec{first: 1, last: 1, countAt: 2}
	keysThenTimeout = keySpec{first: 1, last: -2}
	pairedKeys      = keySpec{first: 1, last: -1, paired: true}
	countedPairs    = keySpec{countAt: 1, paired: true}
)

// step returns the distance from one key to the next.
func (k keySpec) step() int { return 1 + One(k.paired) }

// among returns the keys of a list that starts with one. It may overwrite room.
func (k keySpec) among(list, room [][]byte) [][]byte {
	if !k.paired {
		return list
	}
	keys := slices.Grow(room[:0], (len(list)+1)/2)
	for i := 0; i < len(list); i += 2 {
		keys = append(keys, list[i])
	}
	return keys
}

// span returns the arguments from the first key to the last.
func (k keySpec) span(args [][]byte) [][]byte {
	end := k.last + 1
	if k.last < 0 {
		end += len(args)
	}
	return args[k.first:end:end]
}

// counted returns the arguments from the first counted key on, to the last one or its value.
// It returns nil if the count is out of range.
func (k keySpec) counted(args [][]byte) [][]byte {
	rest := args[k.countAt+1:]
	n, isInt := protocol.ParseInt(args[k.countAt])
	if !isInt || n < 1 || n > int64((len(rest)+k.step()-1)/k.step()) {
		return nil
	}
	return rest[:min(int(n)*k.step(), len(rest))]
}

// leading returns the span, or what is counted if there is none.
func (k keySpec) leading(args [][]byte) [][]byte {
	if k.first == 0 {
		return k.counted(args)
	}
	return k.span(args)
}

// extract returns the keys among args. A count that is out of range gives ok
// false and no counted keys; the handler refuses it before it touches any.
func (k keySpec) extract(args, room [][]byte) (keys [][]byte, ok bool) {
	if k.first > 0 {
		keys = k.among(k.span(args), room)
	}
	if k.countAt == 0 {
		return keys, true
	}
	switch counted := k.counted(args); {
	case counted == nil:
		return keys, k.mayBeNone
	case keys == nil:
		return k.among(counted, room), true
	default:
		return append(keys, k.among(counted, room)...), true
	}
}

// KeysOf returns the keys of a command, which are valid until those of the next are
// asked for.
func (c *Call) KeysOf(s *Spec, args [][]byte) [][]byte {
	keys, _ := s.Keys.extract(args, c.keyRoom[:])
	return keys
}
