package web

import (
	"cmp"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/rankd/rankd/internal/server"
	"github.com/rankd/rankd/internal/server/process"
)

type serverDescription struct {
	Now           int64       `json:"now"`
	Version       string      `json:"version"`
	Port          int         `json:"port"`
	TLS           bool        `json:"tls"`
	Password      bool        `json:"password"`
	UptimeSeconds int64       `json:"uptimeSeconds"`
	Commands      int64       `json:"commands"`
	MaxClients    int64       `json:"maxClients"`
	MaxMemory     int64       `json:"maxMemory"`
	OutOfMemory   bool        `json:"outOfMemory"`
	Persistence   persistence `json:"persistence"`
	ReplicaSet    *replicaSet `json:"replicaSet"`
	Samples       []sample    `json:"samples"`
}

type persistence struct {
	Enabled      bool    `json:"enabled"`
	Fsync        *string `json:"fsync"`
	Saving       bool    `json:"saving"`
	Snapshots    int     `json:"snapshots"`
	LastSnapshot *int64  `json:"lastSnapshot"`
	Trouble      *string `json:"trouble"`
}

func (s *Server) describeServer(c *call) (any, error) {
	text := cmp.Or(c.query.Get("since"), "0")
	since, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return nil, failf(http.StatusBadRequest, "since must be a time in Unix milliseconds, not %.64q", text)
	}
	rankd := s.rankd
	port, _ := strconv.Atoi(cmp.Or(rankd.Setting("tls-port"), rankd.Setting("port")))
	return serverDescription{
		Now:           c.now,
		Version:       process.Version(),
		Port:          port,
		TLS:           s.rankd.Guard.TLS() != nil,
		Password:      s.rankd.Guard.HasPassword(),
		UptimeSeconds: int64(time.Since(rankd.Started).Seconds()),
		Commands:      rankd.Stats.Commands.Load(),
		MaxClients:    rankd.Tunables.MaxClients.Load(),
		MaxMemory:     rankd.Tunables.MaxMemory.Load(),
		OutOfMemory:   s.memory.isOver(rankd),
		Persistence:   describePersistence(rankd),
		ReplicaSet:    describeReplicaSet(rankd),
		Samples:       s.history.since(since),
	}, nil
}

func describePersistence(rankd *server.Server) persistence {
	status, keepsFiles := rankd.Persistence()
	p := persistence{Enabled: keepsFiles, Saving: status.IsSaving, Snapshots: status.Saves}
	if keepsFiles {
		p.Fsync = new(rankd.Setting("appendfsync"))
	}
	if status.SnapshotSize > 0 {
		p.LastSnapshot = new(status.SavedAt.UnixMilli())
	}
	switch {
	case status.IsFull:
		p.Trouble = new("the disk is full, so writes are refused")
	case status.LastError != nil:
		p.Trouble = new("the latest snapshot failed: " + status.LastError.Error())
	}
	return p
}

// A memoryCheck shares one answer among all callers, as each may take a garbage collection.
type memoryCheck struct {
	mu      sync.Mutex
	limit   int64
	at      time.Time
	wasOver bool
}

const memoryCheckInterval = 3 * time.Second

func (m *memoryCheck) isOver(rankd *server.Server) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if limit := rankd.Tunables.MaxMemory.Load(); limit != m.limit || time.Since(m.at) >= memoryCheckInterval {
		m.wasOver = rankd.IsOverMaxMemory()
		m.limit, m.at = limit, time.Now()
	}
	return m.wasOver
}
