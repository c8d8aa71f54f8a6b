package commit

import (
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
	// Wrap, if set, wraps a state's loader so that it takes more, such as earlier formats.
	Wrap func(*state.State, persist.Loader) persist.Loader
	// WhileSaving, if set, is called as a snapshot starts, and its result as it ends.
	WhileSaving func() (done func())
}

// NewLoader returns what fills an empty state. endSnapshot is [state.Loader.EndSnapshot].
func (f Folder) NewLoader(s *state.State) (_ persist.Loader, endSnapshot func() int) {
	l := s.NewLoader()
	if f.Wrap == nil {
		return l, l.EndSnapshot
	}
	return f.Wrap(s, l), l.EndSnapshot
}

// LogLoaded logs what loading has found.
func (f Folder) LogLoaded(s *state.State, store *persist.Store, began time.Time) {
	f.Logger.Info("loaded", "dir", f.Dir, "keys", s.Census().Total(), "records", store.Recovered.Records, "took", time.Since(began).Round(time.Millisecond))
}

// Local is the [Log] of a single server.
type Local struct {
	*persist.Log
	state     *state.State
	store     *persist.Store
	snapshots *Snapshots
}

// OpenLocal loads a folder into an empty state.
func OpenLocal(s *state.State, folder Folder) (*Local, error) {
	began := time.Now()
	loader, endSnapshot := folder.NewLoader(s)
	store, err := persist.Open(folder.Dir, folder.Options, loader)
	if err != nil {
		return nil, err
	}
	endSnapshot()
	folder.LogLoaded(s, store, began)
	l := &Local{Log: store.Log, state: s, store: store}
	l.snapshots = NewSnapshots(s, store, folder, l.save)
	return l, nil
}

func (l *Local) save() error {
	var position int64
	checkpoint, err := l.state.Checkpoint(func() { position = l.Cut() })
	if err != nil {
		return err
	}
	err = l.snapshots.Write(position, checkpoint.Len(), func(write func([]byte, bool) error) error {
		return checkpoint.Encode(persist.ChunkSize, write)
	})
	checkpoint.Release(err == nil)
	return err
}

// Halt is as in [Log].
func (l *Local) Halt() { l.snapshots.Abort() }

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
