package command

import (
	"errors"
	"slices"
	"strings"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/board"
	"github.com/rankd/rankd/internal/value/zset"
)

// A batchEntry is an event, or else a vote or metadata for the event's member.
type batchEntry struct {
	board.Event
	vote   *board.Vote
	isMeta bool
}

func rankConsume(c *Call, b *state.Board, args [][]byte) error {
	a, rest := parseAdvance(args[2:]), args[5:]
	corrects := len(rest) > 0 && Is(rest[0], "correct")
	if err := a.check(b.Offsets(a.topic)); err != nil {
		return err
	}
	if err := b.Definition().CheckEvent(&board.Event{IsCorrection: corrects}); err != nil {
		return boardError(err)
	}
	entries, err := parseBatch(c, b.Definition(), rest[One(corrects):])
	if err != nil {
		return err
	}
	repeated := 0 // as in onBoard
	for i := range entries {
		repeated += 3 * len(entries[i].Member)
	}
	if err := c.reserveMore(repeated); err != nil {
		return err
	}
	if err := expectOperations(c, len(entries)); err != nil {
		return err
	}

	var remarks []remark
	for i := range entries {
		if i%Window == 0 && b.Len() >= LongWork {
			prefetchEntries(b, entries[i:min(i+Window, len(entries))])
		}
		if fate, cause := entries[i].apply(b, corrects); fate != "" {
			remarks = append(remarks, remark{i, fate, cause})
		}
	}
	b.SetOffsets(a.topic, a.next)
	return answerRemarks(c, remarks)
}

// parseBatch refuses the whole batch for an entry that a board of this kind never takes. Or
// a board that was replaced by another kind would throw away a topic, one message at a time.
func parseBatch(c *Call, def *board.Definition, args [][]byte) ([]batchEntry, error) {
	const usualWidth = 6 // of an event with a time
	entries := make([]batchEntry, 0, len(args)/usualWidth)
	for len(args) > 0 {
		n, ok := protocol.ParseInt(args[0])
		if !ok || n < 3 || n >= int64(len(args)) {
			return nil, Errorf("ERR entry %d: %.64q is not a count of the arguments that follow, from 3 up", len(entries), args[0])
		}
		entries = append(entries, batchEntry{})
		if err := entries[len(entries)-1].parse(c, def, args[:n+1]); err != nil {
			return nil, Errorf("ERR entry %d: %s", len(entries)-1, strings.TrimPrefix(err.Error(), "ERR "))
		}
		args = args[n+1:]
	}
	return entries, nil
}

// parse takes a count and a verb where a command has its name and its key.
func (e *batchEntry) parse(c *Call, def *board.Definition, args [][]byte) error {
	switch verb := args[1]; {
	case Is(verb, "add"):
		returned, err := parseEvent(c, def, args, &e.Event)
		if err != nil {
			return err
		}
		if returned != nil {
			return errors.New("a batch takes no RETURN")
		}
		e.In = slices.Clone(e.In)
		return def.CheckEvent(&e.Event)
	case Is(verb, "vote"):
		v, err := parseVote(c, def, args)
		if err != nil {
			return err
		}
		v.In = slices.Clone(v.In)
		e.Member, e.At, e.In, e.vote = v.Member, v.At, v.In, &v
		return def.CheckVote(&v)
	case Is(verb, "meta") && len(args) == 4:
		e.Member, e.Meta, e.isMeta = args[2], args[3], true
		return nil
	}
	return errors.New("give ADD or VOTE with its arguments, or META with a member and its bytes")
}

// apply returns no fate for an entry that simply counts.
func (e *batchEntry) apply(b *state.Board, corrects bool) (fate string, err error) {
	if e.isMeta {
		b.SetMeta(e.Member, e.Meta)
		return "", nil
	}
	isFinal, isSealed := b.Closed(e.At)
	var counted bool
	if e.vote != nil {
		err = b.Vote(e.vote)
		stands, _ := b.Voted(e.Member, e.vote.Voter)
		counted = stands || e.vote.Choice != board.On
	} else {
		// Only a late event becomes a correction, since one leaves the member's tie time as it is.
		e.IsCorrection = e.IsCorrection || corrects && isFinal
		counted, err = b.Add(&e.Event)
	}
	switch {
	case errors.Is(err, board.ErrNoView):
		return fateFinal, err
	case err != nil:
		return fateRefused, err
	case !counted:
		return fateIgnored, nil
	case isSealed, isFinal && !e.IsCorrection:
		return fateLate, nil
	case isFinal:
		return fateCorrected, nil
	}
	return "", nil
}

func prefetchEntries(b *state.Board, entries []batchEntry) {
	var probes [Window]zset.Probe
	for i := range entries {
		probes[i] = zset.Probe{Member: entries[i].Member, Score: entries[i].Value, Intent: zset.ToIncrement}
	}
	b.Prefetch(probes[:len(entries)], func(i int, dimension string) []byte {
		for _, p := range entries[i].In {
			if p.Dimension == dimension {
				return p.Group
			}
		}
		return nil
	})
}
