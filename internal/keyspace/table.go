package keyspace

import (
	"bytes"
	"math"

	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/paged"
)

// A table holds the keys of one database that fall in one stripe.
type table struct {
	keys          dict.Dict
	values        paged.Array[Value]
	deadlines     schedule
	chores        schedule // every Timed value, by when it has memory to free
	alarms        schedule // some of those, by when they are to be woken
	sparedThrough int64    // see [Sweep.announceSpared]
	suffixed      suffixCounts
	timed         order // the keys of Timed values
}

// tableOf returns the table of a database, which it makes if need be.
func (st *stripe) tableOf(db int) *table {
	if st.tables[db] == nil {
		st.tables[db] = &table{keys: dict.Make(), values: dict.MakeColumn[Value](), deadlines: makeSchedule(),
			chores: makeSchedule(), alarms: makeSchedule()}
		st.tables[db].timed.keys = &st.tables[db].keys
	}
	return st.tables[db]
}

func (t *table) value(id dict.ID) Value    { return *t.values.At(id) }
func (t *table) deadline(id dict.ID) int64 { return t.deadlines.get(id) }

// find returns the ID of a key, and tries a guess first, which may be any number.
func (t *table) find(key []byte, guess dict.ID) (dict.ID, bool) {
	if t.values.Has(guess) && bytes.Equal(t.keys.Name(guess), key) {
		return guess, true
	}
	return t.keys.Find(key)
}

// isOverdue asks for the time only if the key has a deadline.
func (t *table) isOverdue(id dict.ID, now func() int64) bool {
	at := t.deadline(id)
	return at != Never && now() > at
}

// schedule notes when a key's value next needs a sweep, if it is Timed. A change that
// time brings needs one only if somebody is listening.
func (t *table) schedule(id dict.ID, isHeard bool) {
	chore, alarm := int64(Never), int64(Never)
	if timed, ok := t.value(id).(Timed); ok {
		chore, alarm = max(timed.FreeAt(), Never+1), timed.PrepareAt()
		if isHeard {
			alarm = min(alarm, timed.ChangesAt())
		}
		alarm = max(alarm, Never+1)
		if alarm == math.MaxInt64 {
			alarm = Never
		}
	}
	t.chores.set(id, chore)
	if alarm != Never || t.alarms.len > 0 {
		t.alarms.set(id, alarm)
	}
}

func (t *table) add(key []byte) dict.ID {
	t.suffixed.count(key, 1)
	return t.keys.AddAbsent(key)
}

// set gives a key, which may be new, a value and a deadline.
func (t *table) set(id dict.ID, value Value, deadline int64, isHeard bool) (old Value) {
	old = t.setUnordered(id, value, deadline, isHeard)
	switch was, is := t.isOrdered(old), isTimed(value); {
	case is && !was:
		t.timed.add(id)
	case was && !is:
		t.timed.remove(id)
	}
	return old
}

// isOrdered is isTimed for one of the table's values, and quicker where it has none such.
func (t *table) isOrdered(value Value) bool { return t.timed.tree != nil && isTimed(value) }

func (t *table) setUnordered(id dict.ID, value Value, deadline int64, isHeard bool) (old Value) {
	held := t.values.Extend(id)
	old, *held = *held, value
	t.schedule(id, isHeard)
	t.deadlines.set(id, deadline)
	return old
}

func (t *table) remove(id dict.ID) {
	t.suffixed.count(t.keys.Name(id), -1)
	if t.isOrdered(t.value(id)) {
		t.timed.remove(id)
	}
	last := t.keys.Remove(id)
	if last != id && t.isOrdered(t.value(last)) {
		t.timed.renumber(last, id)
	}
	t.follow(id, last)
}

// follow is [dict.Follow] for every column.
func (t *table) follow(id, last dict.ID) {
	dict.Follow(&t.values, id, last)
	t.deadlines.follow(id, last)
	t.chores.follow(id, last)
	t.alarms.follow(id, last)
}

// freeze returns a copy for reading keys and deadlines. It shares the values.
func (t *table) freeze() *table {
	return &table{keys: t.keys.Clone(), values: t.values.Clone(), deadlines: schedule{instants: t.deadlines.instants.Clone()}}
}

func (t *table) release() {
	t.keys.Release()
	t.values.Release()
	t.deadlines.instants.Release()
}
