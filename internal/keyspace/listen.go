package keyspace

import (
	"slices"

	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/tidy"
)

// A Change is what a watcher is told.
type Change struct {
	DBKey
	// By is the transaction that wrote to the key. It is nil if time changed the
	// key, or if that is a view.
	By *Tx
	// Flushed is set if the whole database has gone.
	Flushed bool
}

// A Watcher is told of the next change to a key, its expiry included. A key that
// goes on past the name of a [Tended] value is a view of that, and changes with it.
type Watcher interface {
	// KeyChanged is called under the key's lock, by whoever changed it.
	KeyChanged(Change)
}

// Broadcast has w told of every change to every key but views, or nobody if it is nil.
func (s *Store) Broadcast(w Watcher) {
	if w == nil {
		s.broadcast.Store(nil)
	} else {
		s.broadcast.Store(&w)
	}
}

// A Waiter queues for something to take from a key.
type Waiter interface {
	// Offer is called with the transaction that changed the key, before anyone
	// else can see the change. It reports whether the waiter is done with the
	// key; if not, those behind it are not asked either.
	Offer(tx *Tx, key []byte) (done bool)
}

// A DBKey names a key among all the databases.
type DBKey struct {
	DB  int
	Key string
}

type listeners struct {
	DBKey
	watchers []Watcher
	waiters  []Waiter

	firstWatcher [1]Watcher // spares most keys an allocation
}

// listeners returns nil if the key has none.
func (s *slot) listeners() *listeners {
	if s.stripe.listeners.Len() == 0 {
		return nil
	}
	return s.stripe.listeners.Get(DBKey{s.db, string(s.key)})
}

// changed announces a write to a key, which held old before it.
func (tx *Tx) changed(s *slot, old Value) {
	if tx.unrecorded = true; tx.isHeard(s) {
		tx.announce(s, old, tx)
	}
}

func (tx *Tx) isHeard(s *slot) bool {
	return s.stripe.listeners.Len() > 0 || tx.store.broadcast.Load() != nil
}

func (tx *Tx) announce(s *slot, old Value, by *Tx) {
	if w := tx.store.broadcast.Load(); w != nil {
		(*w).KeyChanged(Change{DBKey: DBKey{s.db, string(s.key)}, By: by})
	}
	if l := s.listeners(); l != nil {
		if len(l.waiters) > 0 && s.id != dict.None {
			tx.filled = append(tx.filled, l.DBKey)
		}
		s.stripe.warn(l, Change{By: by})
	}
	if s.stripe.suffixed.Len() > 0 && (isTended(old) || s.id != dict.None && isTended(s.table().value(s.id))) {
		s.stripe.warnViews(DBKey{s.db, string(s.key)})
	}
}

// views are the listeners of the keys that go on past one lock name.
type views = tidy.Map[*listeners, struct{}]

func (st *stripe) warnViews(name DBKey) {
	if of := st.suffixed.Get(name); of != nil {
		for l := range of.All() {
			st.warn(l, Change{})
		}
	}
}

// Aged announces that time has changed the value of a key.
func (tx *Tx) Aged(key []byte) {
	s := tx.find(key)
	s.table().scheduleChore(s.id)
	tx.announce(s, nil, nil)
}

// warn tells the watchers of a key, and forgets them.
func (st *stripe) warn(l *listeners, change Change) {
	change.DBKey = l.DBKey
	for _, w := range l.watchers {
		w.KeyChanged(change)
	}
	l.watchers = nil
	st.dropIfIdle(l)
}

// lockName returns the name of the key that l's may be a view of.
func (l *listeners) lockName() (_ DBKey, isSuffixed bool) {
	n := len(LockName([]byte(l.Key)))
	return DBKey{l.DB, l.Key[:n]}, n < len(l.Key)
}

// listen starts the listeners of a key that has none.
func (st *stripe) listen(name DBKey) *listeners {
	l := st.spareListeners
	if st.spareListeners = nil; l == nil {
		l = new(listeners)
	}
	l.DBKey, l.watchers = name, l.firstWatcher[:0]
	st.listeners.Add(name, l)
	if name, isSuffixed := l.lockName(); isSuffixed {
		of := st.suffixed.Get(name)
		if of == nil {
			of = new(views)
			st.suffixed.Add(name, of)
		}
		of.Add(l, struct{}{})
	}
	return l
}

func (st *stripe) dropIfIdle(l *listeners) {
	if len(l.watchers)+len(l.waiters) > 0 {
		return
	}
	st.listeners.Delete(l.DBKey)
	if name, isSuffixed := l.lockName(); isSuffixed {
		if of := st.suffixed.Get(name); of != nil {
			if of.Delete(l); of.Len() == 0 {
				st.suffixed.Delete(name)
			}
		}
	}
	const shortKey = 256 // as the spare keeps its key alive
	if len(l.Key) <= shortKey {
		l.watchers, l.waiters, l.firstWatcher[0] = nil, nil, nil
		st.spareListeners = l
	}
}

// editListeners applies a change to the listeners of a key.
func (tx *Tx) editListeners(key []byte, edit func(*listeners)) {
	s := tx.find(key)
	l := s.listeners()
	if l == nil {
		l = s.stripe.listen(DBKey{s.db, string(key)})
	}
	edit(l)
	s.stripe.dropIfIdle(l)
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}

// Watch registers w for a key. Unwatch must follow, unless the key changes.
func (tx *Tx) Watch(key []byte, w Watcher) {
	tx.editListeners(key, func(l *listeners) { l.watchers = append(l.watchers, w) })
}

// WatchOnce is Watch unless w is watching the key already, and reports whether it
// was not. It costs a step for each watcher of the key.
func (tx *Tx) WatchOnce(key []byte, w Watcher) (isNew bool) {
	tx.editListeners(key, func(l *listeners) {
		if isNew = !slices.Contains(l.watchers, w); isNew {
			l.watchers = append(l.watchers, w)
		}
	})
	return isNew
}

// Unwatch undoes Watch.
func (tx *Tx) Unwatch(key []byte, w Watcher) {
	tx.editListeners(key, func(l *listeners) { l.watchers = without(l.watchers, w) })
}

// Enqueue puts w at the back of a key's queue. Dequeue must follow.
func (tx *Tx) Enqueue(key []byte, w Waiter) {
	tx.editListeners(key, func(l *listeners) { l.waiters = append(l.waiters, w) })
}

// Dequeue undoes Enqueue.
func (tx *Tx) Dequeue(key []byte, w Waiter) {
	tx.editListeners(key, func(l *listeners) { l.waiters = without(l.waiters, w) })
}

// IsFilled reports, during an Offer, whether another key is being offered too.
func (tx *Tx) IsFilled(key []byte) bool { return slices.Contains(tx.filled, DBKey{tx.DB, string(key)}) }

// ServeWaiters offers the keys that have changed to their queues. Call it at the
// end of each command or transaction, before the locks go.
func (tx *Tx) ServeWaiters() {
	if len(tx.filled) > 0 {
		tx.serveWaiters()
	}
}

func (tx *Tx) serveWaiters() {
	db := tx.DB
	for _, filled := range tx.filled { // what waiters take adds to the list, to no purpose
		tx.DB = filled.DB
		key := []byte(filled.Key)
		l := tx.find(key).listeners()
		for l != nil && len(l.waiters) > 0 && l.waiters[0].Offer(tx, key) {
			l.waiters[0] = nil
			l.waiters = l.waiters[1:]
		}
	}
	tx.DB, tx.filled = db, nil
}
