package keyspace

import "slices"

// Listeners is a transaction's way to register those who wait on its locked keys: watchers,
// who are told of a change, and waiters, who queue for something to take.
type Listeners struct{ tx *Tx }

// Listeners costs nothing.
func (tx *Tx) Listeners() Listeners { return Listeners{tx} }

// edit applies a change to the listeners of a key.
func (ls Listeners) edit(key []byte, edit func(*listeners)) {
	s := ls.tx.find(key)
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
func (ls Listeners) Watch(key []byte, w Watcher) {
	ls.edit(key, func(l *listeners) { l.watchers = append(l.watchers, w) })
	ls.tx.reschedule(LockName(key))
}

// IsWatching reports whether w is registered for a key. It costs a step for each that is.
func (ls Listeners) IsWatching(key []byte, w Watcher) bool {
	l := ls.tx.find(key).listeners()
	return l != nil && slices.Contains(l.watchers, w)
}

// Unwatch undoes Watch.
func (ls Listeners) Unwatch(key []byte, w Watcher) {
	ls.edit(key, func(l *listeners) { l.watchers = without(l.watchers, w) })
}

// Enqueue puts a waiter at the back of a key's queue. Dequeue must follow.
func (ls Listeners) Enqueue(key []byte, waiter any) {
	ls.edit(key, func(l *listeners) { l.waiters = append(l.waiters, waiter) })
}

// Dequeue undoes Enqueue.
func (ls Listeners) Dequeue(key []byte, waiter any) {
	ls.edit(key, func(l *listeners) { l.waiters = without(l.waiters, waiter) })
}

// AnyFilled reports whether a key that has waiters has changed since the last Serve.
func (ls Listeners) AnyFilled() bool { return len(ls.tx.filled) > 0 }

// IsFilled is AnyFilled for one key.
func (ls Listeners) IsFilled(key []byte) bool {
	return slices.Contains(ls.tx.filled, DBKey{ls.tx.DB, string(key)})
}

// Serve offers each filled key to its waiters in turn, before anyone else can see the
// change. offer reports whether the waiter is done with the key; if not, it keeps its
// place, and the next is asked, who may want another type.
func (ls Listeners) Serve(offer func(waiter any, key []byte) (done bool)) {
	tx, db := ls.tx, ls.tx.DB
	for i := 0; i < len(tx.filled); i++ { // a waiter may fill another key
		filled := tx.filled[i]
		tx.DB = filled.DB
		key := []byte(filled.Key)
		l := tx.find(key).listeners()
		for passed := 0; l != nil && passed < len(l.waiters) && tx.Get(key) != nil; {
			isDone := offer(l.waiters[passed], key)
			if !isDone {
				passed++
				continue
			}
			copy(l.waiters[1:], l.waiters[:passed]) // the rest of the queue may be long
			l.waiters[0] = nil
			l.waiters = l.waiters[1:]
		}
	}
	tx.DB, tx.filled = db, nil
}
