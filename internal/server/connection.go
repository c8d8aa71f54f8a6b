package server

import (
	"bytes"
	"slices"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/server/auth"
)

var connectionCommands = []command.Spec{
	{Name: "hello", Arity: -1, Flags: command.BeforeAuth | command.Secret | command.NoScript, Run: onClient(hello),
		Syntax:  "[version [AUTH username password] [SETNAME name]]",
		Summary: "Chooses RESP2 or RESP3, and describes the server."},
	{Name: "auth", Arity: -2, Flags: command.BeforeAuth | command.Secret | command.NoScript, Run: onClient(authCommand),
		Syntax:  "[username] password",
		Summary: "Gives a password: the main, admin or read-only one."},
	{Name: "ping", Arity: -1, Flags: command.WhileSubscribed, Run: onClient(ping),
		Syntax:  "[message]",
		Summary: "Answers PONG, or the message."},
	{Name: "echo", Arity: 2, Run: onClient(echo),
		Syntax:  "message",
		Summary: "Answers the message."},
	{Name: "select", Arity: 2, Run: onClient(selectDatabase),
		Syntax:  "index",
		Summary: "Selects one of the databases, 0 to 15."},
	{Name: "quit", Arity: -1, Flags: command.Unqueued | command.BeforeAuth | command.WhileSubscribed, Run: onClient(quit),
		Summary: "Closes the connection."},
	{Name: "reset", Arity: 1, Flags: command.Unqueued | command.BeforeAuth | command.WhileSubscribed, Run: onClient(reset),
		Summary: "Returns the connection to its first state."},
	{Name: "client", Arity: -2, Flags: command.NoScript, Summary: "Works on connections.", Subcommands: slices.Concat(clientListCommands, trackingCommands, []command.Spec{
		{Name: "client|id", Arity: 2, Run: onClient(clientID),
			Summary: "Gives the connection's number."},
		{Name: "client|getname", Arity: 2, Run: onClient(clientGetName),
			Summary: "Gives the connection's name."},
		{Name: "client|setname", Arity: 3, Run: onClient(clientSetName),
			Syntax:  "name",
			Summary: "Names the connection."},
		{Name: "client|setinfo", Arity: 4, Run: onClient(clientSetInfo),
			Syntax:  "(LIB-NAME|LIB-VER) value",
			Summary: "Notes which client library is connected."},
		{Name: "client|no-evict", Arity: 3, Flags: command.Admin, Run: onClient(onOrOff),
			Syntax:  "(ON|OFF)",
			Summary: "Holds either way: no client is ever dropped to free memory."},
		{Name: "client|no-touch", Arity: 3, Run: onClient(onOrOff),
			Syntax:  "(ON|OFF)",
			Summary: "Holds either way: reads leave no trace on keys."},
	})},
}

const errClientName command.Error = "ERR Client names cannot contain spaces, newlines or special characters."

// isWord reports whether text is all printable ASCII, with no spaces.
func isWord(text []byte) bool {
	return !slices.ContainsFunc(text, func(b byte) bool { return b < '!' || b > '~' })
}

func hello(c *Client, args [][]byte) error {
	version, name := int64(2), c.Name
	if c.Reply.RESP3 {
		version = 3
	}
	if len(args) > 1 {
		var ok bool
		version, ok = protocol.ParseInt(args[1])
		if !ok {
			return command.Error("ERR Protocol version is not an integer or out of range")
		}
		if version != 2 && version != 3 {
			return command.Error("NOPROTO unsupported protocol version")
		}
	}
	var credentials [][]byte
	for options := args[min(len(args), 2):]; len(options) > 0; {
		switch {
		case len(options) > 2 && command.Is(options[0], "auth"):
			credentials, options = options[1:3], options[3:]
		case len(options) > 1 && command.Is(options[0], "setname"):
			if !isWord(options[1]) {
				return errClientName
			}
			name, options = string(options[1]), options[2:]
		default:
			return command.Errorf("ERR Syntax error in HELLO option '%s'", command.Excerpt(options[0]))
		}
	}
	if credentials != nil {
		if err := authenticate(c, credentials[0], credentials[1]); err != nil {
			return err
		}
	}
	if c.Role == auth.Unauthenticated {
		return command.Error("NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and select the RESP protocol version at the same time")
	}

	w := c.Reply
	c.Name, w.RESP3 = name, version == 3
	w.Map(7)
	command.WriteField(w, "server", "redis") // or redis-py and Jedis refuse to cache; INFO has the real name
	command.WriteField(w, "version", RedisVersion)
	w.BulkString("proto")
	w.Int(version)
	w.BulkString("id")
	w.Int(c.ID)
	command.WriteField(w, "mode", "standalone")
	command.WriteField(w, "role", [...]string{"replica", "master"}[command.One(c.server.IsLeader())])
	w.BulkString("modules")
	w.Array(0)
	return nil
}

func ping(c *Client, args [][]byte) error {
	switch {
	case len(args) > 2:
		return command.WrongArity("ping")
	case onlyListens(c):
		command.WriteStrings(c.Reply, []string{"pong", string(bytes.Join(args[1:], nil))})
	case len(args) == 2:
		c.Reply.Bulk(args[1])
	default:
		c.Reply.Simple("PONG")
	}
	return nil
}

func echo(c *Client, args [][]byte) error { return c.AnswerBulk(args[1]) }

func selectDatabase(c *Client, args [][]byte) error {
	db, err := command.ParseDatabase(args[1])
	if err != nil {
		return err
	}
	c.Tx.DB = db
	return c.OK()
}

func quit(c *Client, _ [][]byte) error {
	c.leave()
	return c.OK()
}

func reset(c *Client, _ [][]byte) error {
	c.release()
	c.transaction.end()
	if c.Conn != nil {
		c.Conn.Listening = false
	}
	c.Name, c.Tx.DB, c.Reply.RESP3, c.isMarked = "", 0, false, false
	setRole(c, c.server.Guard.FirstRole())
	c.Reply.Simple("RESET")
	return nil
}

func clientID(c *Client, _ [][]byte) error {
	c.Reply.Int(c.ID)
	return nil
}

func clientGetName(c *Client, _ [][]byte) error {
	if c.Name == "" {
		return c.Null()
	}
	c.Reply.BulkString(c.Name)
	return nil
}

func clientSetName(c *Client, args [][]byte) error {
	if !isWord(args[2]) {
		return errClientName
	}
	c.Name = string(args[2])
	return c.OK()
}

func clientSetInfo(c *Client, args [][]byte) error {
	attribute, value, field := args[2], args[3], &c.Library
	switch {
	case command.Is(attribute, "lib-ver"):
		field = &c.LibraryVersion
	case !command.Is(attribute, "lib-name"):
		return command.Errorf("ERR Unrecognized option '%s'", command.Excerpt(attribute))
	}
	if !isWord(value) {
		return command.Errorf("ERR %s cannot contain spaces, newlines or special characters.", attribute)
	}
	*field = string(value)
	return c.OK()
}

func onOrOff(c *Client, args [][]byte) error {
	if !command.Is(args[2], "on") && !command.Is(args[2], "off") {
		return command.ErrSyntax
	}
	return c.OK()
}
