package server

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/rankd/rankd/internal/base/memory"
	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/commit"
	"github.com/rankd/rankd/internal/commit/replica"
	"github.com/rankd/rankd/internal/server/process"
	"github.com/rankd/rankd/internal/server/upgrade"
	"github.com/rankd/rankd/internal/state"
)

// load fills the state from the folder, if there is one.
func (s *Server) load() error {
	if s.options.Dir == "" {
		s.keepTime()
		return nil
	}
	dir, err := filepath.Abs(s.options.Dir)
	if err != nil {
		return err
	}
	s.options.Dir = dir
	folder := commit.Folder{Dir: dir, LazySync: s.options.SyncEverySecond, FS: s.options.FS, Logger: s.Logger, Clock: s.Now, Wrap: withUpgrade}
	if s.options.OwnsProcess {
		folder.WhileSaving = process.LendProcessors
		if info, err := os.Stat(filepath.Join(dir, persist.SnapshotName)); err == nil {
			defer memory.PrepareToLoad(2 * info.Size())() // large sets take about that
		}
	}
	if len(s.options.Peers) > 0 {
		return s.openReplica(folder)
	}
	return s.openLocal(folder)
}

func withUpgrade(s *state.State, loader persist.Loader) persist.Loader {
	return upgrade.New(table()).Wrap(s, loader)
}

func (s *Server) keepTime() {
	s.Timekeeper.Resume()
	s.Timekeeper.CatchUp()
}

func (s *Server) openLocal(folder commit.Folder) error {
	upgrader := upgrade.New(s.table)
	var found *replica.Loader
	folder.Wrap = func(s *state.State, loader persist.Loader) persist.Loader {
		found = replica.NewLoader(upgrader.Wrap(s, loader))
		return found
	}
	local, err := commit.OpenLocal(s.State, folder)
	if err != nil {
		return err
	}
	if found.IsMember() {
		return errors.Join(fmt.Errorf("%s is the folder of a replica set's member: start it with --peers, "+
			"or if a majority is gone for good, see rankd replicas recover", folder.Dir), local.Close())
	}
	s.log = local
	if s.options.WrapLog != nil {
		s.log = s.options.WrapLog(local)
	}
	s.State.StartLogging(s.log)
	s.keepTime()
	if upgrader.HasUpgraded() {
		s.Logger.Info("rewriting the folder in the present format", "format", persist.Version)
		_ = s.log.Snapshots().Save() // which logs its failure, and the next one will do as well
	}
	return nil
}

// Inspect is [commit.Inspect] for any folder. Of a set's member it loads what is known to be committed.
func Inspect(dir string, logger *slog.Logger) (_ *commit.Inspection, isMember bool, _ error) {
	var found *replica.Loader
	inspection, err := commit.Inspect(commit.Folder{Dir: dir, Logger: logger, Clock: time.Now, Wrap: func(s *state.State, loader persist.Loader) persist.Loader {
		found = replica.NewLoader(withUpgrade(s, loader))
		return found
	}})
	return inspection, found.IsMember(), err
}

// Recover is [replica.Recover].
func Recover(dir string, logger *slog.Logger) (*replica.Recovery, error) {
	return replica.Recover(commit.Folder{Dir: dir, Logger: logger, Clock: time.Now, Wrap: withUpgrade})
}
