package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/commit"
	"github.com/rankd/rankd/internal/commit/replica"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/server/pubsub"
)

// checkPeers returns why the options cannot be those of a set's node, if they are meant to be.
func (o *Options) checkPeers() error {
	switch {
	case len(o.Peers) == 0 && o.Advertise != "":
		return errors.New("--advertise is for a node of a replica set: give --peers too")
	case len(o.Peers) == 0:
		return nil
	case o.Dir == "":
		return errors.New("a node of a replica set must keep files: --peers cannot go with --ephemeral (in Go, set Options.Dir)")
	case o.SyncEverySecond:
		return errors.New("a node of a replica set must sync each write before it says so: --peers cannot go with --appendfsync everysec")
	case o.Advertise == "":
		return errors.New("a node of a replica set needs --advertise, the host and port at which the others and clients reach it")
	case len(o.Peers) > replica.MaxMembers:
		return fmt.Errorf("a replica set has at most %d members", replica.MaxMembers)
	}
	for _, addr := range append([]string{o.Advertise}, o.Peers...) {
		if err := replica.CheckAddr(addr); err != nil {
			return fmt.Errorf("--peers and --advertise: %w", err)
		}
	}
	return nil
}

func (s *Server) openReplica(folder commit.Folder) (err error) {
	s.replica, err = replica.Open(s.State, replica.Options{
		Addr: s.options.Advertise, Peers: s.options.Peers, Folder: folder, Timekeeper: s.Timekeeper,
		Deliver: s.deliver, OnView: s.followView, Dialer: replica.Dialer{Dial: s.dialPeer, Passwords: s.Guard.PeerPasswords},
	})
	if err != nil {
		return err
	}
	s.log = s.replica
	s.State.MaxRecord.Store(replica.MaxRecord)
	s.State.StartLogging(s.log)
	return nil
}

func (s *Server) dialPeer(ctx context.Context, addr string) (conn net.Conn, err error) {
	if s.options.DialPeer != nil {
		conn, err = s.options.DialPeer(ctx, addr)
	} else {
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", addr)
	}
	config := s.Guard.PeerTLS()
	if err != nil || config == nil {
		return conn, err
	}
	config.ServerName, _, _ = net.SplitHostPort(addr) // which has been checked
	secure := tls.Client(conn, config)
	if err := secure.HandshakeContext(ctx); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return secure, nil
}

// Replica returns nil on a single server.
func (s *Server) Replica() *replica.Replica { return s.replica }

// IsLeader reports whether the server takes writes, as a single one always does.
func (s *Server) IsLeader() bool { return s.replica == nil || s.replica.View().Term != nil }

// A LeaderChange is a node's learning of a new leader. From is empty for the first since it started.
type LeaderChange struct {
	At       time.Time
	From, To string
}

// LastLeaderChange returns nil until a leader has been known.
func (s *Server) LastLeaderChange() *LeaderChange { return s.lastChange.Load() }

// noteLeader returns the leader that was last known, if any. It is called with the node's lock held.
func (s *Server) noteLeader(leader string) (old string) {
	if last := s.lastChange.Load(); last != nil {
		old = last.To
	}
	if leader != old {
		s.lastChange.Store(&LeaderChange{s.Now(), old, leader})
	}
	return old
}

// followView is called with the node's lock held.
func (s *Server) followView(old, next *replica.View) {
	if next.Leader != old.Leader {
		s.announceLeader(next.Leader)
	}
	switch hasLeft := old.Term != nil && next.Term != old.Term; {
	case hasLeft:
		s.Logger.Info("no longer the leader")
		s.clients.dismiss(func(c *Client) bool { return !c.isSentinel.Load() })
	case next.Term != nil && old.Term == nil:
		s.Logger.Info("serving as the leader")
	case old.Refusal == nil && errors.Is(next.Refusal, replica.ErrLoading) && !next.IsChanging:
		// Messages will be passed over, and only a closed connection can say so.
		s.clients.dismiss(func(c *Client) bool { status := c.Status(); return status.IsSubscribed() && !c.isSentinel.Load() })
	}
}

// usesData marks the commands that a node may have to refuse, or to hold back.
const usesData = command.Reads | command.Writes | command.Publishes | command.Scripts | command.NeedsView

// admitToSet returns why the node may not run a command that uses data, or nil. It notes the view
// that the reply will rest on.
func admitToSet(c *Client, s *command.Spec) error {
	view := c.server.replica.View()
	onlyReads := s.Flags&(command.Writes|command.Publishes) == 0
	for view.IsChanging && (view.Term == nil || !onlyReads || s.Flags&command.Scripts != 0) && !c.hasLeft {
		view = awaitView(c, view)
	}
	if c.view != nil && c.view != view { // the replies so far rest on the old one
		c.Tx.Unlock()
		if err := c.Settle(); err != nil {
			c.leave()
		}
	}
	switch {
	case c.hasLeft || c.ledIn != nil && c.ledIn != view.Term:
		return errDeposed
	case s.Flags&usesData == command.NeedsView:
		return nil
	case !onlyReads && view.Term == nil && isMember(view):
		return command.ErrReadOnly
	case view.Refusal != nil:
		return refusalOf(view)
	}
	c.view = view
	if c.Conn != nil {
		c.ledIn = view.Term
	}
	return nil
}

func isMember(view *replica.View) bool {
	return view.Refusal == nil || errors.Is(view.Refusal, replica.ErrLoading) || errors.Is(view.Refusal, replica.ErrNoLeader)
}

// refusalOf returns the error that a read gets under a view, or nil.
func refusalOf(view *replica.View) error {
	switch {
	case view.Refusal == nil:
		return nil
	case errors.Is(view.Refusal, replica.ErrLoading):
		return command.Errorf("LOADING %v", view.Refusal)
	}
	return command.Errorf("MASTERDOWN %v", view.Refusal)
}

// isOnFollower may be asked while a command that uses data runs.
func (c *Client) isOnFollower() bool { return c.view != nil && c.view.Term == nil }

// errDeposed is never sent: the connection is closed in its place, which every client takes
// as a reason to look for the leader.
const errDeposed command.Error = "READONLY this node is no longer the leader"

func awaitView(c *Client, view *replica.View) *replica.View {
	c.await(view.Ended)
	return c.server.replica.View()
}

// deliver takes a message that the leader has published.
func (s *Server) deliver(isShard bool, channel, message []byte) {
	kind := pubsub.Channel
	if isShard {
		kind = pubsub.ShardChannel
	}
	s.broker.Publish(kind, channel, message, keyspace.Dependency{})
}
