package transfer

import (
	"fmt"

	"github.com/rankd/rankd/internal/base/protocol"
)

// A step is one command, and the rows that it stands for.
type step struct {
	span
	args []any
	rows int // 0 for one that sets metadata
	// countsRows says that its reply is how many of the rows were not ignored.
	countsRows bool
	// isRepeatable says that sending it twice does what sending it once does.
	isRepeatable bool

	count     int64 // its reply, or for a vote whether it stands
	err       error
	isInDoubt bool // it failed, and some attempt had no reply
}

// A span is a run of lines in one file.
type span struct {
	file        *string
	first, last int
}

func spanOf(r *row) span { return span{r.file, r.Line, r.Line} }

func (s span) String() string {
	if s.first == s.last {
		return fmt.Sprintf("%s:%d", *s.file, s.first)
	}
	return fmt.Sprintf("%s:%d-%d", *s.file, s.first, s.last)
}

// An encoder makes the commands for a batch.
type encoder func(*batch) []step

// commandRows is a compromise: rankd syncs about once for each command of this size,
// and the key's other clients wait some milliseconds for it.
const commandRows = 8192

func (t *target) encode(b *batch) []step {
	switch {
	case t.takesVotes:
		return append(t.encodeVotes(b), t.encodeMeta(b)...)
	case t.kind == events:
		return t.encodeEvents(b)
	case t.kind == results:
		return append(t.encodeScores(b), t.encodeMeta(b)...)
	case t.rule.Incr:
		return t.encodeIncrements(b)
	}
	return t.encodeScores(b)
}

// encodeIncrements makes a step for each row, as ZADD INCR requires.
func (t *target) encodeIncrements(b *batch) []step {
	steps := make([]step, 0, b.rows)
	for r := range b.all {
		args := t.rule.appendWords(append(make([]any, 0, 6), "ZADD", t.key))
		steps = append(steps, step{span: spanOf(&r), args: append(args, protocol.AppendDouble(nil, r.Score), r.Member), rows: 1})
	}
	return steps
}

func (t *target) encodeScores(b *batch) (steps []step) {
	command := []any{"ZADD", t.key}
	if t.kind == results {
		command = []any{"RANK.SET", t.key, "INORDER"}
	}
	command = t.rule.appendWords(command)
	scores := make([]byte, 0, 8*b.rows)
	for r := range b.all {
		if len(steps) == 0 || steps[len(steps)-1].rows == commandRows {
			args := append(make([]any, 0, len(command)+2*min(b.rows, commandRows)), command...)
			steps = append(steps, step{span: spanOf(&r), args: args, countsRows: t.kind == results, isRepeatable: true})
		}
		s, start := &steps[len(steps)-1], len(scores)
		scores = protocol.AppendDouble(scores, r.Score)
		if t.kind == results {
			s.args = append(s.args, r.Member, scores[start:])
		} else {
			s.args = append(s.args, scores[start:], r.Member)
		}
		s.last, s.rows = r.Line, s.rows+1
	}
	return steps
}

// encodePlaces returns an encoder that scores each member by the number of its row.
func (t *target) encodePlaces() encoder {
	place := 0.0
	return func(b *batch) []step {
		var numbered batch
		for r := range b.all {
			r.Score, place = place, place+1
			numbered.add(&r)
		}
		return t.encodeScores(&numbered)
	}
}

func (t *target) encodeMeta(b *batch) (steps []step) {
	for r := range b.all {
		if len(r.Meta) > 0 {
			steps = append(steps, step{span: spanOf(&r), args: []any{"RANK.META", t.boardName, r.Member, r.Meta}, isRepeatable: true})
		}
	}
	return steps
}

func (t *target) encodeEvents(b *batch) []step {
	steps := make([]step, 0, b.rows)
	remembersIDs := t.server.definition.Dedup >= (2 * resendTime).Milliseconds() // the last attempt takes time too
	for r := range b.all {
		args := append(make([]any, 0, 10), "RANK.ADD", t.key, r.Member, protocol.AppendDouble(nil, r.Score))
		args = t.appendCircumstances(args, &r)
		if len(r.Meta) > 0 {
			args = append(args, "META", r.Meta)
		}
		if r.HasTiebreak {
			args = append(args, "TIEBREAK", protocol.AppendDouble(nil, r.Tiebreak))
		}
		if len(r.Detail) > 0 {
			args = append(args, "DETAIL", r.Detail)
		}
		steps = append(steps, step{span: spanOf(&r), args: args, rows: 1, countsRows: true, isRepeatable: remembersIDs && len(r.ID) > 0})
	}
	return steps
}

// encodeVotes makes steps that can be repeated even without IDs, since a voter counts once.
func (t *target) encodeVotes(b *batch) []step {
	steps := make([]step, 0, b.rows)
	for r := range b.all {
		args := t.appendCircumstances([]any{"RANK.VOTE", t.key, r.Member, r.Voter, "ON"}, &r)
		steps = append(steps, step{span: spanOf(&r), args: args, rows: 1, countsRows: true, isRepeatable: true})
	}
	return steps
}

// appendCircumstances appends the options that events and votes share.
func (t *target) appendCircumstances(args []any, r *row) []any {
	if r.Time != 0 {
		args = append(args, "AT", r.Time)
	}
	if len(r.ID) > 0 {
		args = append(args, "ID", r.ID)
	}
	for i, group := range r.Groups {
		if len(group) > 0 {
			args = append(args, "IN", t.dimensions[i], group)
		}
	}
	return args
}
