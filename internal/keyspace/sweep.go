package keyspace

import (
	"iter"
	"math"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
)

// A Timed value changes, and has work to do, as time passes. Each method returns an
// instant, or math.MaxInt64 for never, and is asked after each change.
type Timed interface {
	Value
	// ChangesAt is when its watchers are next to be told.
	ChangesAt() int64
	// PrepareAt is when it has work to do ahead of such a change.
	PrepareAt() int64
	// FreeAt is when it has memory to free, by [Sweep.Trusted].
	FreeAt() int64
}

func isTimed(value Value) bool {
	_, is := value.(Timed)
	return is
}

// Aged announces that time has changed the value of a key.
func (tx *Tx) Aged(key []byte) {
	tx.announce(tx.find(key), nil, false)
	tx.reschedule(key)
}

// reschedule notes when a key's value next needs a sweep, if it is Timed.
func (tx *Tx) reschedule(key []byte) {
	if t := tx.enter(key).tables[tx.DB]; t == nil || t.chores.len == 0 {
		return
	}
	if s := tx.find(key); s.id != dict.None {
		isHeard := s.stripe.isBroadcast || s.listeners() != nil || s.stripe.suffixed.Get(DBKey{s.db, string(key)}) != nil
		s.table().schedule(s.id, isHeard)
	}
}

// A Sweep is a bounded amount of the work that time has made due, in each stripe.
type Sweep struct {
	// Now and Trusted are the instants that [Timed] values go by.
	Now, Trusted int64
	// Doubt is how far Now may be ahead. A Timed value that is overdue by less is only hidden.
	Doubt int64
	// MayExpire reports whether an overdue key may be removed, and makes room to record that.
	MayExpire func(key []byte) bool
	// Maintain does a short step of the work of a Timed value, whose key is locked, and
	// reports whether it could.
	Maintain func(key []byte) bool
}

// Under one hold of a stripe go expiryStep overdue keys, some 10 µs of work, and a
// step of each of choreStep values.
const (
	expiryStep = cpucache.Batch
	choreStep  = 4
)

// Run visits one stripe at a time, and reports whether it did anything. tx must hold no lock.
func (w *Sweep) Run(tx *Tx) (worked bool) {
	var census Census
	for n := range tx.store.stripes {
		tx.hold(1 << n)
		st := &tx.store.stripes[n]
		census.add(st)
		st.followBroadcast(tx.store.broadcast.Load() != nil)
		done := 0
		for db, t := range st.tables {
			if t != nil && done < expiryStep {
				tx.DB = db
				done += w.expire(tx, st, t) + w.maintain(tx, st, t)
			}
		}
		tx.Unlock()
		worked = worked || done > 0
	}
	tx.store.isLarge.Store(census.Total() >= manyKeys)
	return worked
}

// followBroadcast has every Timed value woken when it changes, once a broadcast begins.
func (st *stripe) followBroadcast(isOn bool) {
	if isOn && !st.isBroadcast {
		for _, t := range st.tables {
			if t == nil {
				continue
			}
			for _, id := range st.appendDue(nil, t, t.chores.through(math.MaxInt64), math.MaxInt) {
				t.schedule(id, true)
			}
		}
	}
	st.isBroadcast = isOn
}

func (w *Sweep) expire(tx *Tx, st *stripe, t *table) (done int) {
	t.deadlines.tidy()
	if t.deadlines.len == 0 {
		return 0
	}
	var room [expiryStep]dict.ID
	due := t.deadlines.through(tx.Now() - 1)
	if t.chores.len > 0 {
		w.announceSpared(tx, st, t)
		due = filter(due, func(id dict.ID) bool { return !w.spares(t, id) })
	}
	ids := st.appendDue(room[:0], t, due, expiryStep)
	t.prefetchRemoval(ids)
	for _, key := range t.copyKeys(ids) {
		if !w.MayExpire(key) {
			break
		}
		tx.findToWrite(key)
		done++
	}
	return done
}

func (w *Sweep) spares(t *table, id dict.ID) bool {
	return t.deadline(id) >= w.Now-w.Doubt && isTimed(t.value(id))
}

// announceSpared tells of each such key once, as it is gone for all that a client can see.
func (w *Sweep) announceSpared(tx *Tx, st *stripe, t *table) {
	if t.sparedThrough == tx.Now() || w.Doubt == 0 {
		return
	}
	isNews := func(id dict.ID) bool { return t.deadline(id) >= t.sparedThrough && w.spares(t, id) }
	ids := st.appendDue(nil, t, filter(t.deadlines.through(tx.Now()-1), isNews), math.MaxInt)
	t.sparedThrough = tx.Now()
	for i, key := range t.copyKeys(ids) {
		tx.announce(tx.find(key), t.value(ids[i]), false)
	}
}

func filter(ids iter.Seq[dict.ID], keep func(dict.ID) bool) iter.Seq[dict.ID] {
	return func(yield func(dict.ID) bool) {
		for id := range ids {
			if keep(id) && !yield(id) {
				return
			}
		}
	}
}

func (w *Sweep) maintain(tx *Tx, st *stripe, t *table) (done int) {
	t.chores.tidy()
	t.alarms.tidy()
	if t.chores.len == 0 {
		return 0
	}
	var room [2 * choreStep]dict.ID
	ids := st.appendDue(room[:0], t, t.alarms.through(w.Now), choreStep)
	ids = st.appendDue(ids, t, t.chores.through(w.Trusted), len(ids)+choreStep)
	for _, key := range t.copyKeys(ids) {
		if tx.IsOverdue(key) {
			continue
		}
		hasWorked := w.Maintain(key)
		tx.reschedule(key)
		if hasWorked {
			done++
		}
	}
	return done
}

// appendDue appends the keys that nobody has claimed, until ids has so many.
func (st *stripe) appendDue(ids []dict.ID, t *table, due iter.Seq[dict.ID], limit int) []dict.ID {
	for id := range due {
		if st.claims.Len() > 0 && st.claimOf(t.keys.Name(id)) != nil {
			continue
		}
		ids = append(ids, id)
		if len(ids) == limit {
			break
		}
	}
	return ids
}

// copyKeys returns names that stay valid, as removing one key moves others.
func (t *table) copyKeys(ids []dict.ID) [][]byte {
	size := 0
	for _, id := range ids {
		size += len(t.keys.Name(id))
	}
	keys, text := make([][]byte, len(ids)), make([]byte, 0, size)
	for i, id := range ids {
		start := len(text)
		text = append(text, t.keys.Name(id)...)
		keys[i] = text[start:]
	}
	return keys
}
