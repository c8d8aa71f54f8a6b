// Command rankd is a ranking server that speaks the Redis protocol.
package main

import (
	"strings"

	"github.com/alecthomas/kong"

	"github.com/rankd/rankd/internal/server/process"
)

type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Serve   serve        `cmd:"" default:"withargs" help:"Run the server. This is the default."`
	Demo    showDemo     `cmd:"" help:"Show generated rankings on a dashboard. Keeps no files."`
	Check   check        `cmd:"" help:"Verify a data folder and say what it holds."`
	Backup  backUp       `cmd:"" help:"Fetch a snapshot from a running server, as a folder that a server can start from."`
	Restore restoreKey   `cmd:"" help:"Put one board, or another key, from a backup on a running server."`
	Migrate migration    `cmd:"" help:"Copy keys between live servers: rankd, Redis or Valkey."`
	Import  importRows   `cmd:"" help:"Load files or a stream into a sorted set, a board or one period."`
	Export  exportRows   `cmd:"" help:"Write a ranking as CSV, TSV or JSON Lines."`
	Consume consumeTopic `cmd:"" help:"Count each message of a Kafka topic exactly once, in a board or a sorted set."`

	Replicas replicas `cmd:"" help:"Make, inspect and change a replica set."`
}

const description = `A ranking server that speaks the Redis protocol.

With no arguments it listens on 127.0.0.1:6379, for redis-cli or any Redis client, and keeps its data in ./rankd-data. To serve a network:

    rankd --bind 0.0.0.0 --requirepass-file password.txt`

func main() {
	ctx := kong.Parse(new(commands), parserOptions()...)
	ctx.FatalIfErrorf(ctx.Run())
}

func parserOptions() []kong.Option {
	return []kong.Option{
		kong.Name("rankd"),
		kong.Description(description),
		kong.Help(printHelp),
		kong.WithBeforeReset(ignoreVariables),
		kong.Vars{"version": "rankd " + process.Version(), "loglevels": strings.Join(process.LogLevels, ",")},
	}
}

// printHelp lists the default command's flags on the first page too, since they
// need no command before them.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if app := ctx.Model; ctx.Selected() == nil {
		app.Flags = append(app.Flags, app.DefaultCmd.Flags...)
	}
	return kong.DefaultHelpPrinter(options, ctx)
}
