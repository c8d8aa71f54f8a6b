package keyspace

import "slices"

// A Watcher is told of the next change to a key, its expiry included.
type Watcher interface {
	// KeyChanged is called under the key's lock, by whoever changed it.
	KeyChanged()
}

// A Waiter queues for something to take from a key.
type Waiter interface {
	// Offer is called with the transaction that changed the key, before anyone
	// else can see the change. It reports whether the waiter is done with the
	// key; if not, those behind it are not asked either.
	Offer(tx *Tx, key []byte) (done bool)
}

type dbKey struct {
	db  int
	key string
}

type listeners struct {
	watchers []Watcher
	waiters  []Waiter
}

// listeners returns nil if the key has none.
func (s *slot) listeners() *listeners {
	if len(s.stripe.listeners) == 0 {
		return nil
	}
	return s.stripe.listeners[dbKey{s.db, string(s.key)}]
}

func (l *listeners) warnWatchers() {
	if l == nil {
		return
	}
	for _, w := range l.watchers {
		w.KeyChanged()
	}
	l.watchers = nil
}

func (tx *Tx) changed(s *slot) {
	tx.unrecorded = true
	l := s.listeners()
	l.warnWatchers()
	if l != nil && len(l.waiters) > 0 {
		tx.filled = append(tx.filled, dbKey{s.db, string(s.key)})
	}
}

// editListeners applies a change to the listeners of a key.
func (tx *Tx) editListeners(key []byte, edit func(*listeners)) {
	st, name := tx.find(key).stripe, dbKey{tx.DB, string(key)}
	l := st.listeners[name]
	if l == nil {
		l = new(listeners)
	}
	edit(l)
	switch {
	case len(l.watchers)+len(l.waiters) == 0:
		st.listeners = deleteFrom(st.listeners, name)
	case st.listeners == nil:
		st.listeners = map[dbKey]*listeners{name: l}
	default:
		st.listeners[name] = l
	}
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}

// Watch registers w for a key. Unwatch must follow, even if the key changes.
func (tx *Tx) Watch(key []byte, w Watcher) {
	tx.editListeners(key, func(l *listeners) { l.watchers = append(l.watchers, w) })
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
func (tx *Tx) IsFilled(key []byte) bool { return slices.Contains(tx.filled, dbKey{tx.DB, string(key)}) }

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
		tx.DB = filled.db
		key := []byte(filled.key)
		l := tx.find(key).listeners()
		for l != nil && len(l.waiters) > 0 && l.waiters[0].Offer(tx, key) {
			l.waiters[0] = nil
			l.waiters = l.waiters[1:]
		}
	}
	tx.DB, tx.filled = db, nil
}
