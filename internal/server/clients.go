package server

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/commit/replica"
	"github.com/rankd/rankd/internal/server/auth"
)

// A clientList is the clients that have connections. It is safe for concurrent use.
type clientList struct {
	mu     sync.Mutex
	lastID int64
	open   []*Client // oldest first
	past   Totals    // of those that have closed
}

const errFull command.Error = "ERR max number of clients reached"

// So many connections past maxclients have so long to show that they are other nodes.
const (
	extraForPeers = 2 * replica.MaxMembers
	extraTime     = 2 * time.Second
)

// accept returns the handler for a new connection, which it may turn away.
func (s *Server) accept(conn *protocol.Conn) protocol.Handler {
	l := &s.clients
	l.mu.Lock()
	defer l.mu.Unlock()
	over := int64(len(l.open)) - s.Tunables.MaxClients.Load()
	if over >= 0 && (s.replica == nil || over >= extraForPeers) {
		l.past.Rejected++
		conn.Writer().Error(string(errFull))
		conn.Quit()
		return turnedAway{}
	}
	l.lastID++
	l.past.Connections++
	c := s.newClient(conn.Writer())
	c.identity = identity{
		ID: l.lastID, Conn: conn, Addr: conn.RemoteAddr().String(), LocalAddr: conn.LocalAddr().String(),
		IsUnix: conn.LocalAddr().Network() == "unix", OpenedAt: time.Since(s.Started),
	}
	if c.IsUnix { // whose clients have no name
		c.LocalAddr += ":0"
		c.Addr = c.LocalAddr
	}
	c.isExtra = over >= 0
	if c.isExtra {
		time.AfterFunc(extraTime, func() {
			if l.find(c.ID) != nil { // as a peer is not
				l.kill(c)
			}
		})
	}
	c.outbox.ClientID, c.outbox.Conn = c.ID, conn
	c.meter.ActiveAt, c.auth = c.OpenedAt, auth.NewState(conn.RemoteAddr())
	setRole(c, s.Guard.FirstRole())
	c.updateStatus(false)
	l.open = append(l.open, c)
	return c
}

// turnedAway handles a connection that will run nothing.
type turnedAway struct{}

func (turnedAway) Handle(batch []protocol.Command) int { return len(batch) }
func (turnedAway) Settle() error                       { return nil }
func (turnedAway) Close()                              {}

func (l *clientList) remove(c *Client) {
	if c.Conn == nil {
		return
	}
	cause := c.Conn.CutOffCause()
	l.mu.Lock()
	i, wasListed := l.search(c.ID)
	if wasListed {
		l.open = slices.Delete(l.open, i, i+1)
		l.past.add(c.Conn.Usage())
		if cause != nil {
			l.past.CutOff++
		}
	}
	l.mu.Unlock()
	if wasListed && cause != nil {
		c.server.Logger.Warn("cut off a client", "id", c.ID, "addr", c.Addr, "because", cause)
	}
}

// kill ends a client's connection from any goroutine. It is unlisted at once.
func (l *clientList) kill(c *Client) {
	c.Conn.Kill(nil)
	l.remove(c)
}

// dismiss closes some clients' connections, once their committed replies have gone.
func (l *clientList) dismiss(which func(*Client) bool) {
	for _, c := range l.all() {
		if which(c) {
			c.Conn.Dismiss()
		}
	}
}

func (l *clientList) search(id int64) (i int, found bool) {
	return slices.BinarySearchFunc(l.open, id, func(c *Client, id int64) int { return cmp.Compare(c.ID, id) })
}

// find returns the client with an ID, or nil.
func (l *clientList) find(id int64) *Client {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i, found := l.search(id); found {
		return l.open[i]
	}
	return nil
}

// all returns them oldest first.
func (l *clientList) all() []*Client {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.open)
}
