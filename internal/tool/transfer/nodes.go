package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// statusTimeout is how long a node may take to describe itself before the next is asked.
	statusTimeout = 2 * time.Second
	// electionTime is how long a tool waits for a set to have a leader.
	electionTime = 15 * time.Second
	retryPause   = 100 * time.Millisecond
)

// ErrNoLeader says that nodes of a set have answered, and none of them leads.
var ErrNoLeader = errors.New("the replica set has no leader")

// Nodes are the servers of an [Endpoint]: a single one, or some of a replica set's.
// They are safe for concurrent use.
type Nodes struct {
	Addrs []string // as in the URL

	options redis.Options

	mu sync.Mutex
	// routes has the URL's address for one that a node advertises, which a tunnel may hide.
	routes map[string]string
	// known has the last leader and its members, since the URL's nodes may be lost.
	known []string
}

func (n *Nodes) optionsFor(addr string) *redis.Options {
	n.mu.Lock()
	defer n.mu.Unlock()
	options := n.options
	options.Addr = cmp.Or(n.routes[addr], addr)
	if !slices.Contains(n.Addrs, options.Addr) {
		options.Network = "tcp"
	}
	return &options
}

// Open returns a client of one node, whatever its role. It connects when it is first used.
func (n *Nodes) Open(addr string) *redis.Client { return redis.NewClient(n.optionsFor(addr)) }

// Do sends one command to one node, and waits for the reply as long as ctx lasts.
func (n *Nodes) Do(ctx context.Context, addr string, args ...any) (any, error) {
	options := n.optionsFor(addr)
	options.ReadTimeout = -1
	client := redis.NewClient(options)
	defer client.Close()
	stop := context.AfterFunc(ctx, func() { _ = client.Close() })
	defer stop()
	reply, err := client.Do(ctx, args...).Result()
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return reply, err
}

func (n *Nodes) status(ctx context.Context, addr string) (*Status, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, statusTimeout, outage{errors.New("it does not answer")})
	defer cancel()
	reply, err := n.Do(ctx, addr, "REPLICAS", "STATUS")
	if err != nil {
		return nil, unusable(addr, err)
	}
	status := parseStatus(reply)
	n.mu.Lock()
	defer n.mu.Unlock()
	if slices.Contains(n.Addrs, addr) && n.routes[status.Addr] == "" {
		n.routes[status.Addr] = addr
	}
	if status.IsLeader {
		n.known = append([]string{status.Addr}, status.addrs()...)
	}
	return status, nil
}

func (n *Nodes) candidates() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Concat(n.known, n.Addrs)
}

// Status returns the leader's, or failing that the best of another node's. It asks the
// nodes that it knows, and then those that they name.
func (n *Nodes) Status(ctx context.Context) (*Status, error) {
	var best *Status
	var failures []error
	var outsiders []string
	asked := map[string]bool{}
	for queue := n.candidates(); len(queue) > 0; {
		addr := queue[0]
		queue = queue[1:]
		if addr == "" || asked[addr] {
			continue
		}
		asked[addr] = true
		status, err := n.status(ctx, addr)
		switch {
		case err != nil:
			failures = append(failures, err)
			continue
		case status.IsLeader:
			return status, nil
		case best == nil || best.Set == "":
			best = status
		}
		if status.Set == "" {
			outsiders = append(outsiders, status.Addr)
		}
		asked[status.Addr] = true
		queue = slices.Concat([]string{status.Leader, status.Contact}, queue, status.addrs())
	}
	if best == nil {
		return nil, errors.Join(failures...)
	}
	best.Unreached = errors.Join(append(failures, best.describeLosses(outsiders))...)
	return best, nil
}

// Leader returns the leader's status, and waits for an election if need be.
func (n *Nodes) Leader(ctx context.Context) (*Status, error) {
	for deadline := time.Now().Add(electionTime); ; time.Sleep(retryPause) {
		status, err := n.Status(ctx)
		switch {
		case err != nil:
			return nil, err
		case status.IsLeader:
			return status, nil
		case status.Set == "":
			return nil, unusable(status.Addr, outage{errors.New(status.Problem)})
		case time.Now().After(deadline):
			return nil, errors.Join(fmt.Errorf("%w that answers: a majority of its members must be running", ErrNoLeader), status.Unreached)
		}
	}
}
