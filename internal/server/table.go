package server

import (
	"slices"
	"sync"

	"github.com/rankd/rankd/internal/command"
)

// table returns every command.
var table = sync.OnceValue(func() *command.Table { return command.NewTable(groups()...) })

func groups() []command.Group {
	return []command.Group{
		{Title: "Transactions", Name: "transactions", Category: "@transaction", Rows: slices.Clone(transactionCommands)},
		{Title: "Scripts", Name: "scripting", Category: "@scripting", Rows: slices.Clone(scriptCommands)},
		{Title: "Pub/sub", Name: "pubsub", Category: "@pubsub", Rows: slices.Clone(pubSubCommands)},
		{Title: "Connection", Name: "connection", Category: "@connection", Rows: slices.Clone(connectionCommands)},
		{Title: "Replica sets", Name: "server", Rows: slices.Concat(replicationCommands, setCommands, sentinelCommands)},
		{Title: "Server", Name: "server", Rows: slices.Concat(serverCommands, configCommands, clusterCommands, slowLogCommands, persistenceCommands, dumpCommands)},
	}
}

// A handler is a [command.Handler] that sees the whole client, and through that the server.
type handler func(c *Client, args [][]byte) error

func onClient(run handler) command.Handler {
	return func(c *command.Call, args [][]byte) error { return run(c.Caller.(*Client), args) }
}

// wrongSubcommandArity is for too many arguments where the table allows any number.
func wrongSubcommandArity(c *Client, args [][]byte) error {
	return command.Errorf("ERR unknown subcommand or wrong number of arguments for '%s'. Try %s HELP.", args[1], c.server.table.Named(args[0]).Title())
}
