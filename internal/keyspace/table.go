package keyspace

import (
	"github.com/google/btree"

	"github.com/rankd/rankd/internal/dict"
	"github.com/rankd/rankd/internal/paged"
)

// Never is the deadline of a key that does not expire.
const Never = 0

// A table holds the keys of one database that fall in one stripe.
type table struct {
	keys   dict.Dict
	values paged.Array[Value]
	// Keys that never expire take no room in either of these.
	deadlines paged.Array[int64]
	due       *btree.BTreeG[deadline]
}

// A deadline names its key by ID, so that the index holds no second copy of it.
type deadline struct {
	at int64
	id dict.ID
}

func (a deadline) before(b deadline) bool { return a.at < b.at || a.at == b.at && a.id < b.id }

func newTable() *table {
	return &table{keys: dict.Make(), values: dict.MakeColumn[Value](), deadlines: dict.MakeColumn[int64]()}
}

func (t *table) value(id dict.ID) Value { return *t.values.At(id) }

func (t *table) deadline(id dict.ID) int64 {
	if !t.deadlines.Has(id) {
		return Never
	}
	return *t.deadlines.At(id)
}

// expired asks for the time only if the key has a deadline.
func (t *table) expired(id dict.ID, now func() int64) bool {
	at := t.deadline(id)
	return at != Never && now() > at
}

func (t *table) expiring() int {
	if t.due == nil {
		return 0
	}
	return t.due.Len()
}

func (t *table) setDeadline(id dict.ID, at int64) {
	old := t.deadline(id)
	if old == at {
		return
	}
	if old != Never {
		t.due.Delete(deadline{old, id})
	}
	if *t.deadlines.Extend(id) = at; at == Never {
		return
	}
	if t.due == nil {
		const degree = 16
		t.due = btree.NewWithFreeListG(degree, deadline.before, btree.NewFreeListG[deadline](1))
	}
	t.due.ReplaceOrInsert(deadline{at, id})
}

func (t *table) remove(id dict.ID) {
	t.setDeadline(id, Never)
	last := t.keys.Remove(id)
	dict.Follow(&t.values, id, last)
	at := t.deadline(last)
	t.setDeadline(last, Never)
	t.setDeadline(id, at)
	t.deadlines.Cut(last)
}

// freeze returns a copy for reading, which shares the values themselves.
func (t *table) freeze() *table {
	return &table{keys: t.keys.Clone(), values: t.values.Clone(), deadlines: t.deadlines.Clone()}
}

func (t *table) release() {
	t.keys.Release()
	t.values.Release()
	t.deadlines.Release()
}
