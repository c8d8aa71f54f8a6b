package session

import (
	"sync/atomic"

	"github.com/rankd/rankd/internal/keyspace"
)

type watchedKey struct {
	db  int
	key string
}

type watchList struct {
	keys    map[watchedKey][]byte // the same bytes, in the form that locks take
	changed atomic.Bool
}

func (w *watchList) KeyChanged(keyspace.Change) { w.changed.Store(true) }

// Watch makes the next EXEC depend on a key, which must be locked.
func (s *Session) Watch(key []byte) {
	name := watchedKey{s.Tx.DB, string(key)}
	if _, watching := s.watched.keys[name]; watching {
		return
	}
	if s.watched.keys == nil {
		s.watched.keys = map[watchedKey][]byte{}
	}
	s.watched.keys[name] = []byte(name.key)
	s.Tx.Watch(key, &s.watched)
}

// AppendWatched appends the watched keys to keys.
func (s *Session) AppendWatched(keys [][]byte) [][]byte {
	for _, key := range s.watched.keys {
		keys = append(keys, key)
	}
	return keys
}

// EachWatched visits the watched keys, each with its database selected.
func (s *Session) EachWatched(visit func(key []byte)) {
	db := s.Tx.DB
	for name, key := range s.watched.keys {
		s.Tx.DB = name.db
		visit(key)
	}
	s.Tx.DB = db
}

// EndWatch stops watching, and reports whether any watched key has changed or
// expired. They must all be locked.
func (s *Session) EndWatch() (changed bool) {
	s.EachWatched(func(key []byte) { s.Tx.Unwatch(key, &s.watched) }) // which notices expiry
	s.watched.keys = nil
	return s.watched.changed.Swap(false)
}

// Unwatch is EndWatch for a caller that needs no locks, and leaves none held.
func (s *Session) Unwatch() {
	s.Tx.Lock(s.AppendWatched(nil))
	s.EndWatch()
	s.Tx.Unlock()
}
