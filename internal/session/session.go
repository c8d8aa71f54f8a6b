// Package session is what a connection carries from one command to the next: its
// identity and rights, its database, an open MULTI, the keys that it watches or has
// tracked, its subscriptions, and its place in the queues of a blocking command. A
// [Hub] is how the sessions of one server reach each other. It knows no command.
package session

import (
	"sync"
	"time"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/protocol"
)

// A Session belongs to one goroutine. Others may use only Status, Kill and the
// fields up to OpenedAt, which never change.
type Session struct {
	ID   int64
	Conn *protocol.Conn // nil for a client inside the process
	// The client's end of Conn and the server's, as Redis spells them.
	Addr, LocalAddr string
	IsUnix          bool
	OpenedAt        time.Duration // since the engine started

	Profile

	// Tx is the way into the keyspace, and knows the selected database.
	Tx *keyspace.Tx
	// Multi is the open transaction, or nil.
	Multi *Multi

	hub            *Hub
	auth           AuthState
	spareMulti     *Multi
	watched        watchList
	subscriptions  [topicKinds]topics
	subscribedSize int      // by [entrySize]
	tracker        *tracker // nil until tracking is first turned on

	mu     sync.Mutex
	status Status
}

// A Profile is what a session says of itself.
type Profile struct {
	Name                    string
	Library, LibraryVersion string // as given to CLIENT SETINFO
	Role                    Role
	Command                 string        // the latest
	ActiveAt                time.Duration // since the engine started
	Commands                int64         // run so far
}

// A Status is a session as of its latest pause.
type Status struct {
	Profile
	DB            int
	RESP3         bool
	IsBlocked     bool
	Queued        int // commands in the open MULTI, or -1
	QueuedBytes   int
	Watched       int
	Subscriptions [topicKinds]int
	Tracking      *Tracking // nil if it is off
}

// IsSubscribed reports whether the session has any subscription.
func (s *Status) IsSubscribed() bool { return s.Subscriptions != [topicKinds]int{} }

// Status may be called by any goroutine.
func (s *Session) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.status
}

// Publish brings the status up to date.
func (s *Session) Publish() { s.publish(false) }

func (s *Session) publish(isBlocked bool) {
	if s.Conn == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	st := &s.status
	st.Profile, st.DB, st.RESP3, st.IsBlocked = s.Profile, s.Tx.DB, s.Conn.Writer().RESP3, isBlocked
	st.Queued, st.QueuedBytes, st.Watched, st.Tracking = -1, 0, len(s.watched.keys), s.Tracking()
	if s.Multi != nil {
		st.Queued, st.QueuedBytes = len(s.Multi.Commands), s.Multi.size
	}
	for kind := range topicKinds {
		st.Subscriptions[kind] = s.Subscriptions(kind)
	}
}

// Pause is called between runs of commands, with no lock held.
func (s *Session) Pause() {
	s.shedTracked()
	s.Publish()
}

// Reset returns to the state of a new session, keeping the ID and the library.
func (s *Session) Reset() {
	if s.letGo(); s.Conn != nil {
		s.Conn.Listening = false
	}
	s.Name, s.Multi, s.Tx.DB = "", nil, 0
	s.setRole(s.hub.passwords.Load().firstRole())
}

func (s *Session) letGo() {
	s.Unwatch()
	s.SetTracking(nil)
	for kind := range topicKinds {
		for _, t := range s.subscriptions[kind].All() {
			s.leave(kind, t)
		}
	}
}

// Kill ends the session from any goroutine. It is unlisted at once.
func (s *Session) Kill() {
	s.Conn.Kill(nil)
	s.hub.remove(s)
}

// Close ends the session.
func (s *Session) Close() {
	s.letGo()
	s.shedTracked()
	s.hub.remove(s)
}
