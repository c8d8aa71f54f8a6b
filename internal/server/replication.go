package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/commit/replica"
)

// These tell of a set in the words that Redis has for a master and its replicas.
var replicationCommands = []command.Spec{
	{Name: "role", Arity: 1, Flags: command.NeedsView | command.NoScript, Run: onClient(role),
		Summary: "Says whether the server is a master or a replica, and names the others."},
	{Name: "wait", Arity: 3, Flags: command.NeedsView, Run: onClient(waitForFollowers),
		Syntax:  "numreplicas timeout",
		Summary: "Waits until so many followers have synced the connection's writes, and counts those that have."},
	{Name: "waitaof", Arity: 4, Flags: command.NeedsView, Run: onClient(waitForDisks),
		Syntax:  "numlocal numreplicas timeout",
		Summary: "Is WAIT, and also tells whether this server has synced them."},
}

// splitAddr gives what Redis does for an address that is not known.
func splitAddr(addr string) (host string, port int) {
	host, digits, err := net.SplitHostPort(addr)
	if err != nil {
		return "?", 0
	}
	port, _ = strconv.Atoi(digits)
	return host, port
}

// setStatus describes a single server as the leader of nobody.
func setStatus(c *Client) (_ replica.Status, isLeader bool) {
	if c.server.replica == nil {
		return replica.Status{}, true
	}
	status := c.server.replica.Status()
	return status, status.Term != nil
}

// followers returns the members that are not at the leader's address, or at this node's if it knows no leader.
func followers(status *replica.Status) []replica.MemberStatus {
	return slices.DeleteFunc(slices.Clone(status.Members), func(m replica.MemberStatus) bool { return m.Addr == cmp.Or(status.Leader, status.Addr) })
}

func connectedFollowers(status *replica.Status) []replica.MemberStatus {
	return slices.DeleteFunc(followers(status), func(m replica.MemberStatus) bool { return !m.IsResponsive })
}

func role(c *Client, _ [][]byte) error {
	status, isLeader := setStatus(c)
	w := c.Reply
	if !isLeader {
		host, port := splitAddr(status.Leader)
		w.Array(5)
		w.BulkString("slave")
		w.BulkString(host)
		w.Int(int64(port))
		w.BulkString([...]string{"connect", "connected"}[command.One(status.Leader != "" && status.Refusal == nil)])
		w.Int(int64(status.Applied))
		return nil
	}
	connected := connectedFollowers(&status)
	w.Array(3)
	w.BulkString("master")
	w.Int(int64(status.Applied))
	w.Array(len(connected))
	for _, m := range connected {
		host, port := splitAddr(m.Addr)
		command.WriteStrings(w, []string{host, strconv.Itoa(port), strconv.FormatUint(m.Match, 10)})
	}
	return nil
}

func reportReplication(c *Client, r *report) {
	status, isLeader := setStatus(c)
	if isLeader {
		connected := connectedFollowers(&status)
		r.add("role", "master")
		r.add("connected_slaves", len(connected))
		for i, m := range connected {
			host, port := splitAddr(m.Addr)
			phase := [...]string{"online", "wait_bgsave"}[command.One(m.Suffrage == replica.Learner)]
			r.add(fmt.Sprint("slave", i), fmt.Sprintf("ip=%s,port=%d,state=%s,offset=%d,lag=%d,lag_entries=%d", host, port, phase, m.Match, int(m.SinceHeard.Seconds()), m.Lag))
		}
	} else {
		host, port := splitAddr(status.Leader)
		r.add("role", "slave")
		r.add("master_host", host)
		r.add("master_port", port)
		r.add("master_link_status", [...]string{"down", "up"}[command.One(status.Leader != "" && status.Refusal == nil)])
		r.add("master_last_io_seconds_ago", int(status.SinceHeard.Seconds()))
		r.add("master_sync_in_progress", command.One(errors.Is(status.Refusal, replica.ErrLoading)))
		r.add("slave_repl_offset", status.Applied)
		r.add("slave_read_only", 1)
		r.add("connected_slaves", 0)
	}
	if c.server.replica != nil {
		r.add("master_repl_offset", status.Applied)
		r.add("replica_set_id", replica.FormatID(status.Set))
		r.add("replica_node_id", replica.FormatID(status.ID))
		r.add("replica_term", status.RaftTerm)
		r.add("replica_leader", status.Leader)
		r.add("replica_members", len(status.Members))
	}
}

func waitForFollowers(c *Client, args [][]byte) error {
	if !c.server.IsLeader() {
		return command.Error("ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a replica is configured to be writable (which is not the default) writes to replicas are just local and are not propagated.")
	}
	wanted, err := command.ParseInt(args[1])
	if err != nil {
		return err
	}
	_, synced, err := waitForSync(c, 0, wanted, args[2])
	if err != nil {
		return err
	}
	return c.Answer(synced)
}

func waitForDisks(c *Client, args [][]byte) error {
	local, err := command.ParseBetween(args[1], 0, 1)
	if err != nil {
		return err
	}
	wanted, err := command.ParseAtLeast(args[2], 0, "ERR value is out of range, must be positive")
	switch {
	case err != nil:
		return err
	case !c.server.IsLeader():
		return command.Error("ERR WAITAOF cannot be used with replica instances. Please also note that writes to replicas are just local and are not propagated.")
	case local > 0 && c.server.log == nil:
		return command.Error("ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.")
	}
	own, synced, err := waitForSync(c, local, int64(wanted), args[3])
	if err != nil {
		return err
	}
	c.Reply.Array(2)
	c.Reply.Int(int64(own))
	return c.Answer(synced)
}

// waitForSync counts the disks that have all that the client has seen: the server's own, and its
// followers'. Inside a transaction it does not wait, and counts for what came before that.
func waitForSync(c *Client, wantedOwn, wanted int64, timeoutArg []byte) (own, synced int, _ error) {
	timeout, isInt := protocol.ParseInt(timeoutArg)
	switch {
	case !isInt:
		return 0, 0, command.Error("ERR timeout is not an integer or out of range")
	case timeout < 0:
		return 0, 0, command.Error("ERR timeout is negative")
	}
	count, err := startCounting(c)
	if err != nil {
		return 0, 0, err
	}
	for began, pause := time.Now(), time.Millisecond/8; ; pause = min(2*pause, 20*time.Millisecond) {
		own, synced = count()
		isOver := timeout > 0 && time.Since(began).Milliseconds() >= timeout || c.InTransaction || c.Conn == nil || c.hasLeft
		if isOver || int64(own) >= wantedOwn && int64(synced) >= wanted {
			return own, synced, nil
		}
		nap, cancel := context.WithTimeout(context.Background(), pause)
		c.await(nap.Done())
		cancel()
	}
}

func startCounting(c *Client) (count func() (own, synced int), _ error) {
	s := c.server
	if s.replica == nil {
		own := command.One(s.log != nil && !s.options.SyncEverySecond) // as the reply waits for that anyway
		if s.log != nil && own == 0 && !c.InTransaction {
			own = command.One(s.log.Sync() == nil)
		}
		return func() (int, int) { return own, 0 }, nil
	}
	if !c.InTransaction {
		if err := c.Settle(); err != nil {
			return nil, errDeposed
		}
	}
	goal := s.replica.Status().Applied
	return func() (own, synced int) {
		status := s.replica.Status()
		for _, m := range status.Members {
			if has := command.One(m.Match >= goal); m.ID == status.ID {
				own = has
			} else {
				synced += has
			}
		}
		return own, synced
	}, nil
}
