package session

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rankd/rankd/internal/engine"
	"github.com/rankd/rankd/internal/keyspace"
)

// trackers are all those of a hub that are turned on.
type trackers struct {
	engine *engine.Engine
	keys   atomic.Int64 // on all keyrings

	// broadcasting lists those that go by prefixes, or is nil if none does.
	broadcasting atomic.Pointer[[]*tracker]
	// A board has no end of views, so a write cannot name them all. But only one
	// that somebody has read can be in a cache, and views holds those.
	views trackedKeys

	mu sync.Mutex
	on map[*tracker]*Tracking
}

func (all *trackers) init(e *engine.Engine) {
	all.engine, all.on = e, map[*tracker]*Tracking{}
	all.views.report, all.views.total = all.KeyChanged, &all.keys
}

func (all *trackers) set(t *tracker, options *Tracking) {
	all.mu.Lock()
	defer all.mu.Unlock()
	t.options.Store(options)
	if all.on[t] = options; options == nil {
		delete(all.on, t)
	}

	list := slices.DeleteFunc(slices.Clone(all.listening()), func(other *tracker) bool { return other == t })
	if options != nil && options.IsBroadcast() {
		list = append(list, t)
	}
	if len(list) == 0 {
		all.broadcasting.Store(nil)
		all.engine.Broadcast(nil)
	} else {
		all.broadcasting.Store(&list)
		all.engine.Broadcast(all)
	}
}

func (all *trackers) listening() []*tracker {
	if list := all.broadcasting.Load(); list != nil {
		return *list
	}
	return nil
}

func (t *tracker) covers(key string) bool {
	options := t.options.Load()
	return options != nil && options.covers(key)
}

// KeyChanged broadcasts a change.
func (all *trackers) KeyChanged(change keyspace.Change) {
	for _, t := range all.listening() {
		if t.covers(change.Key) {
			t.report(change)
		}
	}
}

// noteView remembers a key that is being read, if it is a view or could become one.
func (all *trackers) noteView(tx *keyspace.Tx, key []byte) {
	if len(keyspace.LockName(key)) < len(key) && tx.Get(key) == nil &&
		slices.ContainsFunc(all.listening(), func(t *tracker) bool { return t.covers(string(key)) }) {
		all.views.add(tx, key)
	}
}

func (all *trackers) count() (keys, prefixes int) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, options := range all.on {
		prefixes += len(options.Prefixes)
	}
	return int(all.keys.Load()), prefixes
}

// InvalidateAll tells every tracking client to drop all that it has cached.
func (h *Hub) InvalidateAll() {
	h.trackers.mu.Lock()
	defer h.trackers.mu.Unlock()
	for t, options := range h.trackers.on {
		t.invalidate(options, "", true)
	}
}
