package server

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/commit/replica"
	"github.com/rankd/rankd/internal/server/pubsub"
)

// Every node answers as a Sentinel too, so that clients find the leader by themselves.

const (
	masterName    = "rankd"
	switchChannel = "+switch-master"
	// node-redis listens by a pattern that lacks the plus, so it hears only of the old leader's
	// becoming a follower.
	switchPattern   = "switch-master"
	followerChannel = "+slave"
)

// sentinelChannels are those that clients act on. A message there can redirect or crash one.
var sentinelChannels = []string{
	switchChannel, followerChannel, "+slave-reconf-done", "+sentinel", "+reboot", "+sdown", "-sdown", "+odown", "-odown",
}

func isSentinelChannel(kind pubsub.Kind, channel []byte) bool {
	return kind == pubsub.Channel && slices.Contains(sentinelChannels, string(channel))
}

// listensForLeader reports whether a subscription is that of a client in Sentinel mode.
func listensForLeader(kind pubsub.Kind, topic []byte) bool {
	return kind == pubsub.Channel && string(topic) == switchChannel || kind == pubsub.Pattern && string(topic) == switchPattern
}

var sentinelCommands = []command.Spec{
	{Name: "sentinel", Arity: -2, Flags: command.NoScript | command.WhileBusy, Summary: "Tells clients where the leader is, under the name rankd.", Subcommands: []command.Spec{
		{Name: "sentinel|get-master-addr-by-name", Arity: 3, Run: asSentinel(tellLeader), Syntax: "name",
			Summary: "Gives the leader's host and port."},
		{Name: "sentinel|master", Arity: 3, Run: asSentinel(describeLeader), Syntax: "name",
			Summary: "Describes the leader."},
		{Name: "sentinel|masters", Arity: 2, Run: asSentinel(listLeaders),
			Summary: "Lists the leader, if one is known."},
		{Name: "sentinel|replicas", Arity: 3, Run: asSentinel(listFollowers), Syntax: "name",
			Summary: "Describes the followers."},
		{Name: "sentinel|slaves", Arity: 3, Run: asSentinel(listFollowers), Syntax: "name",
			Summary: "Is the same as SENTINEL REPLICAS."},
		{Name: "sentinel|sentinels", Arity: 3, Run: asSentinel(listSentinels), Syntax: "name",
			Summary: "Describes the other nodes."},
	}},
}

func asSentinel(answer func(w *protocol.Writer, status *replica.Status)) command.Handler {
	return inSet(func(c *Client, args [][]byte) error {
		status := c.server.replica.Status()
		switch isOurs := len(args) == 2 || string(args[2]) == masterName; {
		case !isOurs && command.Is(args[1], "get-master-addr-by-name"):
			c.Reply.NullArray()
		case !isOurs:
			return command.Error("ERR No such master with that name")
		case status.Leader == "" && command.Is(args[1], "masters"):
			c.Reply.Array(0) // after an error, redis-py would ask no other node
		case status.Leader == "":
			return command.Errorf("MASTERDOWN %v", cmp.Or(status.Refusal, replica.ErrNoLeader))
		default:
			answer(c.Reply, &status)
		}
		return nil
	})
}

func tellLeader(w *protocol.Writer, status *replica.Status) {
	host, port := splitAddr(status.Leader)
	command.WriteStrings(w, []string{host, strconv.Itoa(port)})
}

// describeInstance takes more fields in pairs. All values are strings, as Sentinel's are.
func describeInstance(w *protocol.Writer, name, addr, flags string, more ...string) {
	host, port := splitAddr(addr)
	fields := append([]string{"name", name, "ip", host, "port", strconv.Itoa(port), "runid", fmt.Sprintf("%x", sha256.Sum256([]byte(addr)))[:40], "flags", flags}, more...)
	w.Map(len(fields) / 2)
	for _, field := range fields {
		w.BulkString(field)
	}
}

func describeLeader(w *protocol.Writer, status *replica.Status) {
	others := strconv.Itoa(len(distinct(status.Members, status.Leader)))
	describeInstance(w, masterName, status.Leader, "master", "role-reported", "master", "config-epoch", strconv.FormatUint(status.RaftTerm, 10),
		"num-slaves", others, "num-other-sentinels", others, "quorum", strconv.Itoa(len(status.Members)/2+1))
}

func listLeaders(w *protocol.Writer, status *replica.Status) {
	w.Array(1)
	describeLeader(w, status)
}

// distinct returns one member for each address but one.
func distinct(members []replica.MemberStatus, except string) []replica.MemberStatus {
	others := slices.DeleteFunc(slices.Clone(members), func(m replica.MemberStatus) bool { return m.Addr == except })
	return slices.CompactFunc(others, func(a, b replica.MemberStatus) bool { return a.Addr == b.Addr })
}

// listFollowers can tell that one is down only on the leader, which alone hears from them all.
func listFollowers(w *protocol.Writer, status *replica.Status) {
	host, port := splitAddr(status.Leader)
	others := distinct(status.Members, status.Leader)
	w.Array(len(others))
	for _, m := range others {
		flags, link := "slave", "ok"
		if m.Suffrage == replica.Learner || status.Term != nil && !m.IsResponsive {
			flags, link = "s_down,slave,disconnected", "err"
		}
		describeInstance(w, m.Addr, m.Addr, flags, "role-reported", "slave", "master-link-status", link, "master-host", host, "master-port", strconv.Itoa(port))
	}
}

func listSentinels(w *protocol.Writer, status *replica.Status) {
	others := distinct(status.Members, status.Addr)
	w.Array(len(others))
	for _, m := range others {
		describeInstance(w, replica.FormatID(m.ID), m.Addr, "sentinel")
	}
}

// announceLeader is called with the node's lock held. While there is none, those who listen are
// given a moment to hear of the next. Then they are closed, so that they ask another node.
func (s *Server) announceLeader(leader string) {
	if leader == "" {
		s.Logger.Info("no leader is known")
		s.leaderless.Store(new(time.Now()))
		return
	}
	s.Logger.Info("the leader is known", "leader", leader)
	s.leaderless.Store(nil)
	old := cmp.Or(s.noteLeader(leader), leader)
	oldHost, oldPort := splitAddr(old)
	host, port := splitAddr(leader)
	s.deliver(false, []byte(switchChannel), fmt.Appendf(nil, "%s %s %d %s %d", masterName, oldHost, oldPort, host, port))
	if old != leader {
		s.deliver(false, []byte(followerChannel), fmt.Appendf(nil, "slave %s %s %d @ %s %s %d", old, oldHost, oldPort, masterName, host, port))
	}
}

func (s *Server) dismissSentinelsIfLeaderless() {
	const moment = 200 * time.Millisecond
	if since := s.leaderless.Load(); s.replica.View().Leader == "" && (since == nil || time.Since(*since) > moment) {
		s.clients.dismiss(func(c *Client) bool { return c.isSentinel.Load() })
	}
}
