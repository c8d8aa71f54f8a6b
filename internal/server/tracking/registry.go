package tracking

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
)

// A Registry is the trackers of one server that are turned on. It is safe for concurrent use.
type Registry struct {
	state *state.State
	keys  atomic.Int64 // that are tracked

	// broadcasting lists those that go by prefixes, or is nil if none does.
	broadcasting atomic.Pointer[[]*Tracker]
	// A board has no end of views, so a write cannot name them r. But only one
	// that somebody has read can be in a cache, and views holds those.
	views trackedKeys

	mu sync.Mutex
	on map[*Tracker]*Options
}

// NewRegistry returns one that is told of a state's flushes.
func NewRegistry(s *state.State) *Registry {
	r := &Registry{state: s, on: map[*Tracker]*Options{}}
	r.views.report, r.views.total = r.KeyChanged, &r.keys
	s.OnFlush = r.invalidateAll
	return r
}

func (r *Registry) set(t *Tracker, options *Options) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t.options.Store(options)
	r.on[t] = options
	if options == nil {
		delete(r.on, t)
	}

	list := slices.DeleteFunc(slices.Clone(r.listening()), func(other *Tracker) bool { return other == t })
	if options != nil && options.IsBroadcast() {
		list = append(list, t)
	}
	if len(list) == 0 {
		r.broadcasting.Store(nil)
		r.state.Broadcast(nil)
	} else {
		r.broadcasting.Store(&list)
		r.state.Broadcast(r)
	}
}

func (r *Registry) listening() []*Tracker {
	if list := r.broadcasting.Load(); list != nil {
		return *list
	}
	return nil
}

func (t *Tracker) covers(key string) bool {
	options := t.options.Load()
	return options != nil && options.covers(key)
}

// KeyChanged broadcasts a change.
func (r *Registry) KeyChanged(change keyspace.Change) {
	for _, t := range r.listening() {
		if t.covers(change.Key) {
			t.report(change)
		}
	}
}

// NoteView remembers a key that is being read, if it is a view or could become one.
func (r *Registry) NoteView(tx *keyspace.Tx, key []byte) {
	if len(keyspace.LockName(key)) < len(key) && tx.Get(key) == nil &&
		slices.ContainsFunc(r.listening(), func(t *Tracker) bool { return t.covers(string(key)) }) {
		r.views.add(tx, key)
	}
}

// Count returns the tracked keys and prefixes, once for each client.
func (r *Registry) Count() (keys, prefixes int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, options := range r.on {
		prefixes += len(options.Prefixes)
	}
	return int(r.keys.Load()), prefixes
}

// IsBroadcasting reports whether any tracker goes by prefixes.
func (r *Registry) IsBroadcasting() bool { return r.broadcasting.Load() != nil }

// HasViews reports whether NoteView has remembered any.
func (r *Registry) HasViews() bool { return r.views.size.Load() > 0 }

// ShedViews is [Tracker.Shed] for those.
func (r *Registry) ShedViews(tx *keyspace.Tx, limits Limits) {
	if !r.IsBroadcasting() {
		limits = Limits{}
	}
	r.views.shed(tx, limits)
}

// invalidateAll tells every tracking client to drop all that it has cached.
func (r *Registry) invalidateAll(after keyspace.Dependency) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for t, options := range r.on {
		t.invalidate(options, after, "", true)
	}
}
