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
	keys      dict.Dict
	entries   paged.Array[entry]
	deadlines *btree.BTreeG[deadline] // nil until a key gets one
}

type entry struct {
	value    Value
	deadline int64
}

func (e *entry) expiredAt(now int64) bool { return e.deadline != Never && now > e.deadline }

// A deadline names its key by ID, so that the index holds no second copy of it.
type deadline struct {
	at int64
	id dict.ID
}

func (a deadline) before(b deadline) bool { return a.at < b.at || a.at == b.at && a.id < b.id }

func newTable() *table { return &table{keys: dict.Make(), entries: dict.MakeColumn[entry]()} }

func (t *table) expiring() int {
	if t.deadlines == nil {
		return 0
	}
	return t.deadlines.Len()
}

func (t *table) add(key []byte) dict.ID {
	id, _ := t.keys.Add(key)
	t.entries.Extend(id)
	return id
}

func (t *table) setDeadline(id dict.ID, at int64) {
	e := t.entries.Edit(id)
	if e.deadline == at {
		return
	}
	if e.deadline != Never {
		t.deadlines.Delete(deadline{e.deadline, id})
	}
	if e.deadline = at; at == Never {
		return
	}
	if t.deadlines == nil {
		const degree = 16
		t.deadlines = btree.NewWithFreeListG(degree, deadline.before, btree.NewFreeListG[deadline](1))
	}
	t.deadlines.ReplaceOrInsert(deadline{at, id})
}

func (t *table) remove(id dict.ID) {
	t.setDeadline(id, Never)
	last := t.keys.Remove(id)
	if at := t.entries.At(last).deadline; at != Never {
		t.deadlines.Delete(deadline{at, last})
		t.deadlines.ReplaceOrInsert(deadline{at, id})
	}
	dict.Follow(&t.entries, id, last)
}

// freeze returns a copy for reading keys and entries. It shares their values.
func (t *table) freeze() *table { return &table{keys: t.keys.Clone(), entries: t.entries.Clone()} }

func (t *table) release() {
	t.keys.Release()
	t.entries.Release()
}
