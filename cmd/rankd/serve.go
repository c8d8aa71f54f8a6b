package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/server/process"
)

type serve struct {
	Port       int    `group:"Network" env:"RANKD_PORT" default:"6379" help:"TCP port to listen on; 0 is any free one."`
	HTTPPort   *int   `group:"Network" name:"http-port" env:"RANKD_HTTP_PORT" placeholder:"PORT" help:"Port for the dashboard, its API and metrics; 0 is any free one. By default there is none."`
	Bind       string `group:"Network" env:"RANKD_BIND" default:"127.0.0.1" help:"Address to listen on. Any but loopback needs a password."`
	Unixsocket string `group:"Network" env:"RANKD_UNIXSOCKET" placeholder:"PATH" help:"Unix socket to listen on as well, for this user alone."`

	Dir         string `group:"Data" env:"RANKD_DIR" default:"./rankd-data" help:"Folder to keep the data in."`
	Appendfsync string `group:"Data" env:"RANKD_APPENDFSYNC" default:"always" enum:"always,everysec" help:"When writes reach the disk: always, before they are acknowledged; or everysec, so that a power failure can lose a second of them."`
	Ephemeral   bool   `group:"Data" env:"RANKD_EPHEMERAL" help:"Keep no files: the data goes when the server stops."`

	Peers     []string `group:"Replica set" env:"RANKD_PEERS" placeholder:"HOST:PORT" help:"The nodes of a replica set, with commas between them. By default the server stands alone."`
	Advertise string   `group:"Replica set" env:"RANKD_ADVERTISE" placeholder:"HOST:PORT" help:"The address at which other nodes and clients reach this one."`

	Security securityFlags `group:"Security" embed:""`

	Maxclients int   `group:"Limits" env:"RANKD_MAXCLIENTS" default:"10000" help:"Most clients that may be connected at once."`
	Maxmemory  *size `group:"Limits" env:"RANKD_MAXMEMORY" placeholder:"SIZE" help:"Memory above which writes that need more are refused, such as 100mb or 4gb; 0 is no limit. Nothing is evicted. The default is two thirds of the container's limit, if it has one."`

	Log logFlags `group:"Logging" embed:""`
}

// Run serves until a signal or SHUTDOWN comes, or the disk fails.
func (s *serve) Run() error {
	options, err := s.options()
	if err != nil {
		return err
	}
	log := options.Logger
	log.Info("starting", "version", process.Version(), "pid", os.Getpid())
	options.MaxMemory = limitMemory(s.Maxmemory, memlimit.FromCgroup, log)
	hangups := catchHangups() // before the data loads, which may take minutes
	server, err := rankd.Start(options)
	if _, isDamage := errors.AsType[*persist.DamageError](err); isDamage {
		return fmt.Errorf("%w\nNothing has been changed. \"rankd check %s\" tells what can be saved", err, s.Dir)
	} else if err != nil {
		return err
	}

	go reloadOn(hangups, server)
	signalled, stop := untilSignal()
	defer stop()
	if addr := server.HTTPAddr(); addr != "" {
		log.Info("serving the dashboard", "http", addr)
	}
	log.Info("ready", "addr", server.Addr())
	select {
	case <-signalled.Done():
	case <-server.Done():
	}
	if err := server.Close(); err != nil {
		return err
	}
	log.Info("stopped")
	return nil
}

func (s *serve) options() (o rankd.Options, err error) {
	o = rankd.Options{
		Bind:            s.Bind,
		Port:            s.Port,
		UnixSocket:      s.Unixsocket,
		MaxClients:      s.Maxclients,
		Dir:             s.Dir,
		SyncEverySecond: s.Appendfsync == "everysec",
		Peers:           s.Peers,
		Advertise:       s.Advertise,
		OwnsProcess:     true,
	}
	switch {
	case s.Maxclients < 1:
		return o, errors.New("--maxclients must be at least 1")
	case s.Ephemeral:
		o.Dir = ""
	case s.Dir == "":
		return o, errors.New("--dir is empty: name a folder, or use --ephemeral to keep no files")
	}
	if s.HTTPPort != nil {
		o.HTTP, o.HTTPPort = true, *s.HTTPPort
	}
	o.Logger, o.LogLevel = s.Log.logger()
	err = s.Security.apply(&o)
	return o, err
}
