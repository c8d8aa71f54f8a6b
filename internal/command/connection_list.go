package command

import (
	"cmp"
	"math"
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
	{name: "client|kill", arity: -3, flags: admin | dangerous, run: clientKill,
		syntax:  "(address|ID id|TYPE type|ADDR address|LADDR address|USER name|MAXAGE seconds|SKIPME answer)...",
		summary: "Closes the connections that match every filter, and counts them."},
}

// describe answers with a line for each session.
func (c *Client) describe(sessions ...*session.Session) error {
	c.Command = c.spec.name
	c.Publish()
	t, uptime := newText(), time.Since(c.engine.Started)
	for _, s := range sessions {
		describeSession(t, s, uptime)
	}
	return c.answerText(t)
}

func describeSession(t *text, s *session.Session, uptime time.Duration) {
	st, usage := s.Status(), s.Conn.Usage()
	t.number("id=", s.ID)
	t.word(" addr=", s.Addr)
	t.word(" laddr=", s.LocalAddr)
	t.word(" name=", st.Name)
	t.number(" age=", int64((uptime-s.OpenedAt)/time.Second))
	t.number(" idle=", int64((uptime-st.ActiveAt)/time.Second))
	t.word(" flags=", clientFlags(s, &st))
	t.number(" db=", int64(st.DB))
	t.number(" sub=", int64(st.Subscriptions[session.Channel]))
	t.number(" psub=", int64(st.Subscriptions[session.Pattern]))
	t.number(" ssub=", int64(st.Subscriptions[session.ShardChannel]))
	t.number(" multi=", int64(st.Queued))
	t.number(" watch=", int64(st.Watched))
	t.number(" multi-mem=", int64(st.QueuedBytes))
	t.number(" rbs=", usage.Input)
	t.number(" omem=", usage.Output)
	t.number(" tot-mem=", usage.Input+usage.Output+int64(st.QueuedBytes))
	t.word(" cmd=", cmp.Or(st.Command, "NULL"))
	t.word(" user=", session.User)
	t.number(" redir=", redirectID(st.Tracking))
	t.number(" resp=", int64(2+one(st.RESP3)))
	t.word(" lib-name=", st.Library)
	t.word(" lib-ver=", st.LibraryVersion)
	t.number(" tot-net-in=", usage.Received)
	t.number(" tot-net-out=", usage.Sent)
	t.number(" tot-cmds=", st.Commands)
	t.write("\n")
}

func clientFlags(s *session.Session, st *session.Status) string {
	t := st.Tracking
	return cmp.Or(strings.Join(holding([]condition{
		{"P", st.IsSubscribed()}, {"x", st.Queued >= 0}, {"b", st.IsBlocked},
		{"t", t != nil}, {"R", t != nil && t.IsBroken()}, {"B", t != nil && t.IsBroadcast()},
		{"U", s.IsUnix},
	}), ""), "N")
}

func clientInfo(c *Client, _ [][]byte) error {
	if c.Conn == nil {
		return errNoConnection
	}
	return c.describe(c.Session)
}

// A clientFilter picks sessions. Its zero fields pick all.
type clientFilter struct {
	id              int
	minAge          int // in seconds
	kind            clientKind
	addr, localAddr []byte
	except          *session.Session
}

type clientKind uint8

const (
	anyClient clientKind = iota
	normalClient
	subscribedClient
	replicationClient // of which there are none
)

func kindOf(s *session.Session) clientKind {
	if status := s.Status(); status.IsSubscribed() {
		return subscribedClient
	}
	return normalClient
}

// set parses one of CLIENT KILL's filters, in place of any earlier of that name.
func (f *clientFilter) set(name, value []byte) (err error) {
	switch {
	case is(name, "id"):
		f.id, err = parseAtLeast(value, 1, "ERR client-id should be greater than 0")
	case is(name, "maxage"):
		f.minAge, err = parseAtLeast(value, math.MinInt64, "ERR maxage is not an integer or out of range")
		if err == nil && f.minAge <= 0 {
			err = replyError("ERR maxage should be greater than 0")
		}
	case is(name, "type"):
		f.kind, err = parseClientKind(value)
	case is(name, "addr"):
		f.addr = append([]byte{}, value...) // never nil
	case is(name, "laddr"):
		f.localAddr = append([]byte{}, value...)
	case !is(name, "user"):
		err = errSyntax
	case string(value) != session.User:
		err = errorf("ERR No such user '%s'", excerpt(value))
	}
	return err
}

func parseClientKind(name []byte) (clientKind, error) {
	switch {
	case is(name, "normal"):
		return normalClient, nil
	case is(name, "pubsub"):
		return subscribedClient, nil
	case is(name, "master") || is(name, "replica") || is(name, "slave"):
		return replicationClient, nil
	}
	return 0, errorf("ERR Unknown client type '%s'", excerpt(name))
}

// sessionsWhere returns those that a filter picks, oldest first.
func (c *Client) sessionsWhere(f clientFilter) (sessions []*session.Session) {
	if f.id == 0 {
		sessions = c.server.hub.Sessions()
	} else if s := c.server.hub.Find(int64(f.id)); s != nil {
		sessions = append(sessions, s)
	}
	c.Publish()
	return slices.DeleteFunc(sessions, func(s *session.Session) bool {
		return s == f.except ||
			f.addr != nil && s.Addr != string(f.addr) ||
			f.localAddr != nil && s.LocalAddr != string(f.localAddr) ||
			f.kind != anyClient && kindOf(s) != f.kind ||
			f.minAge > 0 && int((time.Since(c.engine.Started)-s.OpenedAt)/time.Second) < f.minAge
	})
}

func clientList(c *Client, args [][]byte) error {
	switch {
	case len(args) == 2:
		return c.describe(c.server.hub.Sessions()...)
	case len(args) == 4 && is(args[2], "type"):
		kind, err := parseClientKind(args[3])
		if err != nil {
			return err
		}
		return c.describe(c.sessionsWhere(clientFilter{kind: kind})...)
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
	return c.describe(sessions...)
}

func clientKill(c *Client, args [][]byte) error {
	var filter clientFilter
	if len(args) == 3 { // the old form, which is only an address
		if filter.addr = append([]byte{}, args[2]...); c.kill(filter) == 0 {
			return replyError("ERR No such client")
		}
		return c.ok()
	}
	filter.except = c.Session
	for options := args[2:]; len(options) > 0; options = options[2:] {
		switch {
		case len(options) < 2:
			return errSyntax
		case is(options[0], "skipme") && is(options[1], "yes"):
			filter.except = c.Session
		case is(options[0], "skipme") && is(options[1], "no"):
			filter.except = nil
		default:
			if err := filter.set(options[0], options[1]); err != nil {
				return err
			}
		}
	}
	return c.answer(c.kill(filter))
}

func (c *Client) kill(filter clientFilter) int {
	sessions := c.sessionsWhere(filter)
	for _, s := range sessions {
		if s == c.Session {
			c.leave()
		} else {
			s.Kill()
		}
	}
	return len(sessions)
}
