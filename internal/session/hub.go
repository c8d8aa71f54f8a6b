package session

import (
	"cmp"
	"errors"
	"hash/maphash"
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

	passwords    atomic.Pointer[Passwords]
	authFailures atomic.Int64
	throttle     throttle
	broker       broker
	trackers     trackers

	mu       sync.Mutex
	lastID   int64
	sessions []*Session // oldest first
	past     Totals     // of those that have closed
}

// NewHub returns a hub with no sessions.
func NewHub(e *engine.Engine, passwords Passwords) *Hub {
	h := &Hub{Engine: e}
	h.SetPasswords(passwords)
	h.throttle.seed = maphash.MakeSeed()
	h.trackers.init(e)
	return h
}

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
	s.ID, s.Conn, s.OpenedAt = h.lastID, conn, time.Since(h.Engine.Started)
	s.ActiveAt, s.auth = s.OpenedAt, NewAuthState(conn.RemoteAddr())
	s.Addr, s.LocalAddr = conn.RemoteAddr().String(), conn.LocalAddr().String()
	if s.IsUnix = conn.LocalAddr().Network() == "unix"; s.IsUnix { // whose clients have no name
		s.LocalAddr += ":0"
		s.Addr = s.LocalAddr
	}
	s.setRole(h.passwords.Load().firstRole())
	s.Publish()
	h.sessions = append(h.sessions, s)
	return s, nil
}

// OpenLocal starts a session with no connection, which is not listed or counted.
func (h *Hub) OpenLocal() *Session {
	return &Session{Role: Admin, Tx: h.Engine.NewTx(), hub: h}
}

func (h *Hub) remove(s *Session) {
	if s.Conn == nil {
		return
	}
	cause := s.Conn.CutOffCause()
	h.mu.Lock()
	i, wasListed := h.search(s.ID)
	if wasListed {
		h.sessions = slices.Delete(h.sessions, i, i+1)
		if h.past.add(s.Conn.Usage()); cause != nil {
			h.past.CutOff++
		}
	}
	h.mu.Unlock()
	if wasListed && cause != nil {
		h.Engine.Logger().Warn("cut off a client", "id", s.ID, "addr", s.Addr, "because", cause)
	}
}

func (h *Hub) search(id int64) (i int, found bool) {
	return slices.BinarySearchFunc(h.sessions, id, func(s *Session, id int64) int { return cmp.Compare(s.ID, id) })
}

// Find returns the session with an ID, or nil.
func (h *Hub) Find(id int64) *Session {
	h.mu.Lock()
	defer h.mu.Unlock()
	if i, found := h.search(id); found {
		return h.sessions[i]
	}
	return nil
}

// Sessions returns them all, oldest first.
func (h *Hub) Sessions() []*Session {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.sessions)
}
