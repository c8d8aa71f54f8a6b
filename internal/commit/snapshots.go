package commit

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/state"
)

// Why a snapshot is not taken.
var (
	ErrSaving   = errors.New("a snapshot is already being written")
	errStopping = errors.New("the server is stopping")
)

const (
	// A snapshot is due once the log is as large as the last one, so that saving
	// costs a fixed share of writing, and at least minLogSize.
	minLogSize = 64 << 20
	// One is also due maxLogAge after the last, if anything has changed. A few
	// bytes of log can stand for data that has been deleted.
	maxLogAge = 10 * time.Minute
	// retryAfter spaces out the attempts on a full disk.
	retryAfter = 10 * time.Second
)

// Snapshots saves a state, so that the log before can go. It is safe for concurrent use.
type Snapshots struct {
	state  *state.State
	store  *persist.Store
	folder Folder

	writing    sync.Mutex // held for the length of a snapshot
	isStopping atomic.Bool

	mu        sync.Mutex
	status    Status
	position  int64 // of the latest snapshot
	attempted time.Time
}

// A Status describes a node's files.
type Status struct {
	LogSize      int64 // since the latest snapshot
	IsFull       bool  // whether the log has run out of disk
	SnapshotSize int64
	SavedAt      time.Time // or when the node started, if there is no snapshot
	Saves        int       // since the node started
	IsSaving     bool
	LastDuration time.Duration
	LastError    error
}

func newSnapshots(of *state.State, store *persist.Store, folder Folder) *Snapshots {
	s := &Snapshots{state: of, store: store, folder: folder, attempted: folder.Clock()}
	s.status.SavedAt = s.attempted
	if last := store.Recovered.Snapshot; last != nil {
		s.status.SavedAt, s.status.SnapshotSize, s.position = last.Time, last.Size, last.Position
	}
	return s
}

// Status reports on the files.
func (s *Snapshots) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := s.status
	status.LogSize, status.IsFull = s.store.Log.Position()-s.position, s.store.Log.IsFull()
	return status
}

// SaveIfDue starts a snapshot if the log has grown large or old.
func (s *Snapshots) SaveIfDue() {
	status := s.Status()
	s.mu.Lock()
	age := s.folder.Clock().Sub(s.attempted).Abs()
	s.mu.Unlock()
	isLarge := status.LogSize >= max(minLogSize, status.SnapshotSize)
	if age >= maxLogAge && s.state.HasUnsaved() || isLarge && (status.LastError == nil || age >= retryAfter) {
		_ = s.SaveInBackground() // one that is under way will do
	}
}

// Save writes a snapshot of the present state, after any that is under way. The
// caller must hold no lock.
func (s *Snapshots) Save() error {
	s.writing.Lock()
	s.begin()
	return s.save()
}

// SaveInBackground starts a snapshot. [Snapshots.Status] tells how it ends.
func (s *Snapshots) SaveInBackground() error {
	if s.isStopping.Load() {
		return errStopping
	}
	isFree := s.writing.TryLock()
	if !isFree {
		return ErrSaving
	}
	s.begin()
	go func() { _ = s.save() }() // which Stop waits for
	return nil
}

// Stop abandons a snapshot that is under way, and refuses any more.
func (s *Snapshots) Stop() {
	s.isStopping.Store(true)
	s.writing.Lock()
	defer s.writing.Unlock()
}

func (s *Snapshots) begin() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.IsSaving, s.attempted = true, s.folder.Clock()
}

// save is called with writing held, and lets go of it.
func (s *Snapshots) save() error {
	began := time.Now()
	summary, err := s.write()
	took := time.Since(began).Round(time.Millisecond)
	switch {
	case err == nil:
		s.folder.Logger.Info("saved a snapshot", "keys", summary.Items, "bytes", summary.Size, "took", took)
	case !errors.Is(err, errStopping):
		s.folder.Logger.Error("could not save a snapshot", "error", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.IsSaving, s.status.LastDuration, s.status.LastError = false, took, err
	if err == nil {
		s.status.SavedAt, s.status.SnapshotSize, s.position = summary.Time, summary.Size, summary.Position
		s.status.Saves++
	}
	s.writing.Unlock() // under mu, so that whoever sees this one ended can start the next
	return err
}

func (s *Snapshots) write() (summary persist.Summary, err error) {
	if s.isStopping.Load() {
		return summary, errStopping
	}
	if s.folder.WhileSaving != nil {
		defer s.folder.WhileSaving()()
	}
	checkpoint, err := s.state.Checkpoint(func() { summary.Position = s.store.Log.Cut() })
	if err != nil {
		return summary, err
	}
	summary.Time, summary.Items = s.folder.Clock(), int64(checkpoint.Len())
	summary.Size, err = s.store.WriteSnapshot(summary, func(w *persist.SnapshotWriter) error {
		return checkpoint.Encode(persist.ChunkSize, func(chunk []byte, more bool) error {
			if s.isStopping.Load() {
				return errStopping
			}
			return w.Write(chunk, more)
		})
	})
	checkpoint.Release(err == nil)
	return summary, err
}
