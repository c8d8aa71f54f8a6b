package keyspace

import (
	"bytes"

	"github.com/rankd/rankd/internal/base/dict"
)

// A Tx is one goroutine's way into a store, used again for command after
// command. Every method that takes a key needs that key locked, and values that
// it returns may be used for as long as it is.
type Tx struct {
	// DB is the database that keys are in. It may be changed at any time.
	DB int
	Locks

	filled []DBKey // changed keys that have waiters
}

// NewTx returns a transaction that holds no lock. With no clock it stands at the instant 0,
// at which no key is overdue. journal may be nil too.
func (s *Store) NewTx(clock func() int64, journal Journal) Tx {
	return Tx{store: s, clock: clock, journal: journal}
}

// A slot is where a key is, or would be if id is None.
type slot struct {
	key    []byte
	db     int
	stripe *stripe
	id     dict.ID
	hidden dict.ID // in place of id, if the key is overdue
}

// unsought is the db of a slot whose key has yet to be looked up. Its id is only a guess.
const unsought = -1

func (s *slot) isAt(key []byte) bool { return s.stripe != nil && bytes.Equal(s.key, key) }

func (s *slot) table() *table { return s.stripe.tables[s.db] }

// find looks a key up for reading.
func (tx *Tx) find(key []byte) *slot {
	s := &tx.recent
	if !s.isAt(key) {
		st := tx.enter(key)
		*s = slot{key: key, db: unsought, stripe: st, id: dict.None}
	}
	if s.db != tx.DB {
		tx.seek(s)
	}
	return s
}

func (tx *Tx) seek(s *slot) {
	guess := s.id
	s.db, s.id, s.hidden = tx.DB, dict.None, dict.None
	if t := s.table(); t != nil {
		switch id, found := t.find(s.key, guess); {
		case !found:
		case t.isOverdue(id, tx.Now):
			s.hidden = id
		default:
			s.id = id
		}
	}
}

// findToWrite is find, but removes the key if it is overdue.
func (tx *Tx) findToWrite(key []byte) *slot {
	tx.mustOwn()
	s := tx.find(key)
	if s.hidden != dict.None {
		tx.expire(s)
	}
	return s
}

func (tx *Tx) expire(s *slot) {
	if tx.journal != nil {
		tx.journal.NoteExpiry(s.db, s.key)
	}
	s.id, s.hidden = s.hidden, dict.None
	s.stripe.expired++
	tx.announce(s, s.remove(), false)
}

// IsOverdue reports whether a key is hidden, and has yet to be removed.
func (tx *Tx) IsOverdue(key []byte) bool { return tx.find(key).hidden != dict.None }

// Get returns the value of a key for reading, or nil.
func (tx *Tx) Get(key []byte) Value {
	if s := tx.find(key); s.id != dict.None {
		return s.table().value(s.id)
	}
	return nil
}

// Edit returns the value of a key for writing, or nil. Call Changed after a write.
func (tx *Tx) Edit(key []byte) Value {
	s := tx.findToWrite(key)
	if s.id == dict.None {
		return nil
	}
	if s.stripe.frozen != nil {
		s.stripe.frozen.preserve(s)
	}
	return s.table().value(s.id)
}

// Changed announces that the value of a key has been written to.
func (tx *Tx) Changed(key []byte) {
	s := tx.find(key)
	tx.changed(s, nil)
	if t := s.table(); t.chores.len > 0 {
		t.schedule(s.id, s.stripe.isBroadcast) // any other listener has just been told
	}
}

// Put makes a key hold a value until a deadline, in place of whatever it held.
func (tx *Tx) Put(key []byte, value Value, deadline int64) {
	s := tx.findToWrite(key)
	t := s.stripe.tableOf(s.db)
	if s.id == dict.None {
		s.id = t.add(key)
	}
	tx.changed(s, t.set(s.id, value, deadline, s.stripe.isBroadcast))
}

// Delete removes a key, and reports whether there was one. It costs the same for
// any value: freeing that is the garbage collector's work.
func (tx *Tx) Delete(key []byte) bool {
	s := tx.findToWrite(key)
	if s.id == dict.None {
		return false
	}
	tx.changed(s, s.remove())
	return true
}

func (s *slot) remove() (old Value) {
	old = s.table().value(s.id)
	s.table().remove(s.id)
	s.id = dict.None
	return old
}

// Deadline returns the deadline of a key, which may be Never.
func (tx *Tx) Deadline(key []byte) (deadline int64, found bool) {
	if s := tx.find(key); s.id != dict.None {
		return s.table().deadline(s.id), true
	}
	return Never, false
}

// SetDeadline changes the deadline of a key that exists.
func (tx *Tx) SetDeadline(key []byte, deadline int64) {
	s := tx.find(key)
	s.table().deadlines.set(s.id, deadline)
	tx.changed(s, nil)
}

// Namesake returns another key that has this one as its lock name, or nil. If there is
// one, it costs a look at every key of the stripe. It is for a write, and removes
// any such keys that are overdue.
func (tx *Tx) Namesake(name []byte) []byte {
	t := tx.find(name).table()
	if t == nil || !t.suffixed.mayHave(name) {
		return nil
	}
	var overdue [][]byte
	for id := range t.keys.From(0) {
		if key := t.keys.Name(id); len(key) > len(name) && key[len(name)] == '@' && bytes.HasPrefix(key, name) {
			if !t.isOverdue(id, tx.Now) {
				return bytes.Clone(key)
			}
			overdue = append(overdue, bytes.Clone(key))
		}
	}
	for _, key := range overdue {
		tx.findToWrite(key)
	}
	return nil
}
