package state

import (
	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/value/list"
)

// An operation is one step of a record, decoded. Its bytes point into the record.
type operation struct {
	code opcode
	db   int
	key  []byte

	// The fields that its code has, in the order in which they are stored.
	numbers [2]int64
	texts   [2][]byte
	score   float64
}

// A layout is how many fields of each kind an operation has.
type layout struct{ numbers, texts, scores int }

var layouts = [...]layout{
	opTime - FirstTag:         {texts: 1},
	opZone - FirstTag:         {texts: 2},
	opFlush - FirstTag:        {numbers: 2},
	opPublish - FirstTag:      {numbers: 1, texts: 2},
	opDelete - FirstTag:       {},
	opDeadline - FirstTag:     {numbers: 1},
	opPut - FirstTag:          {texts: 1},
	opMove - FirstTag:         {numbers: 1, texts: 1},
	opCopy - FirstTag:         {numbers: 1, texts: 1},
	opSetString - FirstTag:    {numbers: 1, texts: 1},
	opWriteAt - FirstTag:      {numbers: 1, texts: 1},
	opSetScore - FirstTag:     {texts: 1, scores: 1},
	opAddMember - FirstTag:    {texts: 1},
	opSetField - FirstTag:     {texts: 2},
	opRemoveMember - FirstTag: {texts: 1},
	opRemoveRanks - FirstTag:  {numbers: 2},
	opBoard - FirstTag:        {texts: 1},
	opInsertItem - FirstTag:   {numbers: 1, texts: 1},
	opSetItem - FirstTag:      {numbers: 1, texts: 1},
	opRemoveEqual - FirstTag:  {numbers: 1, texts: 1},
	opMoveItem - FirstTag:     {numbers: 2, texts: 1},
	opSource - FirstTag:       {},
	opRestore - FirstTag:      {texts: 1},
}

// next reads the operation that follows op into its place, and reports whether there is a
// sound one. If not, d.Err tells whether the record has merely ended.
func (op *operation) next(d *codec.Decoder) bool {
	if !d.More() {
		return false
	}
	op.code = opcode(d.Uint())
	if op.code == opKey {
		op.db, op.key = d.Below(keyspace.Databases), d.Bytes()
		op.code = opcode(d.Uint())
	}
	if op.code-FirstTag >= opcode(len(layouts)) || op.code == opKey || op.code > opKey && op.key == nil {
		d.Fail()
		return false
	}
	fields := layouts[op.code-FirstTag]
	for i := range fields.numbers {
		op.numbers[i] = d.Int()
	}
	for i := range fields.texts {
		op.texts[i] = d.Bytes()
	}
	if fields.scores > 0 {
		op.score = d.Float()
	}
	if !op.isInRange() {
		d.Fail()
	}
	return d.Err == nil
}

func (op *operation) isInRange() bool {
	switch n := op.numbers; op.code {
	case opFlush:
		return 0 <= n[0] && n[0] < n[1] && n[1] <= keyspace.Databases
	case opMove, opCopy:
		return 0 <= n[0] && n[0] < keyspace.Databases
	case opDeadline:
		return n[0] >= keyspace.Never
	case opSetString:
		return n[0] >= KeepDeadline
	case opWriteAt:
		return 0 <= n[0] && n[0] <= int64(MaxString-len(op.texts[0]))
	case opRemoveRanks:
		return 0 <= n[0] && n[0] < n[1]
	case opInsertItem, opSetItem:
		return 0 <= n[0] && n[0] < list.MaxLen
	case opRemoveEqual:
		return -list.MaxLen <= n[0] && n[0] <= list.MaxLen
	case opMoveItem:
		return (n[0]|n[1])&^int64(Right) == 0
	}
	return true
}
