package command

import (
	"github.com/rankd/rankd/internal/session"
	"github.com/rankd/rankd/protocol"
)

// A Server is what the clients of one rankd have in common.
type Server struct {
	hub      *session.Hub
	tallies  []tally // by a row's number
	slowLog  slowLog
	settings []namedSetting

	isObserver bool
	latencies  histogram
}

// NewServer returns a server with no clients.
func NewServer(hub *session.Hub) *Server {
	return &Server{hub: hub, settings: settingsOf(hub.Engine), tallies: make([]tally, len(table))}
}

// NewObserver returns a server whose local clients can only read, and whose commands
// show in no statistics and no slow log.
func NewObserver(hub *session.Hub) *Server {
	s := NewServer(hub)
	s.isObserver = true
	return s
}

// NewClient returns the handler for a new connection, which it may turn away.
func (s *Server) NewClient(conn *protocol.Conn) protocol.Handler {
	opened, err := s.hub.Open(conn)
	if err != nil {
		conn.Writer().Error("ERR " + err.Error())
		conn.Quit()
		return turnedAway{}
	}
	return s.newClient(opened, conn.Writer())
}

func (s *Server) newClient(opened *session.Session, reply *protocol.Writer) *Client {
	return &Client{Session: opened, server: s, engine: s.hub.Engine, reply: reply}
}

// turnedAway handles a connection that will run nothing.
type turnedAway struct{}

func (turnedAway) Handle(batch []protocol.Command) int { return len(batch) }
func (turnedAway) Settle() error                       { return nil }
func (turnedAway) Close()                              {}
