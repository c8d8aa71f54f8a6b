// Package tracking tells clients that what they have cached is stale.
package tracking

import (
	"strings"
	"sync/atomic"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/server/outbox"
)

// Options are how a client wants to be told. Once in use they must not be modified.
type Options struct {
	// OptIn tracks only the reads that the client marks, and OptOut all but those.
	OptIn, OptOut bool
	// NoLoop leaves out the client's own writes.
	NoLoop bool
	// Prefixes, if there are any, ask for every change to the keys that have one,
	// whether or not the client has read them.
	Prefixes []string
	// Redirect is who gets the messages, if not the client.
	Redirect *outbox.Outbox

	isBroken atomic.Bool
}

// IsBroadcast reports whether it goes by prefixes.
func (t *Options) IsBroadcast() bool { return len(t.Prefixes) > 0 }

// IsBroken reports whether a message has been lost because Redirect had closed.
func (t *Options) IsBroken() bool { return t.isBroken.Load() }

func (t *Options) covers(key string) bool {
	for _, prefix := range t.Prefixes {
		if strings.HasPrefix(key, prefix) {
			return true
		}
	}
	return false
}

// A Tracker tells one client of changes. Its unexported methods run on the writers' goroutines.
type Tracker struct {
	registry *Registry
	outbox   *outbox.Outbox
	tx       *keyspace.Tx            // the client's, to know its own writes by
	options  atomic.Pointer[Options] // nil while tracking is off
	read     trackedKeys
}

// NewTracker returns one that is turned off.
func (r *Registry) NewTracker(to *outbox.Outbox, tx *keyspace.Tx) *Tracker {
	t := &Tracker{registry: r, outbox: to, tx: tx}
	t.read.report, t.read.total = t.report, &r.keys
	return t
}

func (t *Tracker) report(change keyspace.Change) {
	isOwn := change.IsDirect && change.By == t.tx
	if options := t.options.Load(); options != nil && (!options.NoLoop || !isOwn) {
		t.invalidate(options, change.By.Dependency(), change.Key, false)
	}
}

// invalidate names a key, or with everything set, all keys.
func (t *Tracker) invalidate(options *Options, after keyspace.Dependency, key string, everything bool) {
	to := t.outbox
	if options.Redirect != nil {
		to = options.Redirect
	}
	isOpen := to.Push(after, len(key), func(w *protocol.Writer) {
		switch {
		case w.RESP3:
			w.Push(2)
			w.BulkString("invalidate")
		case options.Redirect != nil:
			w.Push(3)
			w.BulkString("message")
			w.BulkString("__redis__:invalidate")
		default:
			return
		}
		if everything {
			w.Null()
		} else {
			w.Array(1)
			w.BulkString(key)
		}
	})
	if !isOpen && options.Redirect != nil {
		options.isBroken.Store(true)
		t.outbox.Push(after, 0, func(w *protocol.Writer) {
			if w.RESP3 {
				w.Push(2)
				w.BulkString("tracking-redir-broken")
				w.Int(options.Redirect.ClientID)
			}
		})
	}
}

// Options returns nil if tracking is off, or if t is nil.
func (t *Tracker) Options() *Options {
	if t == nil {
		return nil
	}
	return t.options.Load()
}

// Set turns tracking on, or off if options is nil.
func (t *Tracker) Set(options *Options) { t.registry.set(t, options) }

// Track notes that the client is about to read a key, which must be locked. isMarked
// is whether it has opted in, or out, for this read. t may be nil.
func (t *Tracker) Track(key []byte, isMarked bool) {
	if o := t.Options(); o != nil && !o.IsBroadcast() && (!o.OptIn || isMarked) && (!o.OptOut || !isMarked) {
		t.read.add(t.tx, key)
	}
}

// HasKeys reports whether any key is tracked. t may be nil.
func (t *Tracker) HasKeys() bool { return t != nil && t.read.size.Load() > 0 }

// Shed invalidates keys until they are within limits, or all if tracking is off. The client
// must hold no lock.
func (t *Tracker) Shed(limits Limits) {
	if t.Options() == nil {
		limits = Limits{}
	}
	t.read.shed(t.tx, limits)
}
