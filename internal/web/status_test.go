package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/disktest"
	"github.com/rankd/rankd/internal/test/failover"
	"github.com/rankd/rankd/internal/test/resptest"
)

func TestHealthFollowsTheDisk(t *testing.T) {
	var disk disktest.Disk
	s := newSite(t, rankd.Options{Dir: t.TempDir(), FS: &disk}, "ZADD z 1 a")
	write := func() resptest.Reply { return s.Do("SET", "filler", strings.Repeat("x", 1<<20)) }
	s.fetch(http.StatusOK, "/healthz")

	disk.IsFull.Store(true)
	for isRefused := false; !isRefused; { // the log has set some room aside
		isRefused = write().Type == resptest.Error
	}
	if got := s.fetch(http.StatusServiceUnavailable, "/healthz"); got != "unhealthy\n" {
		t.Errorf("/healthz says %q", got)
	}
	s.expect("/api/server", `{"persistence": {"trouble": "the disk is full, so writes are refused"}}`)
	s.expect("/api/ranking?key=z", `{"total": 1}`)
	if !strings.Contains(s.fetch(http.StatusOK, "/metrics"), "\nrankd_log_full 1\n") {
		t.Error("the metrics do not say that the log is full")
	}

	disk.IsFull.Store(false)
	if reply := write(); reply.Type == resptest.Error {
		t.Fatal(reply.Text)
	}
	s.fetch(http.StatusOK, "/healthz")
}

func TestServerTellsOfMaxMemory(t *testing.T) {
	s := newSite(t, rankd.Options{})
	s.expect("/api/server", `{"outOfMemory": false, "replicaSet": null}`)
	s.Prepare("CONFIG SET maxmemory 1")
	s.expect("/api/server", `{"outOfMemory": true}`)
	s.Prepare("CONFIG SET maxmemory 100gb")
	s.expect("/api/server", `{"outOfMemory": false}`)
}

func TestANodeInNoSetSaysSo(t *testing.T) {
	addr := failover.FreeAddr(t)
	s := newSite(t, rankd.Options{Dir: t.TempDir(), Peers: []string{addr}, Advertise: addr})
	s.expect("/api/server", `{"replicaSet": {"addr": "`+addr+`", "isLeader": false, "leader": null, "lastChange": null, "nodes": []}}`)
	s.expectError(http.StatusServiceUnavailable, "/api/search", "no replica set yet")
}
