package server

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/commit/replica"
	"github.com/rankd/rankd/internal/server/auth"
	"github.com/rankd/rankd/internal/server/outbox"
	"github.com/rankd/rankd/internal/server/pubsub"
	"github.com/rankd/rankd/internal/server/quota"
	"github.com/rankd/rankd/internal/server/stats"
	"github.com/rankd/rankd/internal/server/tracking"
)

// A Client is what a connection carries from one command to the next. It belongs to one
// goroutine. Others may use only its identity, its outbox, Status and kill.
type Client struct {
	command.Call
	identity
	profile
	server *Server

	auth                auth.State
	meter               stats.Meter
	transaction         transaction
	watched             watchList
	outbox              outbox.Outbox
	subscriptions       pubsub.Subscriber
	tracker             *tracking.Tracker // nil until tracking is first turned on
	isMarked            bool              // by CLIENT CACHING
	cursor              *cursor           // for DUMP.NEXT, or nil
	guess               *scriptGuess
	isPreviewed         bool      // see [previews]
	hasTurn, isInScript bool      // see [scriptRunner]
	instant             time.Time // Tx.Now, in full

	// In a replica set:
	view       *replica.View      // that the replies which have yet to leave rest on
	ledIn      *replica.Term      // if the node has answered it as the leader
	peer       *replica.Assembler // if it is another node
	isSentinel atomic.Bool        // whether it listens for the leader
	isExtra    bool               // whether it came past maxclients, as only a peer may

	hasLeft    bool
	stopServer bool // after SHUTDOWN, once the replies before it have gone

	mu     sync.Mutex
	status Status
}

// An identity never changes.
type identity struct {
	ID   int64
	Conn *protocol.Conn // nil for a client inside the process
	// The client's end of Conn and the server's, as Redis writes them.
	Addr, LocalAddr string
	IsUnix          bool
	OpenedAt        time.Duration // since the server started
}

// A profile is what a client says of itself.
type profile struct {
	Name                    string
	Library, LibraryVersion string // as given to CLIENT SETINFO
	Role                    auth.Role
	Command                 string // the latest
	Commands                int64  // run so far
}

// A Status is a client as of its latest pause.
type Status struct {
	profile
	ActiveAt      time.Duration // since the server started
	DB            int
	RESP3         bool
	IsBlocked     bool
	Queued        int // commands in the open MULTI, or -1
	QueuedBytes   int
	Watched       int
	Subscriptions [pubsub.Kinds]int
	Tracking      *tracking.Options // nil if it is off
}

// IsSubscribed reports whether the client has any subscription.
func (s *Status) IsSubscribed() bool { return s.Subscriptions != [pubsub.Kinds]int{} }

func (s *Server) newClient(reply *protocol.Writer) *Client {
	c := &Client{server: s, Role: auth.Admin}
	c.Call = command.Call{Tx: s.State.NewTx(c.readClock), Reply: reply, Caller: c, Budget: &s.budget, Merges: &s.merges}
	c.meter = stats.Meter{Stats: s.Stats, Client: c, Epoch: s.Started}
	c.subscriptions = pubsub.Subscriber{Broker: &s.broker, Outbox: &c.outbox}
	return c
}

// Status may be called by any goroutine.
func (c *Client) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status
}

// Origin is for the slow log.
func (c *Client) Origin() stats.Origin {
	return stats.Origin{At: c.server.Now(), Addr: c.Addr, Name: c.Name}
}

func (c *Client) updateStatus(isBlocked bool) {
	if c.Conn == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	st := &c.status
	st.profile, st.ActiveAt, st.DB, st.RESP3, st.IsBlocked = c.profile, c.meter.ActiveAt, c.Tx.DB, c.Reply.RESP3, isBlocked
	st.Queued, st.QueuedBytes, st.Watched, st.Tracking = -1, 0, len(c.watched.keys), c.tracker.Options()
	if t := &c.transaction; t.isOpen {
		st.Queued, st.QueuedBytes = len(t.commands), t.size
	}
	for kind := range pubsub.Kinds {
		st.Subscriptions[kind] = c.subscriptions.Count(kind)
	}
}

// release gives up the client's watches, tracking, subscriptions and cursor.
func (c *Client) release() {
	c.closeCursor()
	c.watched.clear(c.Tx)
	if c.tracker != nil {
		c.tracker.Set(nil)
	}
	c.subscriptions.UnsubscribeAll()
	c.isSentinel.Store(false)
}

// leave ends the connection, once the replies so far have been sent.
func (c *Client) leave() {
	c.hasLeft = true
	if c.Conn != nil {
		c.Conn.Quit()
	}
}

// await lets go of the locks and waits, which is not the command's time. If the client
// disconnects meanwhile, it has left.
func (c *Client) await(done <-chan struct{}) {
	c.Tx.Unlock()
	c.meter.Stop()
	defer c.meter.Start()
	if c.Conn == nil {
		<-done
		return
	}
	isConnected := c.Conn.Await(done)
	if !isConnected {
		c.leave()
	}
}

// Close is called when the connection ends.
func (c *Client) Close() {
	c.release()
	shedTracked(c)
	c.server.clients.remove(c)
	if c.stopServer {
		c.server.stop()
	}
}

// hasQuota reports whether [quota] applies. A reader inside the process asks only
// for what the server's own code bounds.
func (c *Client) hasQuota() bool { return c.Role == auth.Reader && c.Conn != nil }

// hasRoomFor reports whether the client may watch, track or subscribe to more names.
func (c *Client) hasRoomFor(names [][]byte) bool {
	if !c.hasQuota() {
		return true
	}
	size := c.watched.size + c.subscriptions.Size() + c.transaction.size
	if t := c.tracker.Options(); t != nil {
		for _, prefix := range t.Prefixes {
			size += len(prefix)
		}
	}
	for _, name := range names {
		size += quota.EntrySize(len(name))
	}
	return size <= quota.Held
}
