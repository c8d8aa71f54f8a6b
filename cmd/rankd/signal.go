package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/rankd/rankd"
)

// untilSignal returns a context that the first signal ends. A later one ends the
// process, after a moment, because timeout(1) sends each signal twice.
func untilSignal() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	return ctx, stop
}

// catchHangups keeps SIGHUP from ending the process.
func catchHangups() <-chan os.Signal {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	return hangups
}

func reloadOn(signals <-chan os.Signal, server *rankd.Server) {
	for range signals {
		_ = server.Reload() // which logs its error
	}
}
