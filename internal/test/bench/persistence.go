package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
)

// A persistence is what a server keeps on disk, as the flags that ask for it.
// Files go in the server's own temporary directory.
type persistence struct{ rankdFlags, peerFlags string }

var (
	noFiles = persistence{}

	// synced is rankd's default, and what the peers need for the same promise.
	synced = persistence{"--dir data", "--appendonly yes --appendfsync always"}

	// snapshotOnly spares the peers a log, which rankd cannot do without.
	snapshotOnly = persistence{rankdFlags: synced.rankdFlags}
)

// logged keeps a log with the given appendfsync, which the peers never rewrite.
func logged(policy string) persistence {
	return persistence{
		"--dir data --appendfsync " + policy,
		"--appendonly yes --auto-aof-rewrite-percentage 0 --appendfsync " + policy,
	}
}

// A saveStatus counts a peer's rewrites of its log among the snapshots.
type saveStatus struct {
	saves  int // since the server started
	saving bool
}

// saveStatus fails if the latest snapshot did.
func (s *server) saveStatus(ctx context.Context) (status saveStatus, err error) {
	sections, err := s.client.InfoMap(ctx, "persistence").Result()
	if err != nil {
		return saveStatus{}, err
	}
	info := sections["Persistence"]
	if outcome := info["rdb_last_bgsave_status"]; outcome != "ok" {
		return saveStatus{}, fmt.Errorf("rdb_last_bgsave_status is %q", outcome)
	}
	for _, field := range []string{"rdb_saves", "aof_rewrites"} {
		n, _ := strconv.Atoi(info[field]) // rankd has no rewrites to count
		status.saves += n
	}
	status.saving = info["rdb_bgsave_in_progress"] == "1" || info["aof_rewrite_in_progress"] == "1"
	return status, nil
}

// awaitSaves returns the number of saves so far, once none is under way.
func (s *server) awaitSaves(ctx context.Context) (int, error) {
	const pollInterval = 20 * time.Millisecond
	for {
		status, err := s.saveStatus(ctx)
		if err != nil || !status.saving {
			return status.saves, err
		}
		if err := peer.Pause(ctx, pollInterval); err != nil {
			return 0, err
		}
	}
}

// quiesce returns the number of saves so far, once no other is about to begin
// and the disk has nothing left to write.
func (s *server) quiesce(ctx context.Context) (int, error) {
	const noticeTime = 250 * time.Millisecond // for a server to see that a save is due
	for before := -1; ; {
		saves, err := s.awaitSaves(ctx)
		if err != nil || saves == before {
			return saves, err
		}
		before = saves
		flushDisks()
		if err := peer.Pause(ctx, noticeTime); err != nil {
			return 0, err
		}
	}
}

// save takes a snapshot, once any that loading has brought on has ended.
func (s *server) save(ctx context.Context) error {
	if _, err := s.quiesce(ctx); err != nil {
		return err
	}
	return s.client.Save(ctx).Err()
}

// fileBytes returns the size of rankd's snapshot and log together.
func (s *server) fileBytes(ctx context.Context) (int, error) {
	sections, err := s.client.InfoMap(ctx, "persistence").Result()
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(sections["Persistence"]["aof_current_size"])
}

// savesDuring counts the saves that begin while work runs on an idle server.
// It waits for the last to end, because a peer's forked child would outlive it
// and slow the next server down.
func (s *server) savesDuring(ctx context.Context, work func() error) (int, error) {
	before, err := s.quiesce(ctx)
	if err != nil {
		return 0, err
	}
	if err := work(); err != nil {
		return 0, err
	}
	after, err := s.awaitSaves(ctx)
	return after - before, err
}
