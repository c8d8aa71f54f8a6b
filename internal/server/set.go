package server

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/commit/replica"
)

const operates = command.Admin | command.Dangerous | command.NoMulti

var setCommands = []command.Spec{
	{Name: "replicas", Arity: -2, Flags: command.NoScript, Summary: "Works on the replica set, as rankd replicas does.", Subcommands: []command.Spec{
		{Name: "replicas|status", Arity: 2, Flags: command.WhileBusy, Run: inSet(describeSet),
			Summary: "Describes the node and its set. Only the leader knows how far behind each member is."},
		{Name: "replicas|init", Arity: 2, Flags: operates, Run: operate(func(r *replica.Replica, _ string) error { return r.Init() }),
			Summary: "Makes a set of the node's peers, with its data."},
		{Name: "replicas|transfer", Arity: -2, Flags: operates, Run: operate((*replica.Replica).Transfer),
			Syntax:  "[address]",
			Summary: "Has the leader hand over, to one voter or to any."},
		{Name: "replicas|add", Arity: 3, Flags: operates, Run: operate((*replica.Replica).Add),
			Syntax:  "address",
			Summary: "Has the leader add a node, and answers once that votes."},
		{Name: "replicas|remove", Arity: 3, Flags: operates, Run: operate((*replica.Replica).Remove),
			Syntax:  "address",
			Summary: "Has the leader remove a member."},
	}},
	{Name: "peer", Arity: -2, Flags: command.WhileBusy, Summary: "Is how the nodes of a set talk to each other.", Subcommands: []command.Spec{
		{Name: "peer|hello", Arity: 2, Flags: operates, Run: inSet(greetPeer),
			Summary: "Says that the connection is another node's."},
		{Name: "peer|part", Arity: 3, Flags: operates, Run: inSet(takePart(false)),
			Syntax:  "bytes",
			Summary: "Carries a part of a message between nodes. It has no reply."},
		{Name: "peer|last", Arity: 3, Flags: operates, Run: inSet(takePart(true)),
			Syntax:  "bytes",
			Summary: "Carries the last part of a message between nodes. It has no reply."},
	}},
}

func inSet(run handler) command.Handler {
	return onClient(func(c *Client, args [][]byte) error {
		if c.server.replica == nil {
			return command.Error("ERR this server is not a node of a replica set: start it with --peers")
		}
		return run(c, args)
	})
}

// operate makes a handler of a request that may take an address.
func operate(request func(r *replica.Replica, addr string) error) command.Handler {
	return inSet(func(c *Client, args [][]byte) error {
		if len(args) > 3 {
			return wrongSubcommandArity(c, args)
		}
		if err := c.Settle(); err != nil { // while the lease still covers the replies so far
			return errDeposed
		}
		r := c.server.replica
		switch err := request(r, string(bytes.Join(args[2:], nil))); {
		case errors.Is(err, replica.ErrNotLeader):
			return command.Errorf("READONLY %v, which is %s", err, cmp.Or(r.View().Leader, "not known"))
		case err != nil:
			return command.Errorf("ERR %v", err)
		}
		return c.OK()
	})
}

func writeNumber(w *protocol.Writer, name string, n uint64) {
	w.BulkString(name)
	w.Int(int64(n))
}

func describeSet(c *Client, _ [][]byte) error {
	status, isLeader := setStatus(c)
	w, refusal := c.Reply, ""
	if status.Refusal != nil {
		refusal = status.Refusal.Error()
	}
	w.Map(11)
	command.WriteField(w, "addr", status.Addr)
	command.WriteField(w, "id", replica.FormatID(status.ID))
	command.WriteField(w, "set", replica.FormatID(status.Set))
	command.WriteField(w, "role", [...]string{"follower", "leader"}[command.One(isLeader)])
	command.WriteField(w, "leader", status.Leader)
	command.WriteField(w, "contact", status.Contact)
	command.WriteField(w, "problem", refusal)
	writeNumber(w, "term", status.RaftTerm)
	writeNumber(w, "applied", status.Applied)
	writeNumber(w, "format", status.Format)
	w.BulkString("members")
	w.Array(len(status.Members))
	for _, m := range status.Members {
		w.Map(3 + 3*command.One(isLeader))
		command.WriteField(w, "addr", m.Addr)
		command.WriteField(w, "id", replica.FormatID(m.ID))
		command.WriteField(w, "suffrage", m.Suffrage.String())
		if isLeader {
			writeNumber(w, "answering", uint64(command.One(m.IsResponsive)))
			writeNumber(w, "synced", m.Match)
			writeNumber(w, "lag", m.Lag)
		}
	}
	return nil
}

// greetPeer takes a connection off the list of clients, so that no limit, statistic or CLIENT KILL applies to it.
func greetPeer(c *Client, _ [][]byte) error {
	if c.Conn == nil {
		return errNoConnection
	}
	c.meter.Stop()
	c.peer, c.meter.Stats, c.isExtra = new(replica.Assembler), nil, false
	c.server.clients.remove(c)
	return c.OK()
}

func takePart(isLast bool) handler {
	return func(c *Client, args [][]byte) error {
		if c.peer == nil {
			return command.Error("ERR PEER HELLO must come first")
		}
		m, err := c.peer.Add(args[2], isLast)
		if err != nil {
			c.server.Logger.Warn("closing a peer's connection", "addr", c.Addr, "because", err)
			c.leave()
			return command.Errorf("ERR %v", err)
		}
		if m != nil {
			c.server.replica.Receive(m)
		}
		return nil
	}
}
