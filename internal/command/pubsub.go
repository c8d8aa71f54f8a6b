package command

import (
	"slices"

	"github.com/rankd/rankd/internal/base/glob"
	"github.com/rankd/rankd/internal/session"
)

var pubSubCommands = []spec{
	{name: "subscribe", arity: -2, flags: whileSubscribed | grows, run: subscribe(session.Channel),
		syntax:  "channel...",
		summary: "Listens to channels."},
	{name: "psubscribe", arity: -2, flags: whileSubscribed | grows, run: subscribe(session.Pattern),
		syntax:  "pattern...",
		summary: "Listens to the channels that match patterns."},
	{name: "ssubscribe", arity: -2, flags: whileSubscribed | grows, run: subscribe(session.ShardChannel),
		syntax:  "shardchannel...",
		summary: "Listens to shard channels, which are a second set of names."},
	{name: "unsubscribe", arity: -1, flags: whileSubscribed, run: unsubscribe(session.Channel),
		syntax:  "[channel...]",
		summary: "Stops listening to channels, or to all."},
	{name: "punsubscribe", arity: -1, flags: whileSubscribed, run: unsubscribe(session.Pattern),
		syntax:  "[pattern...]",
		summary: "Stops listening to patterns, or to all."},
	{name: "sunsubscribe", arity: -1, flags: whileSubscribed, run: unsubscribe(session.ShardChannel),
		syntax:  "[shardchannel...]",
		summary: "Stops listening to shard channels, or to all."},
	{name: "publish", arity: 3, flags: publishes, run: publish(session.Channel),
		syntax:  "channel message",
		summary: "Sends a message to a channel's listeners, and counts them."},
	{name: "spublish", arity: 3, flags: publishes, run: publish(session.ShardChannel),
		syntax:  "shardchannel message",
		summary: "Sends a message to a shard channel's listeners, and counts them."},
	{name: "pubsub", arity: -2, summary: "Reports on subscriptions.", subcommands: []spec{
		{name: "pubsub|channels", arity: -2, run: listChannels(session.Channel),
			syntax:  "[pattern]",
			summary: "Lists the channels that have listeners."},
		{name: "pubsub|shardchannels", arity: -2, run: listChannels(session.ShardChannel),
			syntax:  "[pattern]",
			summary: "Lists the shard channels that have listeners."},
		{name: "pubsub|numsub", arity: -2, run: countSubscribers(session.Channel),
			syntax:  "[channel...]",
			summary: "Counts the listeners of channels."},
		{name: "pubsub|shardnumsub", arity: -2, run: countSubscribers(session.ShardChannel),
			syntax:  "[shardchannel...]",
			summary: "Counts the listeners of shard channels."},
		{name: "pubsub|numpat", arity: 2, run: countPatterns,
			summary: "Counts the patterns that have listeners."},
	}},
}

const errNoConnection replyError = "ERR this command needs a connection"

// onlyListens reports whether the client takes every reply for a message.
func (c *Client) onlyListens() bool { return c.Conn != nil && c.Conn.Listening && !c.reply.RESP3 }

// writePushed puts the messages that have come for the client among its replies.
func (c *Client) writePushed() {
	if c.Conn != nil && !c.inExec {
		c.Conn.WritePushed()
	}
}

func subscribe(kind session.TopicKind) handler {
	return func(c *Client, args [][]byte) error {
		switch {
		case c.Conn == nil:
			return errNoConnection
		case c.inExec && kind == session.ShardChannel:
			return replyError("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client")
		case !c.HasRoomFor(args[1:]):
			return errAllowance
		case kind == session.Pattern:
			if err := checkPatterns(args[1:]...); err != nil {
				return err
			}
		}
		for _, topic := range args[1:] {
			c.Subscribe(kind, topic)
			c.confirm(kind, topic)
		}
		return nil
	}
}

func unsubscribe(kind session.TopicKind) handler {
	return func(c *Client, args [][]byte) error {
		if c.Conn == nil {
			return errNoConnection
		}
		leave := func(topic []byte) {
			c.Unsubscribe(kind, topic)
			c.writePushed() // no message may follow the confirmation
			c.confirm(kind, topic)
		}
		switch {
		case len(args) > 1:
			for _, topic := range args[1:] {
				leave(topic)
			}
		case c.Subscriptions(kind) == 0:
			c.confirm(kind, nil)
		default:
			for _, topic := range c.AppendTopics(make([]string, 0, 8), kind) {
				leave([]byte(topic))
			}
		}
		return nil
	}
}

// confirm answers for one topic, which is nil if there was none to unsubscribe from.
func (c *Client) confirm(kind session.TopicKind, topic []byte) {
	shard := c.Subscriptions(session.ShardChannel)
	plain := c.Subscriptions(session.Channel) + c.Subscriptions(session.Pattern)
	c.Conn.Listening = shard+plain > 0

	c.reply.Push(3)
	c.reply.BulkString(c.spec.name)
	if topic == nil {
		c.reply.Null()
	} else {
		c.reply.Bulk(topic)
	}
	if kind == session.ShardChannel {
		c.reply.Int(int64(shard))
	} else {
		c.reply.Int(int64(plain))
	}
}

func publish(kind session.TopicKind) handler {
	return func(c *Client, args [][]byte) error { return c.answer(c.server.hub.Publish(kind, args[1], args[2])) }
}

func listChannels(kind session.TopicKind) handler {
	return func(c *Client, args [][]byte) error {
		if len(args) > 3 {
			return wrongSubcommandArity(args)
		}
		if err := checkPatterns(args[2:]...); err != nil {
			return err
		}
		writeStrings(c.reply, slices.DeleteFunc(c.server.hub.Topics(kind), func(channel string) bool {
			return len(args) == 3 && !glob.Match(args[2], []byte(channel))
		}))
		return nil
	}
}

func countSubscribers(kind session.TopicKind) handler {
	return func(c *Client, args [][]byte) error {
		c.reply.Array(2 * len(args[2:]))
		for _, channel := range args[2:] {
			c.reply.Bulk(channel)
			c.reply.Int(int64(c.server.hub.Subscribers(kind, channel)))
		}
		return nil
	}
}

func countPatterns(c *Client, _ [][]byte) error {
	return c.answer(c.server.hub.CountTopics()[session.Pattern])
}
