package engine

import (
	"errors"
	"sync"
	"time"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/persist"
)

// Why a snapshot is not taken.
var (
	ErrEphemeral = errors.New("this server keeps no files")
	ErrSaving    = errors.New("a snapshot is already being written")
	errStopping  = errors.New("the server is stopping")
)

const (
	// A snapshot is due once the log is as large as the last one, so that saving
	// costs a fixed share of writing, and at least minLogSize.
	minLogSize = 64 << 20
	// One is also due maxLogAge after the last, if anything has changed. A few
	// bytes of log can stand for a long merge, or for data that has been deleted.
	maxLogAge = 10 * time.Minute
	// retryAfter spaces out the attempts on a full disk.
	retryAfter = 10 * time.Second
)

type snapshots struct {
	writing sync.Mutex // held for the length of a snapshot

	mu        sync.Mutex
	status    Persistence
	position  int64 // of the latest snapshot
	attempted time.Time
}

// Persistence is the state of an engine's files.
type Persistence struct {
	LogSize      int64 // since the latest snapshot
	IsFull       bool  // whether the log has run out of disk
	SnapshotSize int64
	SavedAt      time.Time // or when the engine started, if there is no snapshot
	Saves        int       // since the engine started
	IsSaving     bool
	LastDuration time.Duration
	LastError    error
}

func (s *snapshots) resume(found persist.Contents, now time.Time) {
	s.status.SavedAt, s.attempted = now, now
	if last := found.Snapshot; last != nil {
		s.status.SavedAt, s.status.SnapshotSize, s.position = last.Time, last.Size, last.Position
	}
}

// Persistence reports on the files, and whether there are any.
func (e *Engine) Persistence() (status Persistence, keepsFiles bool) {
	d := e.disk
	if d == nil {
		return Persistence{SavedAt: e.Started}, false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	status = d.status
	status.LogSize, status.IsFull = d.store.Log.Position()-d.position, d.store.Log.IsFull()
	return status, true
}

func (e *Engine) snapshotIfDue() {
	status, keepsFiles := e.Persistence()
	if !keepsFiles || status.LogSize == 0 {
		return
	}
	e.disk.mu.Lock()
	age := e.Now().Sub(e.disk.attempted).Abs()
	e.disk.mu.Unlock()
	large := status.LogSize >= max(minLogSize, status.SnapshotSize)
	if age >= maxLogAge || large && (status.LastError == nil || age >= retryAfter) {
		_ = e.SaveInBackground() // one that is under way will do
	}
}

// Save writes a snapshot of the present state, after any that is under way. The
// caller must hold no lock.
func (e *Engine) Save() error {
	if e.disk == nil {
		return ErrEphemeral
	}
	e.disk.writing.Lock()
	e.disk.begin(e.Now())
	return e.save()
}

// SaveInBackground starts a snapshot. [Engine.Persistence] tells how it ends.
func (e *Engine) SaveInBackground() error {
	switch {
	case e.disk == nil:
		return ErrEphemeral
	case e.closing():
		return errStopping
	case !e.disk.writing.TryLock():
		return ErrSaving
	}
	e.disk.begin(e.Now())
	e.background.Go(func() { _ = e.save() })
	return nil
}

func (s *snapshots) begin(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.IsSaving, s.attempted = true, now
}

// save is called with writing held, and lets go of it.
func (e *Engine) save() error {
	d, start := e.disk, time.Now()
	if e.whileSaving != nil {
		defer e.whileSaving()()
	}

	// The barrier. With every key locked, each change is either in both the cut
	// and the log so far, or in neither.
	tx := e.NewTx()
	tx.LockAll()
	cut := tx.Cut()
	summary := persist.Summary{Position: d.store.Log.Cut(), Time: e.Now(), Items: int64(cut.Len())}
	tx.Unlock()

	size, err := d.store.WriteSnapshot(summary, func(w *persist.SnapshotWriter) error { return e.writeCut(cut, w) })
	cut.Release()

	took := time.Since(start).Round(time.Millisecond)
	switch {
	case err == nil:
		e.logger.Info("saved a snapshot", "keys", summary.Items, "bytes", size, "took", took)
	case !errors.Is(err, errStopping):
		e.logger.Error("could not save a snapshot", "error", err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.status.IsSaving, d.status.LastDuration, d.status.LastError = false, took, err
	if err == nil {
		d.status.SavedAt, d.status.SnapshotSize, d.position = summary.Time, size, summary.Position
		d.status.Saves++
	}
	d.writing.Unlock() // under mu, so that whoever sees this one ended can start the next
	return err
}

// writeCut packs small keys many to a section, and ends a section after a key
// that has outgrown its chunk. Large keys thus load side by side, and a lost chunk
// never hides where the next key begins.
func (e *Engine) writeCut(cut *keyspace.Cut, w *persist.SnapshotWriter) error {
	spilt := false
	encoder := &codec.Encoder{Limit: persist.ChunkSize}
	write := func(more bool) error {
		if spilt = more; e.closing() {
			return errStopping
		}
		return w.Write(encoder.Buffer, more)
	}
	encoder.Spill = func([]byte) error { return write(true) }
	err := cut.Encode(encoder, func() {
		if encoder.Err == nil && (spilt || len(encoder.Buffer) >= encoder.Limit/2) {
			encoder.Err, encoder.Buffer = write(false), encoder.Buffer[:0]
		}
	})
	if err != nil || len(encoder.Buffer) == 0 {
		return err
	}
	return write(false)
}
