package server

import (
	"cmp"
	"strconv"
	"sync/atomic"

	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/server/process"
)

const defaultMaxClients = 10_000

// Tunables are settings that can change while the server runs.
type Tunables struct {
	MaxClients atomic.Int64
	MaxMemory  atomic.Int64 // in bytes; 0 is no limit
	// TrackedKeys is how many keys one connection may have tracked.
	TrackedKeys atomic.Int64
	// BusyAfter is how many milliseconds a script may run before others are told BUSY; 0 is for ever.
	BusyAfter atomic.Int64
}

// configure gives the settings their first values. It leaves descriptors for the HTTP clients.
func (s *Server) configure() {
	s.Tunables.MaxMemory.Store(s.options.MaxMemory)
	s.Tunables.TrackedKeys.Store(1_000_000)
	s.Tunables.BusyAfter.Store(5000)
	wanted := cmp.Or(int64(s.options.MaxClients), defaultMaxClients)
	granted := min(wanted, max(process.ClientCapacity()-s.ports.httpClients, 1))
	s.Tunables.MaxClients.Store(granted)
	if granted < wanted {
		s.Logger.Warn("lowered maxclients for want of file descriptors; raise ulimit -n", "wanted", wanted, "maxclients", granted)
	}
	s.settings = settingsOf(s)
}

// fixedSettings returns the rest of what CONFIG GET reports.
func (s *Server) fixedSettings() map[string]string {
	settings := map[string]string{
		"bind":             s.ports.addr.IP.String(),
		"port":             strconv.Itoa(s.ports.addr.Port),
		"databases":        strconv.Itoa(keyspace.Databases),
		"unixsocket":       s.ports.network.UnixSocket,
		"timeout":          "0", // idle clients are never dropped
		"maxmemory-policy": "noeviction",
		"save":             "", // snapshots follow the log, not a schedule
		"appendonly":       "no",
	}
	if s.Guard.TLS() != nil {
		settings["port"], settings["tls-port"] = "0", settings["port"]
	}
	if s.log != nil {
		settings["appendonly"], settings["appendfsync"] = "yes", "always"
		settings["dir"], settings["dbfilename"] = s.options.Dir, persist.SnapshotName
		if s.options.SyncEverySecond {
			settings["appendfsync"] = "everysec"
		}
	}
	return settings
}
