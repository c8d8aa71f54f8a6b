package keyspace

import (
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/tidy"
)

// A Change is what a watcher is told.
type Change struct {
	DBKey
	// By is the transaction that made the change, which still holds its locks.
	By *Tx
	// IsDirect is false if time changed the key, or if that is a view.
	IsDirect bool
	// Flushed is set if the whole database has gone.
	Flushed bool
}

// A Watcher is told of the next change to a key, its expiry included. A key that
// goes on past the name of a [Timed] value is a view of that, and changes with it.
type Watcher interface {
	// KeyChanged is called under the key's lock, by whoever changed it.
	KeyChanged(Change)
}

// Broadcast has w told of every change to every key but views, or nobody if it is nil.
// It is not told of a flush.
func (s *Store) Broadcast(w Watcher) {
	if w == nil {
		s.broadcast.Store(nil)
	} else {
		s.broadcast.Store(&w)
	}
}

// A DBKey names a key among all the databases.
type DBKey struct {
	DB  int
	Key string
}

type listeners struct {
	DBKey
	watchers []Watcher
	waiters  []any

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
	if s.stripe.listeners.Len() > 0 || tx.store.broadcast.Load() != nil {
		tx.announce(s, old, true)
	}
}

func (tx *Tx) announce(s *slot, old Value, isDirect bool) {
	if w := tx.store.broadcast.Load(); w != nil {
		(*w).KeyChanged(Change{DBKey: DBKey{s.db, string(s.key)}, By: tx, IsDirect: isDirect})
	}
	if l := s.listeners(); l != nil {
		if len(l.waiters) > 0 && s.id != dict.None {
			tx.filled = append(tx.filled, l.DBKey)
		}
		s.stripe.notify(l, Change{By: tx, IsDirect: isDirect})
	}
	if s.stripe.suffixed.Len() > 0 && (isTimed(old) || s.id != dict.None && isTimed(s.table().value(s.id))) {
		s.stripe.notifyViews(DBKey{s.db, string(s.key)}, tx)
	}
}

// views are the listeners of the keys that go on past one lock name.
type views = tidy.Map[*listeners, struct{}]

func (st *stripe) notifyViews(name DBKey, by *Tx) {
	if of := st.suffixed.Get(name); of != nil {
		for l := range of.All() {
			st.notify(l, Change{By: by})
		}
	}
}

// notify tells the watchers of a key, and forgets them.
func (st *stripe) notify(l *listeners, change Change) {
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
	st.spareListeners = nil
	if l == nil {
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
			of.Delete(l)
			if of.Len() == 0 {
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
