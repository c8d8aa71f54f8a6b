package session

import (
	"sync/atomic"

	"github.com/rankd/rankd/internal/keyspace"
)

// A watchList is the keys that the next EXEC depends on.
type watchList struct {
	keys    [][]byte
	dbs     []int  // of each key
	size    int    // by [entrySize]
	chunk   []byte // that the next key is copied to
	changed atomic.Bool
}

func (w *watchList) KeyChanged(keyspace.Change) { w.changed.Store(true) }

// Watch makes the next EXEC depend on a key, which must be locked.
func (s *Session) Watch(key []byte) {
	if w := &s.watched; !w.changed.Load() && s.Tx.WatchOnce(key, w) {
		const chunkSize = 256
		copied := carve(&w.chunk, len(key), chunkSize)
		copy(copied, key)
		w.keys, w.dbs = append(w.keys, copied), append(w.dbs, s.Tx.DB)
		w.size += entrySize(len(key))
	}
}

// Watched returns the watched keys, which are valid until the watch ends.
func (s *Session) Watched() [][]byte { return s.watched.keys }

// EachWatched visits the watched keys, each with its database selected.
func (s *Session) EachWatched(visit func(key []byte)) {
	db := s.Tx.DB
	for i, key := range s.watched.keys {
		s.Tx.DB = s.watched.dbs[i]
		visit(key)
	}
	s.Tx.DB = db
}

// EndWatch stops watching, and reports whether any watched key has changed or
// expired. They must all be locked.
func (s *Session) EndWatch() (changed bool) {
	w := &s.watched
	if len(w.keys) == 0 {
		return false
	}
	s.EachWatched(func(key []byte) { s.Tx.Unwatch(key, w) }) // which notices expiry
	if w.size > maxSpare {
		w.keys, w.dbs, w.chunk = nil, nil, nil
	}
	clear(w.keys)
	w.keys, w.dbs, w.size = w.keys[:0], w.dbs[:0], 0
	return w.changed.Swap(false)
}

// Unwatch is EndWatch for a caller that needs no locks, and leaves none held.
func (s *Session) Unwatch() {
	if len(s.watched.keys) > 0 {
		s.Tx.Lock(s.watched.keys)
		s.EndWatch()
	}
	s.Tx.Unlock()
}
