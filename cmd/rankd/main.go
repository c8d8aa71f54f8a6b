// Command rankd is a ranking server that speaks the Redis protocol.
package main

import "github.com/alecthomas/kong"

type commands struct {
	Serve serve `cmd:"" default:"withargs" help:"Run the server. This is the default."`
	Check check `cmd:"" help:"Verify a data folder and say what it holds."`
}

func main() {
	ctx := kong.Parse(new(commands),
		kong.Name("rankd"),
		kong.Description("A ranking server that speaks the Redis protocol. With no command it serves; see \"rankd serve --help\" for the flags."))
	ctx.FatalIfErrorf(ctx.Run())
}
