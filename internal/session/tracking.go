package session

import (
	"math"
	"strings"
	"sync/atomic"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/protocol"
)

// Tracking is how a client wants to be told that what it has cached is stale. Once
// in use it must not be modified.
type Tracking struct {
	// OptIn tracks only the reads that the client marks, and OptOut all but those.
	OptIn, OptOut bool
	// NoLoop leaves out the client's own writes.
	NoLoop bool
	// Prefixes, if there are any, ask for every change to the keys that have one,
	// whether or not the client has read them.
	Prefixes []string
	// Redirect is who gets the messages, if not the client.
	Redirect *Session

	isBroken atomic.Bool
}

// IsBroadcast reports whether it goes by prefixes.
func (t *Tracking) IsBroadcast() bool { return len(t.Prefixes) > 0 }

// IsBroken reports whether a message has been lost because Redirect had closed.
func (t *Tracking) IsBroken() bool { return t.isBroken.Load() }

func (t *Tracking) covers(key string) bool {
	for _, prefix := range t.Prefixes {
		if strings.HasPrefix(key, prefix) {
			return true
		}
	}
	return false
}

// A tracker tells one client of changes. Its methods run on the writers' goroutines.
type tracker struct {
	conn    *protocol.Conn
	tx      *keyspace.Tx             // to know the client's own writes by
	options atomic.Pointer[Tracking] // nil while tracking is off
	read    trackedKeys
}

func (t *tracker) report(change keyspace.Change) {
	if options := t.options.Load(); options != nil && (!options.NoLoop || change.By != t.tx) {
		t.invalidate(options, change.Key, false)
	}
}

// invalidate names a key, or with everything set, all keys.
func (t *tracker) invalidate(options *Tracking, key string, everything bool) {
	to := t.conn
	if options.Redirect != nil {
		to = options.Redirect.Conn
	}
	isOpen := to.Push(len(key), func(w *protocol.Writer) {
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
		t.conn.Push(0, func(w *protocol.Writer) {
			if w.RESP3 {
				w.Push(2)
				w.BulkString("tracking-redir-broken")
				w.Int(options.Redirect.ID)
			}
		})
	}
}

// Tracking returns the session's options, or nil if tracking is off.
func (s *Session) Tracking() *Tracking {
	if s.tracker == nil {
		return nil
	}
	return s.tracker.options.Load()
}

// SetTracking turns tracking on, or off if options is nil.
func (s *Session) SetTracking(options *Tracking) {
	if options == s.Tracking() {
		return
	}
	all := &s.hub.trackers
	if s.tracker == nil {
		s.tracker = &tracker{conn: s.Conn, tx: s.Tx}
		s.tracker.read.report, s.tracker.read.total = s.tracker.report, &all.keys
	}
	all.set(s.tracker, options)
}

// IsTracked reports whether anyone may want to know what the session reads.
func (s *Session) IsTracked() bool {
	return s.tracker != nil || s.hub.trackers.broadcasting.Load() != nil
}

// Track notes that the session is about to read a key, which must be locked. marked
// is whether the client has opted in, or out, for this read.
func (s *Session) Track(key []byte, marked bool) {
	if t := s.Tracking(); t != nil && !t.IsBroadcast() && (!t.OptIn || marked) && (!t.OptOut || !marked) {
		s.tracker.read.add(s.Tx, key)
	}
	s.hub.trackers.noteView(s.Tx, key)
}

// shedTracked keeps the tracked keys within their limit, which is 0 for those that
// nobody tracks any longer, and while memory is short.
func (s *Session) shedTracked() {
	all := &s.hub.trackers
	if s.tracker != nil {
		s.shed(&s.tracker.read, s.Tracking() != nil)
	}
	s.shed(&all.views, all.broadcasting.Load() != nil)
}

func (s *Session) shed(keys *trackedKeys, isWanted bool) {
	switch e := s.hub.Engine; {
	case keys.size.Load() == 0:
	case isWanted && !e.IsOutOfMemory(s.Tx.Unlock):
		maxBytes := int64(math.MaxInt64)
		if s.isRationed() {
			maxBytes = ResultAllowance
		}
		keys.shed(s.Tx, e.Tunables.TrackedKeys.Load(), maxBytes)
	default:
		keys.shed(s.Tx, 0, 0)
	}
}
