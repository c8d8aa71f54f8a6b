package command

import "github.com/rankd/rankd/protocol"

// A keySpec says which arguments are keys. They are always adjacent, except that
// a count may stand between the first and the rest.
type keySpec struct {
	first, last int // 0 for none; a negative last counts from the end
	countAt     int // the position of a count of keys that follow it, or 0
}

var (
	oneKey       = keySpec{first: 1, last: 1}
	twoKeys      = keySpec{first: 1, last: 2}
	onlyKeys     = keySpec{first: 1, last: -1}
	countedKeys  = keySpec{countAt: 1}
	storeCounted = keySpec{first: 1, last: 1, countAt: 2}
)

// extract returns the keys among args. A count that is out of range gives ok
// false and no counted keys; the handler refuses it before it touches any.
func (k keySpec) extract(args [][]byte) (keys [][]byte, ok bool) {
	if k.first > 0 {
		end := k.last + 1
		if k.last < 0 {
			end += len(args)
		}
		keys = args[k.first:end:end]
	}
	if k.countAt == 0 {
		return keys, true
	}
	counted := args[k.countAt+1:]
	n, isInt := protocol.ParseInt(args[k.countAt])
	switch {
	case !isInt || n < 1 || n > int64(len(counted)):
		return keys, false
	case keys == nil:
		return counted[:n], true
	}
	return append(keys, counted[:n]...), true
}
