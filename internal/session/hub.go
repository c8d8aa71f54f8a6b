package session

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/engine"
	"github.com/rankd/rankd/protocol"
)

// A Hub is the sessions of one server. It is safe for concurrent use.
type Hub struct {
	Engine *engine.Engine

	passwords    Passwords
	authFailures atomic.Int64
	broker       broker
	trackers     trackers

	mu       sync.Mutex
	lastID   int64
	sessions map[int64]*Session
	past     Totals // of those that have closed
}

// NewHub returns a hub with no sessions.
func NewHub(e *engine.Engine, passwords Passwords) *Hub {
	h := &Hub{Engine: e, passwords: passwords, sessions: map[int64]*Session{}}
	h.trackers.init(e)
	return h
}

// HasPassword reports whether clients must authenticate.
func (h *Hub) HasPassword() bool { return h.passwords.Full != "" }

// ErrFull is why a connection gets no session.
var ErrFull = errors.New("max number of clients reached")

// Open starts the session of a connection. Close must follow, unless it fails.
func (h *Hub) Open(conn *protocol.Conn) (*Session, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if int64(len(h.sessions)) >= h.Engine.Tunables.MaxClients.Load() {
		h.past.Rejected++
		return nil, ErrFull
	}
	h.lastID++
	h.past.Connections++
	s := h.OpenLocal()
	s.ID, s.Conn, s.ActiveAt = h.lastID, conn, s.Opened.Sub(h.Engine.Started)
	s.setRole(h.passwords.firstRole())
	s.Publish()
	h.sessions[s.ID] = s
	return s, nil
}

// OpenLocal starts a session with no connection, which is not listed or counted.
func (h *Hub) OpenLocal() *Session {
	return &Session{Opened: time.Now(), Profile: Profile{Role: Writer}, Tx: h.Engine.NewTx(), hub: h}
}

func (h *Hub) remove(s *Session) {
	if s.Conn == nil {
		return
	}
	cause := s.Conn.CutOff()
	h.mu.Lock()
	wasListed := h.sessions[s.ID] != nil
	if wasListed {
		delete(h.sessions, s.ID)
		if h.past.add(s.Conn.Usage()); cause != nil {
			h.past.CutOff++
		}
	}
	h.mu.Unlock()
	if wasListed && cause != nil {
		h.Engine.Logger().Warn("cut off a client", "id", s.ID, "addr", s.Conn.RemoteAddr().String(), "because", cause)
	}
}

// Find returns the session with an ID, or nil.
func (h *Hub) Find(id int64) *Session {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.sessions[id]
}

// Sessions returns those that match, oldest first.
func (h *Hub) Sessions(matches func(*Session) bool) []*Session {
	h.mu.Lock()
	sessions := slices.AppendSeq(make([]*Session, 0, len(h.sessions)), maps.Values(h.sessions))
	h.mu.Unlock()
	sessions = slices.DeleteFunc(sessions, func(s *Session) bool { return !matches(s) })
	slices.SortFunc(sessions, func(a, b *Session) int { return cmp.Compare(a.ID, b.ID) })
	return sessions
}

// Totals count from the start, or from ResetTotals.
type Totals struct {
	Connections    int64 // accepted
	Rejected       int64 // for want of room
	CutOff         int64 // at a limit
	AuthFailures   int64
	Received, Sent int64 // bytes
}

func (t *Totals) add(u protocol.Usage) { t.Received, t.Sent = t.Received+u.Received, t.Sent+u.Sent }

// A Census counts what a hub holds.
type Census struct {
	Totals
	Clients, Blocked, Subscribed, Tracking, Watching int
	Topics                                           [topicKinds]int
	TrackedKeys, TrackedPrefixes                     int   // once for each client
	BufferBytes                                      int64 // input, output and open transactions
}

// Census costs a step for each session.
func (h *Hub) Census() Census {
	h.mu.Lock()
	c := Census{Totals: h.past, Clients: len(h.sessions)}
	sessions := slices.Collect(maps.Values(h.sessions))
	h.mu.Unlock()

	count := func(n *int, yes bool) {
		if yes {
			*n++
		}
	}
	for _, s := range sessions {
		status, usage := s.Status(), s.Conn.Usage()
		c.add(usage)
		c.BufferBytes += usage.Input + usage.Output + int64(status.QueuedBytes)
		count(&c.Blocked, status.IsBlocked)
		count(&c.Subscribed, status.IsSubscribed())
		count(&c.Tracking, status.Tracking != nil)
		count(&c.Watching, status.Watched > 0)
	}
	c.AuthFailures, c.Topics = h.authFailures.Load(), h.CountTopics()
	c.TrackedKeys, c.TrackedPrefixes = h.trackers.count()
	return c
}

// ResetTotals starts them from zero.
func (h *Hub) ResetTotals() {
	h.mu.Lock()
	defer h.mu.Unlock()
	var open Totals
	for _, s := range h.sessions {
		open.add(s.Conn.Usage())
	}
	h.past = Totals{Received: -open.Received, Sent: -open.Sent}
	h.authFailures.Store(0)
}
