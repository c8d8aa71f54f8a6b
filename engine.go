package rankd

import (
	"cmp"
	"net"
	"path/filepath"
	"strconv"

	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/engine"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/persist"
)

// startEngine loads the data, if there is a folder. addr is for CONFIG GET to report.
func startEngine(options Options, addr *net.TCPAddr) (*engine.Engine, error) {
	settings := map[string]string{
		"bind":             addr.IP.String(),
		"port":             strconv.Itoa(addr.Port),
		"databases":        strconv.Itoa(keyspace.Databases),
		"unixsocket":       options.UnixSocket,
		"timeout":          "0", // idle clients are never dropped
		"maxmemory-policy": "noeviction",
		"save":             "", // snapshots follow the log, not a schedule
		"appendonly":       "no",
	}
	if options.TLS != nil {
		settings["port"], settings["tls-port"] = "0", settings["port"]
	}
	engineOptions := engine.Options{Clock: options.Clock, Logger: options.Logger, LogLevel: options.LogLevel, Settings: settings}
	if options.OwnsProcess {
		engineOptions.WhileSaving = lendProcessors
	}
	if options.Dir == "" {
		return engine.New(engineOptions), nil
	}

	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, err
	}
	settings["appendonly"], settings["appendfsync"] = "yes", "always"
	settings["dir"], settings["dbfilename"] = dir, persist.SnapshotName
	if options.SyncEverySecond {
		settings["appendfsync"] = "everysec"
	}
	return engine.Open(engineOptions, engine.Folder{
		Dir: dir, Interpreter: command.Interpreter{}, LazySync: options.SyncEverySecond, FS: options.FS,
	})
}

// setLimits bounds memory and clients, leaving descriptors for so many HTTP clients.
func setLimits(e *engine.Engine, options Options, httpClients int64) {
	e.Tunables.MaxMemory.Store(options.MaxMemory)
	wanted := cmp.Or(int64(options.MaxClients), e.Tunables.MaxClients.Load())
	granted := min(wanted, max(engine.ClientCapacity()-httpClients, 1))
	e.Tunables.MaxClients.Store(granted)
	if granted < wanted {
		e.Logger().Warn("lowered maxclients for want of file descriptors; raise ulimit -n", "wanted", wanted, "maxclients", granted)
	}
}
