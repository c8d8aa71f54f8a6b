// Command rankd is a ranking server that speaks the Redis protocol.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/rankd/rankd"
)

type serve struct {
	Port      int    `default:"6379" help:"TCP port to listen on."`
	Bind      string `default:"127.0.0.1" help:"Loopback address to listen on."`
	Ephemeral bool   `help:"Keep no files: the data goes when the server stops."`
}

func main() {
	var cli serve
	ctx := kong.Parse(&cli,
		kong.Name("rankd"),
		kong.Description("A ranking server that speaks the Redis protocol."),
		kong.DefaultEnvars("RANKD"))
	ctx.FatalIfErrorf(ctx.Run())
}

// Run serves until a signal comes.
func (s *serve) Run() error {
	stopped, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server, err := rankd.Start(rankd.Options{Bind: s.Bind, Port: s.Port, OwnsProcess: true})
	if err != nil {
		return err
	}
	slog.Info("ready", "addr", server.Addr())
	<-stopped.Done()
	stop() // a second signal kills
	slog.Info("stopping")
	return server.Close()
}
