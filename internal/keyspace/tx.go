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

	store *Store
	clock func() int64

	now       int64
	knowsTime bool

	held      stripeSet
	exclusive bool // after LockAll
	claim     *claim
	hasWaited bool

	// recent is the latest key that was looked up. Pipelines tend to name one
	// key again and again, and a command names its key at each step.
	recent slot

	filled []DBKey // changed keys that have waiters

	journal
}

// A slot is where a key is, or would be if id is None.
type slot struct {
	key    []byte
	db     int
	stripe *stripe
	id     dict.ID
}

// unsought is the db of a slot whose key has yet to be looked up. Its id is only a guess.
const unsought = -1

func (s *slot) isAt(key []byte) bool { return s.stripe != nil && bytes.Equal(s.key, key) }

func (s *slot) table() *table { return s.stripe.tables[s.db] }

// NewTx returns a transaction that holds no lock and reads time from clock.
func (s *Store) NewTx(clock func() int64) *Tx { return &Tx{store: s, clock: clock} }

// Now returns one instant for as long as the locks are held. Whatever runs in
// that time arrived before it and is answered after it.
//
// Reading the clock costs a tenth of a quick command, so the instant also outlasts a
// move to other keys, unless they may have been used at a later one. Unlock ends it.
func (tx *Tx) Now() int64 {
	if !tx.knowsTime {
		tx.now, tx.knowsTime = tx.clock(), true
	}
	return tx.now
}

// find looks a key up, and removes it if it has expired.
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
	s.db, s.id = tx.DB, dict.None
	if t := s.table(); t != nil {
		if id, found := t.find(s.key, guess); found {
			if s.id = id; t.expired(id, tx.Now) {
				tx.expire(s)
			}
		}
	}
}

// enter returns the stripe of a locked key, making sure that it is held.
func (tx *Tx) enter(key []byte) *stripe {
	n := tx.store.stripeOf(key)
	if stripe := stripeSet(1) << n; tx.held&stripe == 0 {
		if tx.claim == nil || tx.claim.stripes&stripe == 0 {
			panic("keyspace: use of a key that is not locked")
		}
		tx.hold(stripe)
	}
	return &tx.store.stripes[n]
}

// Get returns the value of a key for reading, or nil.
func (tx *Tx) Get(key []byte) Value {
	if s := tx.find(key); s.id != dict.None {
		return s.table().value(s.id)
	}
	return nil
}

// Edit returns the value of a key for writing, or nil. Call Changed after a write.
func (tx *Tx) Edit(key []byte) Value {
	s := tx.find(key)
	if s.id == dict.None {
		return nil
	}
	if s.stripe.cut != nil {
		s.stripe.cut.preserve(s)
	}
	return s.table().value(s.id)
}

// Changed announces that the value of a key has been written to.
func (tx *Tx) Changed(key []byte) {
	s := tx.find(key)
	if t := s.table(); t.chores.len > 0 {
		t.scheduleChore(s.id)
	}
	tx.changed(s, nil)
}

// Put makes a key hold a value until a deadline, in place of whatever it held.
func (tx *Tx) Put(key []byte, value Value, deadline int64) {
	s := tx.find(key)
	t := s.stripe.tableOf(s.db)
	if s.id == dict.None {
		s.id = t.add(key)
	}
	tx.changed(s, t.set(s.id, value, deadline))
}

// Delete removes a key, and reports whether there was one. It costs the same for
// any value: freeing that is the garbage collector's work.
func (tx *Tx) Delete(key []byte) bool {
	s := tx.find(key)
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

// Namesake returns another key that has this one as its lock name, or nil. It
// may cost a look at every key of the stripe. What has expired may be among them,
// and is removed.
func (tx *Tx) Namesake(name []byte) []byte {
	t := tx.find(name).table()
	if t == nil || t.suffixed == 0 {
		return nil
	}
	var expired [][]byte
	for id := range t.keys.From(0) {
		if key := t.keys.Name(id); len(key) > len(name) && key[len(name)] == '@' && bytes.HasPrefix(key, name) {
			if !t.expired(id, tx.Now) {
				return bytes.Clone(key)
			}
			expired = append(expired, bytes.Clone(key))
		}
	}
	for _, key := range expired {
		tx.find(key)
	}
	return nil
}
