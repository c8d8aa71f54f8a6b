package server

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/server/auth"
	"github.com/rankd/rankd/internal/server/pubsub"
)

var clientListCommands = []command.Spec{
	{Name: "client|info", Arity: 2, Run: onClient(clientInfo),
		Summary: "Describes the connection."},
	{Name: "client|list", Arity: -2, Flags: command.Admin, Run: onClient(listClients),
		Syntax:  "[TYPE (NORMAL|PUBSUB)|ID id...]",
		Summary: "Describes the connections, one to a line."},
	{Name: "client|kill", Arity: -3, Flags: command.Admin | command.Dangerous, Run: onClient(clientKill),
		Syntax:  "(address|ID id|TYPE type|ADDR address|LADDR address|USER name|MAXAGE seconds|SKIPME answer)...",
		Summary: "Closes the connections that match every filter, and counts them."},
}

// describe answers with a line for each client.
func describe(c *Client, clients ...*Client) error {
	c.Command = c.Spec.Name
	c.updateStatus(false)
	t, uptime := newText(), time.Since(c.server.Started)
	for _, s := range clients {
		describeClient(t, s, uptime)
	}
	return answerText(c, t)
}

func describeClient(t *text, s *Client, uptime time.Duration) {
	st, usage := s.Status(), s.Conn.Usage()
	t.number("id=", s.ID)
	t.word(" addr=", s.Addr)
	t.word(" laddr=", s.LocalAddr)
	t.word(" name=", st.Name)
	t.number(" age=", int64((uptime-s.OpenedAt)/time.Second))
	t.number(" idle=", int64((uptime-st.ActiveAt)/time.Second))
	t.word(" flags=", clientFlags(s, &st))
	t.number(" db=", int64(st.DB))
	t.number(" sub=", int64(st.Subscriptions[pubsub.Channel]))
	t.number(" psub=", int64(st.Subscriptions[pubsub.Pattern]))
	t.number(" ssub=", int64(st.Subscriptions[pubsub.ShardChannel]))
	t.number(" multi=", int64(st.Queued))
	t.number(" watch=", int64(st.Watched))
	t.number(" multi-mem=", int64(st.QueuedBytes))
	t.number(" rbs=", usage.Input)
	t.number(" omem=", usage.Output)
	t.number(" tot-mem=", usage.Input+usage.Output+int64(st.QueuedBytes))
	t.word(" cmd=", cmp.Or(st.Command, "NULL"))
	t.word(" user=", auth.User)
	t.number(" redir=", redirectID(st.Tracking))
	t.number(" resp=", int64(2+command.One(st.RESP3)))
	t.word(" lib-name=", st.Library)
	t.word(" lib-ver=", st.LibraryVersion)
	t.number(" tot-net-in=", usage.Received)
	t.number(" tot-net-out=", usage.Sent)
	t.number(" tot-cmds=", st.Commands)
	t.write("\n")
}

func clientFlags(s *Client, st *Status) string {
	t := st.Tracking
	return cmp.Or(strings.Join(command.Holding(
		command.If(st.IsSubscribed(), "P"), command.If(st.Queued >= 0, "x"), command.If(st.IsBlocked, "b"),
		command.If(t != nil, "t"), command.If(t != nil && t.IsBroken(), "R"), command.If(t != nil && t.IsBroadcast(), "B"),
		command.If(s.IsUnix, "U"),
	), ""), "N")
}

func clientInfo(c *Client, _ [][]byte) error {
	if c.Conn == nil {
		return errNoConnection
	}
	return describe(c, c)
}

// A clientFilter picks clients. Its zero fields pick all.
type clientFilter struct {
	id              int
	minAge          int // in seconds
	kind            clientKind
	addr, localAddr []byte
	except          *Client
}

type clientKind uint8

const (
	anyClient clientKind = iota
	normalClient
	subscribedClient
	replicationClient // of which none are listed
)

func kindOf(s *Client) clientKind {
	if status := s.Status(); status.IsSubscribed() {
		return subscribedClient
	}
	return normalClient
}

// set parses one of CLIENT KILL's filters, in place of any earlier of that name.
func (f *clientFilter) set(name, value []byte) (err error) {
	switch {
	case command.Is(name, "id"):
		f.id, err = command.ParseAtLeast(value, 1, "ERR client-id should be greater than 0")
	case command.Is(name, "maxage"):
		f.minAge, err = command.ParseAtLeast(value, math.MinInt64, "ERR maxage is not an integer or out of range")
		if err == nil && f.minAge <= 0 {
			err = command.Error("ERR maxage should be greater than 0")
		}
	case command.Is(name, "type"):
		f.kind, err = parseClientKind(value)
	case command.Is(name, "addr"):
		f.addr = append([]byte{}, value...) // never nil
	case command.Is(name, "laddr"):
		f.localAddr = append([]byte{}, value...)
	case !command.Is(name, "user"):
		err = command.ErrSyntax
	case string(value) != auth.User:
		err = command.Errorf("ERR No such user '%s'", command.Excerpt(value))
	}
	return err
}

func parseClientKind(name []byte) (clientKind, error) {
	switch {
	case command.Is(name, "normal"):
		return normalClient, nil
	case command.Is(name, "pubsub"):
		return subscribedClient, nil
	case command.Is(name, "master") || command.Is(name, "replica") || command.Is(name, "slave"):
		return replicationClient, nil
	}
	return 0, command.Errorf("ERR Unknown client type '%s'", command.Excerpt(name))
}

// clientsWhere returns those that a filter picks, oldest first.
func clientsWhere(c *Client, f clientFilter) (clients []*Client) {
	if f.id == 0 {
		clients = c.server.clients.all()
	} else if s := c.server.clients.find(int64(f.id)); s != nil {
		clients = append(clients, s)
	}
	c.updateStatus(false)
	return slices.DeleteFunc(clients, func(s *Client) bool {
		return s == f.except ||
			f.addr != nil && s.Addr != string(f.addr) ||
			f.localAddr != nil && s.LocalAddr != string(f.localAddr) ||
			f.kind != anyClient && kindOf(s) != f.kind ||
			f.minAge > 0 && int((time.Since(c.server.Started)-s.OpenedAt)/time.Second) < f.minAge
	})
}

func listClients(c *Client, args [][]byte) error {
	switch {
	case len(args) == 2:
		return describe(c, c.server.clients.all()...)
	case len(args) == 4 && command.Is(args[2], "type"):
		kind, err := parseClientKind(args[3])
		if err != nil {
			return err
		}
		return describe(c, clientsWhere(c, clientFilter{kind: kind})...)
	case len(args) == 3 || !command.Is(args[2], "id"):
		return command.ErrSyntax
	}
	var clients []*Client
	for _, arg := range args[3:] {
		id, ok := protocol.ParseInt(arg)
		if !ok {
			return command.Error("ERR Invalid client ID")
		}
		if s := c.server.clients.find(id); s != nil {
			clients = append(clients, s)
		}
	}
	return describe(c, clients...)
}

func clientKill(c *Client, args [][]byte) error {
	var filter clientFilter
	if len(args) == 3 { // the old form, which is only an address
		filter.addr = append([]byte{}, args[2]...)
		killed := kill(c, filter)
		if killed == 0 {
			return command.Error("ERR No such client")
		}
		return c.OK()
	}
	filter.except = c
	for options := args[2:]; len(options) > 0; options = options[2:] {
		switch {
		case len(options) < 2:
			return command.ErrSyntax
		case command.Is(options[0], "skipme") && command.Is(options[1], "yes"):
			filter.except = c
		case command.Is(options[0], "skipme") && command.Is(options[1], "no"):
			filter.except = nil
		default:
			if err := filter.set(options[0], options[1]); err != nil {
				return err
			}
		}
	}
	return c.Answer(kill(c, filter))
}

func kill(c *Client, filter clientFilter) int {
	clients := clientsWhere(c, filter)
	for _, s := range clients {
		if s == c {
			c.leave()
		} else {
			c.server.clients.kill(s)
		}
	}
	return len(clients)
}
