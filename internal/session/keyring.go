package session

import (
	"sync"
	"sync/atomic"

	"github.com/rankd/rankd/internal/keyspace"
)

// A keyring is keys that have been read and have not changed since. It watches each,
// and reports the first change. Any goroutine may use it.
type keyring struct {
	report func(keyspace.Change)
	total  *atomic.Int64 // the keys of all a hub's rings
	size   atomic.Int64

	mu   sync.Mutex
	keys map[keyspace.DBKey]struct{}
}

// add watches a key, which must be locked.
func (r *keyring) add(tx *keyspace.Tx, key []byte) {
	tx.Get(key) // which may expire it, and so take it off the ring
	r.mu.Lock()
	_, has := r.keys[keyspace.DBKey{DB: tx.DB, Key: string(key)}]
	if !has {
		if r.keys == nil {
			r.keys = map[keyspace.DBKey]struct{}{}
		}
		r.keys[keyspace.DBKey{DB: tx.DB, Key: string(key)}] = struct{}{}
		r.size.Add(1)
		r.total.Add(1)
	}
	r.mu.Unlock()
	if !has {
		tx.Watch(key, r)
	}
}

func (r *keyring) KeyChanged(change keyspace.Change) {
	r.mu.Lock()
	_, had := r.keys[change.DBKey]
	if had {
		delete(r.keys, change.DBKey)
		r.total.Add(-1)
		if r.size.Add(-1) == 0 { // maps never shrink
			r.keys = nil
		}
	}
	r.mu.Unlock()
	if had && !change.Flushed { // a flush has one message for all keys
		r.report(change)
	}
}

// shed treats keys as changed until at most limit are left. tx must hold no lock.
func (r *keyring) shed(tx *keyspace.Tx, limit int64) {
	if r.size.Load() <= limit {
		return
	}
	db := tx.DB
	for _, name := range r.some(r.size.Load() - limit) {
		key := []byte(name.Key)
		tx.DB = name.DB
		tx.Lock([][]byte{key})
		tx.Unwatch(key, r)
		r.KeyChanged(keyspace.Change{DBKey: name})
		tx.Unlock()
	}
	tx.DB = db
}

// some returns up to n keys, at random.
func (r *keyring) some(n int64) (keys []keyspace.DBKey) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key := range r.keys {
		if int64(len(keys)) >= n {
			break
		}
		keys = append(keys, key)
	}
	return keys
}
