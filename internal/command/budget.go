package command

import (
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
)

// This file keeps reads within [Call.Budget]. One that builds something large asks first, with
// needMemory. Any read's reply is paid for once it is written, so no handler can be overlooked.

// ShortRead is the memory below which a read leaves the budget alone.
const ShortRead = 1 << 20

const errOverdrawn Error = "OOM the memory for long reads is taken, and a transaction or a script cannot wait for it"

// needMemory makes sure that the running read may use so many bytes in all. If it returns an
// error, so must the handler, with no reply written.
func (c *Call) needMemory(bytes int) error { return c.reserveMemory(bytes, !c.InTransaction) }

func (c *Call) reserveMemory(bytes int, mayWait bool) error {
	lacking := bytes - c.reserved
	if bytes < ShortRead || lacking <= 0 || c.Budget == nil {
		return nil
	}
	c.reserved = bytes
	if mayWait {
		isTaken := c.Budget.TryTake(&c.Share, lacking)
		if !isTaken {
			return c.Postpone(lacking, nil) // which a read can do with narrowed locks too
		}
		return nil
	}
	isTaken := c.Budget.Overdraw(&c.Share, lacking)
	if !isTaken {
		return errOverdrawn
	}
	return nil
}

// PayForReply charges the budget for the output so far until it has been sent, after a command that has
// changed nothing. If there is no room, it takes back the reply, which began at start, and returns an error.
func (c *Call) PayForReply(s *Spec, start protocol.Mark) error {
	owed := c.Reply.Unpaid()
	if err := c.reserveMemory(owed, !c.InTransaction && s.Flags&Scripts == 0); err != nil {
		c.Reply.Truncate(start)
		return err
	}
	c.Reply.MarkPaid()
	c.paid = owed
	return nil
}

// cloneSize estimates what a clone takes of its own: all of a compact value, and else its page tables.
func cloneSize(value keyspace.Value) int {
	const compact, bytesPerTableByte = 16 << 10, 128
	size := value.(state.Object).Size()
	return min(size, compact) + size/bytesPerTableByte
}

// mergeMemory estimates the most that a merge takes: a copy of each member that may be in the result,
// and the room to sort it.
func mergeMemory[T collection](op operation, sources []T) int {
	// A view's size leaves out the names, which its board has.
	const leastPerMember, toSort = 48, 32
	total, least := 0, 0
	for i, source := range sources {
		size := max(any(source).(state.Object).Size(), source.Len()*leastPerMember) + source.Len()*toSort
		total += size
		if i == 0 || op == intersection && size < least {
			least = size
		}
	}
	switch op {
	case intersection:
		return least
	case difference: // which may pool the others
		return min(total, least*(1+len(sources)/4))
	}
	return total
}
