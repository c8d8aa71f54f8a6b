package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/persist"
)

type serve struct {
	Port        int    `env:"RANKD_PORT" default:"6379" help:"TCP port to listen on."`
	Bind        string `env:"RANKD_BIND" default:"127.0.0.1" help:"Loopback address to listen on."`
	Dir         string `env:"RANKD_DIR" default:"./rankd-data" help:"Folder to keep the data in."`
	Appendfsync string `env:"RANKD_APPENDFSYNC" default:"always" enum:"always,everysec" help:"When writes reach the disk: always, before they are acknowledged; or everysec, so that a power failure can lose a second of them."`
	Ephemeral   bool   `env:"RANKD_EPHEMERAL" help:"Keep no files: the data goes when the server stops."`
}

// Run serves until a signal or SHUTDOWN comes, or the disk fails.
func (s *serve) Run() error {
	options := rankd.Options{
		Bind:            s.Bind,
		Port:            s.Port,
		Dir:             s.Dir,
		SyncEverySecond: s.Appendfsync == "everysec",
		Logger:          slog.Default(),
		OwnsProcess:     true,
	}
	switch {
	case s.Ephemeral:
		options.Dir = ""
	case s.Dir == "":
		return errors.New("--dir is empty: name a folder, or use --ephemeral to keep no files")
	}
	server, err := rankd.Start(options)
	if _, isDamage := errors.AsType[*persist.DamageError](err); isDamage {
		return fmt.Errorf("%w\nNothing has been changed. \"rankd check %s\" tells what can be saved", err, s.Dir)
	} else if err != nil {
		return err
	}

	signalled, stopListening := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	slog.Info("ready", "addr", server.Addr())
	select {
	case <-signalled.Done():
	case <-server.Done():
	}
	stopListening() // a second signal kills
	if err := server.Close(); err != nil {
		return err
	}
	slog.Info("stopped")
	return nil
}
