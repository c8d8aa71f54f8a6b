package web_test

import (
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/test/resptest"
)

// A crampedDisk opens no further file while it is full.
type crampedDisk struct {
	persist.OS
	isFull atomic.Bool
}

func (d *crampedDisk) OpenFile(path string) (persist.File, error) {
	if d.isFull.Load() {
		return nil, &fs.PathError{Op: "open", Path: path, Err: syscall.ENOSPC}
	}
	return d.OS.OpenFile(path)
}

func TestHealthFollowsTheDisk(t *testing.T) {
	var disk crampedDisk
	s := newSite(t, rankd.Options{Dir: t.TempDir(), FS: &disk}, "ZADD z 1 a")
	write := func() resptest.Reply { return s.Do("SET", "filler", strings.Repeat("x", 1<<20)) }
	s.fetch(http.StatusOK, "/healthz")

	disk.isFull.Store(true)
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

	disk.isFull.Store(false)
	if reply := write(); reply.Type == resptest.Error {
		t.Fatal(reply.Text)
	}
	s.fetch(http.StatusOK, "/healthz")
}
