package server

import (
	"sync/atomic"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/server/quota"
	"github.com/rankd/rankd/internal/state"
)

// A watchList is the keys that the next EXEC depends on.
type watchList struct {
	keys    [][]byte
	dbs     []int  // of each key
	size    int    // by [quota.EntrySize]
	chunk   []byte // that the next key is copied to
	changed atomic.Bool
}

func (w *watchList) KeyChanged(keyspace.Change) { w.changed.Store(true) }

// passTime has whatever time has done to a locked key recorded and announced now, so that
// it falls on the right side of a watch's beginning or end.
func passTime(tx *state.Tx, key []byte) {
	name := keyspace.LockName(key)
	tx.Expire(key)
	tx.Expire(name)
	tx.Board(name)
}

// add makes the next EXEC depend on a key, which must be locked.
func (w *watchList) add(tx *state.Tx, key []byte) {
	passTime(tx, key)
	if w.changed.Load() || tx.Listeners().IsWatching(key, w) {
		return
	}
	tx.Listeners().Watch(key, w)
	const chunkSize = 256
	copied := carve(&w.chunk, len(key), chunkSize)
	copy(copied, key)
	w.keys, w.dbs = append(w.keys, copied), append(w.dbs, tx.DB)
	w.size += quota.EntrySize(len(key))
}

// each visits the keys, each with its database selected.
func (w *watchList) each(tx *state.Tx, visit func(tx *state.Tx, key []byte)) {
	db := tx.DB
	for i, key := range w.keys {
		tx.DB = w.dbs[i]
		visit(tx, key)
	}
	tx.DB = db
}

// end stops watching, and reports whether any key has changed. They must all be locked.
func (w *watchList) end(tx *state.Tx) (changed bool) {
	if len(w.keys) == 0 {
		return false
	}
	w.each(tx, func(tx *state.Tx, key []byte) { tx.Listeners().Unwatch(key, w) })
	if w.size > maxSpare {
		w.keys, w.dbs, w.chunk = nil, nil, nil
	}
	clear(w.keys)
	w.keys, w.dbs, w.size = w.keys[:0], w.dbs[:0], 0
	return w.changed.Swap(false)
}

// clear is end for a caller that needs no locks, and leaves none held.
func (w *watchList) clear(tx *state.Tx) {
	if len(w.keys) > 0 {
		tx.Lock(w.keys)
		w.end(tx)
	}
	tx.Unlock()
}
