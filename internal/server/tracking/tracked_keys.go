package tracking

import (
	"sync"
	"sync/atomic"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/server/quota"
)

// trackedKeys are keys that have been read and have not changed since. Each is watched,
// and its first change is reported. Any goroutine may use them.
type trackedKeys struct {
	report func(keyspace.Change)
	total  *atomic.Int64 // the keys of all a server's clients
	size   atomic.Int64
	bytes  atomic.Int64 // by [quota.EntrySize]

	mu   sync.Mutex
	keys map[keyspace.DBKey]struct{}
}

// add watches a key, which must be locked.
func (t *trackedKeys) add(tx *keyspace.Tx, key []byte) {
	t.mu.Lock()
	_, has := t.keys[keyspace.DBKey{DB: tx.DB, Key: string(key)}]
	if !has {
		if t.keys == nil {
			t.keys = map[keyspace.DBKey]struct{}{}
		}
		t.keys[keyspace.DBKey{DB: tx.DB, Key: string(key)}] = struct{}{}
		t.size.Add(1)
		t.bytes.Add(int64(quota.EntrySize(len(key))))
		t.total.Add(1)
	}
	t.mu.Unlock()
	if !has {
		tx.Listeners().Watch(key, t)
	}
}

func (t *trackedKeys) KeyChanged(change keyspace.Change) {
	t.mu.Lock()
	_, had := t.keys[change.DBKey]
	if had {
		delete(t.keys, change.DBKey)
		t.total.Add(-1)
		t.bytes.Add(-int64(quota.EntrySize(len(change.Key))))
		left := t.size.Add(-1)
		if left == 0 { // maps never shrink
			t.keys = nil
		}
	}
	t.mu.Unlock()
	if had && !change.Flushed { // a flush has one message for all keys
		t.report(change)
	}
}

// Limits bound tracked keys.
type Limits struct{ Keys, Bytes int64 }

// shed treats keys as changed until it is within both limits. tx must hold no lock.
func (t *trackedKeys) shed(tx *keyspace.Tx, limits Limits) {
	keys, bytes := t.size.Load()-limits.Keys, t.bytes.Load()-limits.Bytes
	if keys <= 0 && bytes <= 0 {
		return
	}
	db := tx.DB
	for _, name := range t.some(keys, bytes) {
		key := []byte(name.Key)
		tx.DB = name.DB
		tx.Lock([][]byte{key})
		tx.Listeners().Unwatch(key, t)
		t.KeyChanged(keyspace.Change{DBKey: name, By: tx})
		tx.Unlock()
	}
	tx.DB = db
}

// some returns keys at random, until they are n and take so many bytes.
func (t *trackedKeys) some(n, bytes int64) (keys []keyspace.DBKey) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key := range t.keys {
		if int64(len(keys)) >= n && bytes <= 0 {
			break
		}
		keys, bytes = append(keys, key), bytes-int64(quota.EntrySize(len(key.Key)))
	}
	return keys
}
