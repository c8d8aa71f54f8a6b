package commit

import (
	"log/slog"
	"time"

	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/state"
)

// A Folder says where and how a node keeps its files.
type Folder struct {
	Dir string
	persist.Options
	// Clock dates the snapshots, and says when one is due.
	Clock func() time.Time
	// Upgrade, if set, wraps the loader so that it takes earlier formats too.
	Upgrade func(*state.State, *state.Loader) persist.Loader
	// WhileSaving, if set, is called as a snapshot starts, and its result as it ends.
	WhileSaving func() (done func())
}

func (f *Folder) newLoader(s *state.State) (_ persist.Loader, endSnapshot func() int) {
	l := s.NewLoader()
	if f.Upgrade == nil {
		return l, l.EndSnapshot
	}
	return f.Upgrade(s, l), l.EndSnapshot
}

// Local is the [Log] of a single server.
type Local struct {
	*persist.Log
	store     *persist.Store
	snapshots *Snapshots
}

// OpenLocal loads a folder into an empty state. A folder of an earlier format is rewritten.
func OpenLocal(s *state.State, folder Folder) (*Local, error) {
	began := time.Now()
	loader, endSnapshot := folder.newLoader(s)
	store, err := persist.Open(folder.Dir, folder.Options, loader)
	if err != nil {
		return nil, err
	}
	endSnapshot()
	folder.Logger.Info("loaded", slog.String("dir", folder.Dir), slog.Int("keys", s.Census().Total()),
		slog.Int64("records", store.Recovered.Records), slog.Duration("took", time.Since(began).Round(time.Millisecond)))
	return &Local{store.Log, store, newSnapshots(s, store, folder)}, nil
}

// Lost is closed when the disk fails.
func (l *Local) Lost() <-chan struct{} { return l.store.Failed() }

// Snapshots is as in [Log].
func (l *Local) Snapshots() *Snapshots { return l.snapshots }

// Maintain is as in [Log].
func (l *Local) Maintain() { l.store.Maintain() }

// Close is as in [Log].
func (l *Local) Close() error {
	l.snapshots.Stop()
	return l.store.Close()
}
