package command

import (
	"bytes"
	"slices"

	"github.com/rankd/rankd/internal/session"
	"github.com/rankd/rankd/protocol"
)

var connectionCommands = []spec{
	{name: "hello", arity: -1, flags: beforeAuth | secret, run: hello,
		syntax:  "[version [AUTH username password] [SETNAME name]]",
		summary: "Chooses RESP2 or RESP3, and describes the server."},
	{name: "auth", arity: -2, flags: beforeAuth | secret, run: auth,
		syntax:  "[username] password",
		summary: "Gives a password: the main, admin or read-only one."},
	{name: "ping", arity: -1, flags: whileSubscribed, run: ping,
		syntax:  "[message]",
		summary: "Answers PONG, or the message."},
	{name: "echo", arity: 2, run: echo,
		syntax:  "message",
		summary: "Answers the message."},
	{name: "select", arity: 2, run: selectDatabase,
		syntax:  "index",
		summary: "Selects one of the databases, 0 to 15."},
	{name: "quit", arity: -1, flags: unqueued | beforeAuth | whileSubscribed, run: quit,
		summary: "Closes the connection."},
	{name: "reset", arity: 1, flags: unqueued | beforeAuth | whileSubscribed, run: reset,
		summary: "Returns the connection to its first state."},
	{name: "client", arity: -2, summary: "Works on connections.", subcommands: slices.Concat(clientListCommands, trackingCommands, []spec{
		{name: "client|id", arity: 2, run: clientID,
			summary: "Gives the connection's number."},
		{name: "client|getname", arity: 2, run: clientGetName,
			summary: "Gives the connection's name."},
		{name: "client|setname", arity: 3, run: clientSetName,
			syntax:  "name",
			summary: "Names the connection."},
		{name: "client|setinfo", arity: 4, run: clientSetInfo,
			syntax:  "(LIB-NAME|LIB-VER) value",
			summary: "Notes which client library is connected."},
		{name: "client|no-evict", arity: 3, flags: admin, run: onOrOff,
			syntax:  "(ON|OFF)",
			summary: "Holds either way: no client is ever dropped to free memory."},
		{name: "client|no-touch", arity: 3, run: onOrOff,
			syntax:  "(ON|OFF)",
			summary: "Holds either way: reads leave no trace on keys."},
	})},
}

const errClientName replyError = "ERR Client names cannot contain spaces, newlines or special characters."

// isWord reports whether text is all printable ASCII, with no spaces.
func isWord(text []byte) bool {
	return !slices.ContainsFunc(text, func(b byte) bool { return b < '!' || b > '~' })
}

func hello(c *Client, args [][]byte) error {
	version, name := int64(2), c.Name
	if c.reply.RESP3 {
		version = 3
	}
	if len(args) > 1 {
		var ok bool
		if version, ok = protocol.ParseInt(args[1]); !ok {
			return replyError("ERR Protocol version is not an integer or out of range")
		}
		if version != 2 && version != 3 {
			return replyError("NOPROTO unsupported protocol version")
		}
	}
	var credentials [][]byte
	for options := args[min(len(args), 2):]; len(options) > 0; {
		switch {
		case len(options) > 2 && is(options[0], "auth"):
			credentials, options = options[1:3], options[3:]
		case len(options) > 1 && is(options[0], "setname"):
			if !isWord(options[1]) {
				return errClientName
			}
			name, options = string(options[1]), options[2:]
		default:
			return errorf("ERR Syntax error in HELLO option '%s'", excerpt(options[0]))
		}
	}
	if credentials != nil {
		if err := c.authenticate(credentials[0], credentials[1]); err != nil {
			return err
		}
	}
	if c.Role == session.Unauthenticated {
		return replyError("NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and select the RESP protocol version at the same time")
	}

	w := c.reply
	c.Name, w.RESP3 = name, version == 3
	w.Map(7)
	writeField(w, "server", "redis") // or redis-py and Jedis refuse to cache; INFO has the real name
	writeField(w, "version", RedisVersion)
	w.BulkString("proto")
	w.Int(version)
	w.BulkString("id")
	w.Int(c.ID)
	writeField(w, "mode", "standalone")
	writeField(w, "role", "master")
	w.BulkString("modules")
	w.Array(0)
	return nil
}

func writeField(w *protocol.Writer, name, value string) {
	w.BulkString(name)
	w.BulkString(value)
}

func ping(c *Client, args [][]byte) error {
	switch {
	case len(args) > 2:
		return wrongArity("ping")
	case c.onlyListens():
		writeStrings(c.reply, []string{"pong", string(bytes.Join(args[1:], nil))})
	case len(args) == 2:
		c.reply.Bulk(args[1])
	default:
		c.reply.Simple("PONG")
	}
	return nil
}

func echo(c *Client, args [][]byte) error { return c.answerBulk(args[1]) }

func selectDatabase(c *Client, args [][]byte) error {
	db, err := parseDatabase(args[1])
	if err != nil {
		return err
	}
	c.Tx.DB = db
	return c.ok()
}

func quit(c *Client, _ [][]byte) error {
	c.leave()
	return c.ok()
}

func reset(c *Client, _ [][]byte) error {
	c.Reset()
	c.reply.RESP3, c.isMarked = false, false
	c.reply.Simple("RESET")
	return nil
}

func clientID(c *Client, _ [][]byte) error {
	c.reply.Int(c.ID)
	return nil
}

func clientGetName(c *Client, _ [][]byte) error {
	if c.Name == "" {
		return c.null()
	}
	c.reply.BulkString(c.Name)
	return nil
}

func clientSetName(c *Client, args [][]byte) error {
	if !isWord(args[2]) {
		return errClientName
	}
	c.Name = string(args[2])
	return c.ok()
}

func clientSetInfo(c *Client, args [][]byte) error {
	attribute, value, field := args[2], args[3], &c.Library
	switch {
	case is(attribute, "lib-ver"):
		field = &c.LibraryVersion
	case !is(attribute, "lib-name"):
		return errorf("ERR Unrecognized option '%s'", excerpt(attribute))
	}
	if !isWord(value) {
		return errorf("ERR %s cannot contain spaces, newlines or special characters.", attribute)
	}
	*field = string(value)
	return c.ok()
}

func onOrOff(c *Client, args [][]byte) error {
	if !is(args[2], "on") && !is(args[2], "off") {
		return errSyntax
	}
	return c.ok()
}
