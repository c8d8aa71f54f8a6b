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
	take   func() error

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

// NewSnapshots is given what takes a checkpoint, and passes it to [Snapshots.Write].
func NewSnapshots(of *state.State, store *persist.Store, folder Folder, take func() error) *Snapshots {
	s := &Snapshots{state: of, store: store, folder: folder, take: take, attempted: folder.Clock()}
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

// Abort has a snapshot that is under way fail soon, and refuses any more.
func (s *Snapshots) Abort() { s.isStopping.Store(true) }

// Stop is Abort, and waits for that.
func (s *Snapshots) Stop() {
	s.Abort()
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
	began, err := time.Now(), errStopping
	if !s.isStopping.Load() {
		err = s.take()
	}
	if err != nil && !s.isStopping.Load() {
		s.folder.Logger.Error("could not save a snapshot", "error", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.IsSaving, s.status.LastDuration, s.status.LastError = false, time.Since(began).Round(time.Millisecond), err
	s.writing.Unlock() // under mu, so that whoever sees this one ended can start the next
	return err
}

// Write stores the chunks that fill writes as the snapshot at a position of the log. Only one
// call may run at a time.
func (s *Snapshots) Write(position int64, keys int, fill func(write func(chunk []byte, more bool) error) error) error {
	if s.folder.WhileSaving != nil {
		defer s.folder.WhileSaving()()
	}
	began, summary := time.Now(), persist.Summary{Position: position, Time: s.folder.Clock(), Items: int64(keys)}
	size, err := s.store.WriteSnapshot(summary, func(w *persist.SnapshotWriter) error {
		return fill(func(chunk []byte, more bool) error {
			if s.isStopping.Load() {
				return errStopping
			}
			return w.Write(chunk, more)
		})
	})
	if err != nil {
		return err
	}
	s.folder.Logger.Info("saved a snapshot", "keys", keys, "bytes", size, "took", time.Since(began).Round(time.Millisecond))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.SavedAt, s.status.SnapshotSize, s.position = summary.Time, size, position
	s.status.Saves++
	return nil
}
