package replicatest

import (
	"errors"
	"net/netip"
	"os"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/failover"
	"github.com/rankd/rankd/internal/test/resptest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// inParallel begins a test that mostly waits.
func inParallel(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for elections")
	}
	t.Parallel()
}

// A node keeps its options from one start to the next.
type node struct {
	rankd.Options
	*rankd.Server
	t *testing.T
}

// newNodes returns peers that have not been started.
func newNodes(t *testing.T, count int) (nodes []*node) {
	var addrs []string
	for range count {
		addrs = append(addrs, failover.FreeAddr(t))
	}
	for _, addr := range addrs {
		port := int(netip.MustParseAddrPort(addr).Port())
		nodes = append(nodes, &node{t: t, Options: rankd.Options{Port: port, Dir: t.TempDir(), Peers: addrs, Advertise: addr, HTTP: true}})
	}
	return nodes
}

func start(nodes ...*node) []*node {
	for _, n := range nodes {
		n.t.Helper()
		server, err := rankd.Start(n.Options)
		must(n.t, err)
		n.Server = server
		n.t.Cleanup(func() { must(n.t, server.Close()) })
	}
	return nodes
}

// form makes a set of running nodes, and returns them with the leader first.
func form(t *testing.T, nodes []*node) []*node {
	t.Helper()
	must(t, nodes[0].InitReplicas())
	return awaitLeader(t, nodes...)
}

// awaitLeader returns once all the nodes serve, with the leader first.
func awaitLeader(t *testing.T, nodes ...*node) []*node {
	t.Helper()
	failover.Eventually(t, "electing a leader", func() error {
		for i, n := range nodes {
			if n.IsLeader() {
				nodes[0], nodes[i] = n, nodes[0]
				return nil
			}
		}
		return errors.New("no node leads")
	})
	for _, n := range nodes {
		await(t, n.client(), "EXISTS nothing", ":0")
	}
	return nodes
}

func (n *node) client() *resptest.Client {
	n.t.Helper()
	c := resptest.Open(n.t, n.Advertise, resptest.RESP2)
	if n.Password != "" {
		c.Prepare("AUTH " + n.Password)
	}
	return c
}

func (n *node) stop() { must(n.t, n.Close()) }

// alone returns the options of a single server on the node's folder.
func (n *node) alone() rankd.Options { return rankd.Options{Dir: n.Dir} }

// await repeats a command until its reply starts with want.
func await(t *testing.T, c *resptest.Client, line, want string) {
	t.Helper()
	failover.Eventually(t, line, func() error {
		if got := c.Do(resptest.Words(line)...).String(); !strings.HasPrefix(got, want) {
			return errors.New(got)
		}
		return nil
	})
}

func expectRefusal(t *testing.T, c *resptest.Client, line, phrase string) {
	t.Helper()
	if got := c.Do(resptest.Words(line)...); got.Type != resptest.Error || !strings.Contains(got.Text, phrase) {
		t.Errorf("%s: got %v, want an error that says %q", line, got, phrase)
	}
}

func expectError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got the error %v, want one that says %q", err, phrase)
	}
}

// expectClosed requires that the connection ends with no further reply.
func expectClosed(t *testing.T, c *resptest.Client) {
	t.Helper()
	reply, err := c.Conn.Receive()
	if err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("got %v with the error %v, want a closed connection", reply, err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// awaitField waits for a field of INFO.
func awaitField(t *testing.T, c *resptest.Client, field, want string) {
	t.Helper()
	failover.Eventually(t, field, func() error {
		if got := c.Info()[field]; got != want {
			return errors.New(got)
		}
		return nil
	})
}
