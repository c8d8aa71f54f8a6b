package command

import (
	"cmp"
	"fmt"
	"math"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/session"
	"github.com/rankd/rankd/protocol"
)

var clientListCommands = []spec{
	{name: "client|info", arity: 2, run: clientInfo,
		summary: "Describes the connection."},
	{name: "client|list", arity: -2, flags: admin, run: clientList,
		syntax:  "[TYPE (NORMAL|PUBSUB)|ID id...]",
		summary: "Describes the connections, one to a line."},
	{name: "client|kill", arity: -3, flags: admin, run: clientKill,
		syntax:  "(address|ID id|TYPE type|ADDR address|LADDR address|USER name|MAXAGE seconds|SKIPME answer)...",
		summary: "Closes the connections that match every filter, and counts them."},
}

func localAddr(conn *protocol.Conn) string {
	if addr, isUnix := conn.LocalAddr().(*net.UnixAddr); isUnix {
		return addr.Name + ":0"
	}
	return conn.LocalAddr().String()
}

func remoteAddr(conn *protocol.Conn) string {
	if _, isUnix := conn.LocalAddr().(*net.UnixAddr); isUnix { // whose clients have no name
		return localAddr(conn)
	}
	return conn.RemoteAddr().String()
}

func clientFlags(s *session.Session, st *session.Status) string {
	t := st.Tracking
	return cmp.Or(strings.Join(holding([]condition{
		{"P", st.IsSubscribed()}, {"x", st.Queued >= 0}, {"b", st.IsBlocked},
		{"t", t != nil}, {"R", t != nil && t.IsBroken()}, {"B", t != nil && t.IsBroadcast()},
		{"U", s.Conn.LocalAddr().Network() == "unix"},
	}), ""), "N")
}

// describe answers with a line for each session.
func (c *Client) describe(sessions []*session.Session) error {
	c.Command = c.spec.name
	c.Publish()
	var text strings.Builder
	for _, s := range sessions {
		st, usage := s.Status(), s.Conn.Usage()
		fmt.Fprintf(&text, "id=%d addr=%s laddr=%s name=%s age=%d idle=%d flags=%s db=%d sub=%d psub=%d ssub=%d multi=%d watch=%d ",
			s.ID, remoteAddr(s.Conn), localAddr(s.Conn), st.Name, time.Since(s.Opened)/time.Second,
			(time.Since(c.engine.Started)-st.ActiveAt)/time.Second, clientFlags(s, &st), st.DB,
			st.Subscriptions[session.Channel], st.Subscriptions[session.Pattern], st.Subscriptions[session.ShardChannel], st.Queued, st.Watched)
		fmt.Fprintf(&text, "multi-mem=%d rbs=%d omem=%d tot-mem=%d cmd=%s user=%s redir=%d resp=%d lib-name=%s lib-ver=%s tot-net-in=%d tot-net-out=%d tot-cmds=%d\n",
			st.QueuedBytes, usage.Input, usage.Output, usage.Input+usage.Output+int64(st.QueuedBytes), cmp.Or(st.Command, "NULL"), session.User,
			redirectID(st.Tracking), 2+one(st.RESP3), st.Library, st.LibraryVersion, usage.Received, usage.Sent, st.Commands)
	}
	c.reply.Verbatim(text.String())
	return nil
}

func clientInfo(c *Client, _ [][]byte) error {
	if c.Conn == nil {
		return errNoConnection
	}
	return c.describe([]*session.Session{c.Session})
}

// A clientFilter reports whether a session is meant.
type clientFilter func(*session.Session) bool

func (c *Client) sessionsWhere(filters ...clientFilter) []*session.Session {
	c.Publish()
	return c.server.hub.Sessions(func(s *session.Session) bool {
		return !slices.ContainsFunc(filters, func(matches clientFilter) bool { return !matches(s) })
	})
}

func parseClientType(name []byte) (clientFilter, error) {
	switch subscribed := is(name, "pubsub"); {
	case subscribed || is(name, "normal"):
		return func(s *session.Session) bool { return s.Status().IsSubscribed() == subscribed }, nil
	case is(name, "master") || is(name, "replica") || is(name, "slave"):
		return func(*session.Session) bool { return false }, nil
	}
	return nil, errorf("ERR Unknown client type '%s'", excerpt(name))
}

func clientList(c *Client, args [][]byte) error {
	switch {
	case len(args) == 2:
		return c.describe(c.sessionsWhere())
	case len(args) == 4 && is(args[2], "type"):
		filter, err := parseClientType(args[3])
		if err != nil {
			return err
		}
		return c.describe(c.sessionsWhere(filter))
	case len(args) == 3 || !is(args[2], "id"):
		return errSyntax
	}
	var sessions []*session.Session
	for _, arg := range args[3:] {
		id, ok := protocol.ParseInt(arg)
		if !ok {
			return replyError("ERR Invalid client ID")
		}
		if s := c.server.hub.Find(id); s != nil {
			sessions = append(sessions, s)
		}
	}
	return c.describe(sessions)
}

func atAddress(addr []byte, of func(*protocol.Conn) string) clientFilter {
	return func(s *session.Session) bool { return of(s.Conn) == string(addr) }
}

func parseClientFilter(name, value []byte) (clientFilter, error) {
	switch {
	case is(name, "id"):
		id, err := parseAtLeast(value, 1, "ERR client-id should be greater than 0")
		return func(s *session.Session) bool { return s.ID == int64(id) }, err
	case is(name, "maxage"):
		age, err := parseAtLeast(value, math.MinInt64, "ERR maxage is not an integer or out of range")
		if err == nil && age <= 0 {
			err = replyError("ERR maxage should be greater than 0")
		}
		return func(s *session.Session) bool { return int(time.Since(s.Opened)/time.Second) >= age }, err
	case is(name, "type"):
		return parseClientType(value)
	case is(name, "addr"):
		return atAddress(value, remoteAddr), nil
	case is(name, "laddr"):
		return atAddress(value, localAddr), nil
	case is(name, "user") && string(value) == session.User:
		return func(*session.Session) bool { return true }, nil
	case is(name, "user"):
		return nil, errorf("ERR No such user '%s'", excerpt(value))
	}
	return nil, errSyntax
}

func clientKill(c *Client, args [][]byte) error {
	if len(args) == 3 { // the old form, which is only an address
		if c.kill(atAddress(args[2], remoteAddr)) == 0 {
			return replyError("ERR No such client")
		}
		return c.ok()
	}
	skipMe := true
	filters := []clientFilter{func(s *session.Session) bool { return !skipMe || s != c.Session }}
	for options := args[2:]; len(options) > 0; options = options[2:] {
		if len(options) < 2 {
			return errSyntax
		}
		if is(options[0], "skipme") && (is(options[1], "yes") || is(options[1], "no")) {
			skipMe = is(options[1], "yes")
			continue
		}
		filter, err := parseClientFilter(options[0], options[1])
		if err != nil {
			return err
		}
		filters = append(filters, filter)
	}
	return c.answer(c.kill(filters...))
}

func (c *Client) kill(filters ...clientFilter) int {
	sessions := c.sessionsWhere(filters...)
	for _, s := range sessions {
		if s == c.Session {
			c.leave()
		} else {
			s.Kill()
		}
	}
	return len(sessions)
}
