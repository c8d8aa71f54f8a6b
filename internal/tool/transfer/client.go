package transfer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

// watchInterval is how often a client asks whether its leader has been replaced.
const watchInterval = time.Second

var errLeaderLost = errors.New("the replica set lost or changed its leader meanwhile: run the command again")

// A Client talks to a single server, or to the leader of a replica set. It speaks RESP2
// and never retries a command.
//
// Unless [Import] has it follow, it keeps to the leader that it found, and fails once
// that one's term is over. So no cursor is carried from one node to another.
type Client struct {
	*redis.Client

	// For a replica set only:
	nodes        *Nodes
	term         int64 // of the first leader
	follows      atomic.Bool
	stopWatching context.CancelFunc
}

// Connect returns a client of a server that has answered it. Given any nodes of a
// replica set, it finds the leader.
func Connect(ctx context.Context, e Endpoint) (*Client, error) {
	nodes, err := e.Nodes()
	if err != nil {
		return nil, err
	}
	if len(nodes.Addrs) > 1 {
		return connectToLeader(ctx, nodes)
	}
	client := redis.NewClient(nodes.optionsFor(nodes.Addrs[0]))
	err = client.Ping(ctx).Err()
	if err == nil || isRefusal(err) { // as by a follower that is catching up
		notInSet := client.Do(ctx, "REPLICAS", "STATUS").Err()
		if notInSet == nil {
			_ = client.Close() // it has written nothing
			return connectToLeader(ctx, nodes)
		}
	}
	if err != nil {
		return nil, errors.Join(unusable(nodes.Addrs[0], err), client.Close())
	}
	return &Client{Client: client}, nil
}

func connectToLeader(ctx context.Context, nodes *Nodes) (*Client, error) {
	leader, err := nodes.Leader(ctx)
	if err != nil {
		return nil, err
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	c := &Client{nodes: nodes, term: leader.Term, stopWatching: stop}
	options := nodes.optionsFor(leader.Addr)
	options.DialTimeout = 2 * electionTime
	options.ConnMaxIdleTime = -1 // each connection has a watcher, which lasts for the term
	options.Dialer = func(ctx context.Context, _, _ string) (net.Conn, error) {
		conn, term, err := c.dial(ctx)
		if err == nil {
			go c.closeAfterTerm(life, conn, term)
		}
		return conn, err
	}
	c.Client = redis.NewClient(options)
	return c, nil
}

func (c *Client) isOfSet() bool { return c.nodes != nil }

func (c *Client) dial(ctx context.Context) (conn net.Conn, term int64, err error) {
	leader, err := c.nodes.Leader(ctx)
	if err != nil {
		return nil, 0, err
	}
	if leader.Term != c.term && !c.follows.Load() {
		return nil, 0, errLeaderLost
	}
	options := c.nodes.optionsFor(leader.Addr)
	options.DialTimeout = statusTimeout
	conn, err = redis.NewDialer(options)(ctx, options.Network, options.Addr)
	return conn, leader.Term, err
}

// closeAfterTerm ends the wait for a leader that is frozen or cut off, which closes nothing itself.
func (c *Client) closeAfterTerm(ctx context.Context, conn net.Conn, term int64) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchInterval):
		}
		status, err := c.nodes.Status(ctx)
		if err == nil && status.IsLeader && status.Term > term {
			_ = conn.Close() // the pool may have done so
			return
		}
	}
}

// Explain adds to the error of some work that the leader was lost, if it was.
func (c *Client) Explain(ctx context.Context, err error) error {
	if err == nil || !c.isOfSet() || ctx.Err() != nil || errors.Is(err, errLeaderLost) {
		return err
	}
	status, unreached := c.nodes.Status(ctx)
	if unreached == nil && status.IsLeader && status.Term == c.term {
		return err
	}
	return fmt.Errorf("%w\n%w", err, errLeaderLost)
}

// Close closes the connections.
func (c *Client) Close() error {
	if c.isOfSet() {
		c.stopWatching()
	}
	return c.Client.Close()
}
