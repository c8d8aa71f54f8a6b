package server

import (
	"slices"

	"github.com/rankd/rankd/internal/base/glob"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/server/pubsub"
	"github.com/rankd/rankd/internal/state"
)

var pubSubCommands = []command.Spec{
	{Name: "subscribe", Arity: -2, Flags: command.WhileSubscribed | command.Grows | command.NoScript, Run: onClient(subscribe(pubsub.Channel)),
		Syntax:  "channel...",
		Summary: "Listens to channels."},
	{Name: "psubscribe", Arity: -2, Flags: command.WhileSubscribed | command.Grows | command.NoScript, Run: onClient(subscribe(pubsub.Pattern)),
		Syntax:  "pattern...",
		Summary: "Listens to the channels that match patterns."},
	{Name: "ssubscribe", Arity: -2, Flags: command.WhileSubscribed | command.Grows | command.NoScript, Run: onClient(subscribe(pubsub.ShardChannel)),
		Syntax:  "shardchannel...",
		Summary: "Listens to shard channels, which are a second set of names."},
	{Name: "unsubscribe", Arity: -1, Flags: command.WhileSubscribed | command.NoScript, Run: onClient(unsubscribe(pubsub.Channel)),
		Syntax:  "[channel...]",
		Summary: "Stops listening to channels, or to all."},
	{Name: "punsubscribe", Arity: -1, Flags: command.WhileSubscribed | command.NoScript, Run: onClient(unsubscribe(pubsub.Pattern)),
		Syntax:  "[pattern...]",
		Summary: "Stops listening to patterns, or to all."},
	{Name: "sunsubscribe", Arity: -1, Flags: command.WhileSubscribed | command.NoScript, Run: onClient(unsubscribe(pubsub.ShardChannel)),
		Syntax:  "[shardchannel...]",
		Summary: "Stops listening to shard channels, or to all."},
	{Name: "publish", Arity: 3, Flags: command.Publishes, Run: onClient(publish(pubsub.Channel)),
		Syntax:  "channel message",
		Summary: "Sends a message to a channel's listeners, and counts them."},
	{Name: "spublish", Arity: 3, Flags: command.Publishes, Run: onClient(publish(pubsub.ShardChannel)),
		Syntax:  "shardchannel message",
		Summary: "Sends a message to a shard channel's listeners, and counts them."},
	{Name: "pubsub", Arity: -2, Summary: "Reports on subscriptions.", Subcommands: []command.Spec{
		{Name: "pubsub|channels", Arity: -2, Run: onClient(listChannels(pubsub.Channel)),
			Syntax:  "[pattern]",
			Summary: "Lists the channels that have listeners."},
		{Name: "pubsub|shardchannels", Arity: -2, Run: onClient(listChannels(pubsub.ShardChannel)),
			Syntax:  "[pattern]",
			Summary: "Lists the shard channels that have listeners."},
		{Name: "pubsub|numsub", Arity: -2, Run: onClient(countSubscribers(pubsub.Channel)),
			Syntax:  "[channel...]",
			Summary: "Counts the listeners of channels."},
		{Name: "pubsub|shardnumsub", Arity: -2, Run: onClient(countSubscribers(pubsub.ShardChannel)),
			Syntax:  "[shardchannel...]",
			Summary: "Counts the listeners of shard channels."},
		{Name: "pubsub|numpat", Arity: 2, Run: onClient(countPatterns),
			Summary: "Counts the patterns that have listeners."},
	}},
}

const errNoConnection command.Error = "ERR this command needs a connection"

// onlyListens reports whether the client takes every reply for a message.
func onlyListens(c *Client) bool { return c.Conn != nil && c.Conn.Listening && !c.Reply.RESP3 }

// writePushed puts the messages that have come for the client among its replies.
func writePushed(c *Client) {
	if c.Conn != nil && !c.InTransaction {
		c.Conn.WritePushed()
	}
}

func subscribe(kind pubsub.Kind) handler {
	return func(c *Client, args [][]byte) error {
		switch {
		case c.Conn == nil:
			return errNoConnection
		case c.InTransaction && kind == pubsub.ShardChannel:
			return command.Error("ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client")
		case !c.hasRoomFor(args[1:]):
			return errQuota
		case kind == pubsub.Pattern:
			if err := command.CheckPatterns(args[1:]...); err != nil {
				return err
			}
		}
		for _, topic := range args[1:] {
			if listensForLeader(kind, topic) {
				c.isSentinel.Store(true)
			}
			c.Conn.Listening = true
			c.subscriptions.Subscribe(kind, topic)
			confirm(c, kind, topic)
		}
		return nil
	}
}

func unsubscribe(kind pubsub.Kind) handler {
	return func(c *Client, args [][]byte) error {
		if c.Conn == nil {
			return errNoConnection
		}
		leave := func(topic []byte) {
			c.subscriptions.Unsubscribe(kind, topic)
			if listensForLeader(kind, topic) {
				c.isSentinel.Store(false)
			}
			writePushed(c) // no message may follow the confirmation
			confirm(c, kind, topic)
		}
		switch {
		case len(args) > 1:
			for _, topic := range args[1:] {
				leave(topic)
			}
		case c.subscriptions.Count(kind) == 0:
			confirm(c, kind, nil)
		default:
			for _, topic := range c.subscriptions.AppendTopics(make([]string, 0, 8), kind) {
				leave([]byte(topic))
			}
		}
		return nil
	}
}

// confirm answers for one topic, which is nil if there was none to unsubscribe from.
func confirm(c *Client, kind pubsub.Kind, topic []byte) {
	shard := c.subscriptions.Count(pubsub.ShardChannel)
	plain := c.subscriptions.Count(pubsub.Channel) + c.subscriptions.Count(pubsub.Pattern)
	c.Conn.Listening = shard+plain > 0

	c.Reply.Push(3)
	c.Reply.BulkString(c.Spec.Name)
	if topic == nil {
		c.Reply.Null()
	} else {
		c.Reply.Bulk(topic)
	}
	if kind == pubsub.ShardChannel {
		c.Reply.Int(int64(shard))
	} else {
		c.Reply.Int(int64(plain))
	}
}

func publish(kind pubsub.Kind) handler {
	return func(c *Client, args [][]byte) error {
		channel, message := args[1], args[2]
		if c.server.replica != nil {
			if err := recordMessage(c, kind, channel, message); err != nil {
				return err
			}
		}
		return c.Answer(c.server.broker.Publish(kind, channel, message, c.Tx.Dependency()))
	}
}

// recordMessage has a message reach the other nodes of a set, in its place among the writes.
func recordMessage(c *Client, kind pubsub.Kind, channel, message []byte) error {
	if isSentinelChannel(kind, channel) {
		return command.Errorf("ERR only a node may publish on %s, where it announces the leader", channel)
	}
	if err := c.Reserve(state.RecordSize(channel, message)); err != nil && !c.InTransaction {
		return err
	}
	c.Tx.NotePublish(kind == pubsub.ShardChannel, channel, message)
	return nil
}

func listChannels(kind pubsub.Kind) handler {
	return func(c *Client, args [][]byte) error {
		if len(args) > 3 {
			return wrongSubcommandArity(c, args)
		}
		if err := command.CheckPatterns(args[2:]...); err != nil {
			return err
		}
		command.WriteStrings(c.Reply, slices.DeleteFunc(c.server.broker.Topics(kind), func(channel string) bool {
			return len(args) == 3 && !glob.Match(args[2], []byte(channel))
		}))
		return nil
	}
}

func countSubscribers(kind pubsub.Kind) handler {
	return func(c *Client, args [][]byte) error {
		c.Reply.Array(2 * len(args[2:]))
		for _, channel := range args[2:] {
			c.Reply.Bulk(channel)
			c.Reply.Int(int64(c.server.broker.Subscribers(kind, channel)))
		}
		return nil
	}
}

func countPatterns(c *Client, _ [][]byte) error {
	return c.Answer(c.server.broker.CountTopics()[pubsub.Pattern])
}
