package failover

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rankd/rankd/internal/test/peer"
	"github.com/rankd/rankd/internal/test/resptest"
)

const dataFolder = "data"

// A Node is one process, which keeps its addresses and its folder across restarts.
type Node struct {
	Addr, HTTPAddr string

	t        testing.TB
	process  *peer.Server
	password string // the strongest
	isDown   bool   // also while it is paused
}

// StartNode starts a node that is in no set yet. If the test fails, it shows the node's log.
func StartNode(t testing.TB, options Options, addr string, peers []string) *Node {
	t.Helper()
	n := &Node{Addr: addr, HTTPAddr: FreeAddr(t), t: t, password: cmp.Or(options.AdminPassword, options.Password)}
	command := []string{
		options.Program, "--dir", dataFolder, "--port", Port(addr), "--http-port", Port(n.HTTPAddr),
		"--peers", strings.Join(peers, ","), "--advertise", addr, "--requirepass", options.Password,
	}
	if options.AdminPassword != "" {
		command = append(command, "--admin-pass", options.AdminPassword)
	}
	var config *tls.Config
	if c := options.Certificate; c != nil {
		command = append(command, "--tls-cert-file", c.CertFile, "--tls-key-file", c.KeyFile)
		config = c.Client.Clone()
		config.ServerName = "localhost"
	}
	process, err := peer.StartTLSAt(config, addr, command...)
	check(t, err)
	n.process = process
	t.Cleanup(func() {
		err := process.Stop()
		if t.Failed() {
			t.Logf("the log of %s:\n%s", addr, process.Output())
		}
		check(t, err)
	})
	return n
}

// Dir returns the node's data folder.
func (n *Node) Dir() string { return filepath.Join(n.process.Dir(), dataFolder) }

// Kill ends the node as kill -9 does.
func (n *Node) Kill() {
	n.process.Kill()
	n.isDown = true
}

// Terminate sends SIGTERM, and requires the node to exit with success.
func (n *Node) Terminate() {
	n.t.Helper()
	check(n.t, n.process.Signal(syscall.SIGTERM))
	check(n.t, n.process.Wait())
	n.isDown = true
}

// Wipe kills the node and removes its folder.
func (n *Node) Wipe() {
	n.t.Helper()
	n.Kill()
	check(n.t, os.RemoveAll(n.Dir()))
}

// Restart runs the node again, and waits until it listens.
func (n *Node) Restart() {
	n.t.Helper()
	_, err := n.process.Restart()
	check(n.t, err)
	n.isDown = false
}

// Dial returns a connection that may send any command.
func (n *Node) Dial() (*resptest.Conn, error) {
	if n.isDown {
		return nil, fmt.Errorf("%s is down", n.Addr)
	}
	socket, err := n.process.Dial()
	if err != nil {
		return nil, err
	}
	conn := resptest.NewConn(socket)
	_, err = do(conn, "AUTH", n.password)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// Do sends one command on a new connection. An error reply is an error.
func (n *Node) Do(args ...string) (resptest.Reply, error) {
	conn, err := n.Dial()
	if err != nil {
		return resptest.Reply{}, err
	}
	defer conn.Close()
	return do(conn, args...)
}

func do(conn *resptest.Conn, args ...string) (resptest.Reply, error) {
	replies, err := conn.Pipeline(args)
	if err != nil {
		return resptest.Reply{}, err
	}
	if replies[0].Type == resptest.Error {
		return resptest.Reply{}, errors.New(replies[0].Text)
	}
	return replies[0], nil
}

// Status is a part of the answer to REPLICAS STATUS.
type Status struct {
	ID, Problem string
	IsLeader    bool
	Applied     uint64
	Members     []Member
}

// A Member is a node as its set knows it.
type Member struct{ ID, Suffrage string }

// Status asks the node about itself.
func (n *Node) Status() (Status, error) {
	reply, err := n.Do("REPLICAS", "STATUS")
	if err != nil {
		return Status{}, err
	}
	status := Status{ID: field(reply, "id").Text, Problem: field(reply, "problem").Text, IsLeader: field(reply, "role").Text == "leader"}
	for _, member := range field(reply, "members").Elems {
		status.Members = append(status.Members, Member{field(member, "id").Text, field(member, "suffrage").Text})
	}
	status.Applied, err = strconv.ParseUint(field(reply, "applied").Text, 10, 64)
	return status, err
}

func field(pairs resptest.Reply, name string) resptest.Reply {
	for i := 0; i < len(pairs.Elems); i += 2 {
		if pairs.Elems[i].Text == name {
			return pairs.Elems[i+1]
		}
	}
	return resptest.Reply{}
}
