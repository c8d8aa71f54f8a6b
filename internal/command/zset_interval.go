package command

import (
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/state"
)

// A measure is what the two ends of a range are.
type measure uint8

const (
	byRank measure = iota
	byScore
	byMember
)

// An interval is a range as a client gives it. A set turns it into a span.
type interval struct {
	by        measure
	low, high bound
}

// A bound is one end of an interval, in the field that suits its measure.
type bound struct {
	rank      int64
	score     float64
	member    []byte
	infinite  int8 // -1 for "-" and 1 for "+", which lie beyond every member
	exclusive bool
}

var badBound = [...]error{
	byRank:   errNotInteger,
	byScore:  Error("ERR min or max is not a float"),
	byMember: Error("ERR min or max not valid string range item"),
}

func (in *interval) parse(by measure, low, high []byte) error {
	in.by = by
	if !in.low.parse(by, low) || !in.high.parse(by, high) {
		return badBound[by]
	}
	return nil
}

func (b *bound) parse(by measure, arg []byte) (ok bool) {
	if by == byRank {
		b.rank, ok = protocol.ParseInt(arg)
		return ok
	}
	b.exclusive = len(arg) > 0 && arg[0] == '('
	if b.exclusive {
		arg = arg[1:]
	}
	switch {
	case by == byScore:
		b.score, ok = protocol.ParseBound(arg)
		return ok
	case b.exclusive:
		b.member = arg
	case len(arg) > 0 && arg[0] == '[':
		b.member = arg[1:]
	case string(untilNUL(arg)) == "-":
		b.infinite = -1
	case string(untilNUL(arg)) == "+":
		b.infinite = 1
	default:
		return false
	}
	return true
}

func (in *interval) spanIn(z *state.SortedSet) span {
	from := in.low.countBefore(z, in.by, in.low.exclusive)
	to := in.high.countBefore(z, in.by, !in.high.exclusive)
	return span{from: from, to: max(from, to)}
}

// countBefore returns how many members of z lie before the bound, or before and at it.
func (b *bound) countBefore(z *state.SortedSet, by measure, orAt bool) int {
	switch {
	case by == byRank:
		return ranksBefore(b.rank, z.Len(), orAt)
	case by == byScore && orAt:
		return z.CountThrough(b.score)
	case by == byScore:
		return z.CountBelow(b.score)
	case b.infinite < 0:
		return 0
	case b.infinite > 0:
		return z.Len()
	case orAt:
		return z.CountThroughMember(b.member)
	}
	return z.CountBelowMember(b.member)
}

// ranksBefore counts a negative rank from the end.
func ranksBefore(rank int64, size int, orAt bool) int {
	rank = min(rank, int64(size))
	if rank < 0 {
		rank += int64(size)
	}
	return int(min(max(rank+int64(One(orAt)), 0), int64(size)))
}
