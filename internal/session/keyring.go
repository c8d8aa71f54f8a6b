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
	bytes  atomic.Int64 // by [entrySize]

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
		r.bytes.Add(int64(entrySize(len(key))))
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
		r.bytes.Add(-int64(entrySize(len(change.Key))))
		if r.size.Add(-1) == 0 { // maps never shrink
			r.keys = nil
		}
	}
	r.mu.Unlock()
	if had && !change.Flushed { // a flush has one message for all keys
		r.report(change)
	}
}

// shed treats keys as changed until it is within both limits. tx must hold no lock.
func (r *keyring) shed(tx *keyspace.Tx, maxKeys, maxBytes int64) {
	keys, bytes := r.size.Load()-maxKeys, r.bytes.Load()-maxBytes
	if keys <= 0 && bytes <= 0 {
		return
	}
	db := tx.DB
	for _, name := range r.some(keys, bytes) {
		key := []byte(name.Key)
		tx.DB = name.DB
		tx.Lock([][]byte{key})
		tx.Unwatch(key, r)
		r.KeyChanged(keyspace.Change{DBKey: name})
		tx.Unlock()
	}
	tx.DB = db
}

// some returns keys at random, until they are n and take so many bytes.
func (r *keyring) some(n, bytes int64) (keys []keyspace.DBKey) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key := range r.keys {
		if int64(len(keys)) >= n && bytes <= 0 {
			break
		}
		keys, bytes = append(keys, key), bytes-int64(entrySize(len(key.Key)))
	}
	return keys
}
