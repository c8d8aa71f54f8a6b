package persist

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
)

// Options configure a folder. The zero value is the safest.
type Options struct {
	// LazySync lets [Log.Wait] return once records have been handed to the system.
	// They then survive the process, but a power failure only after [Log.Sync].
	LazySync bool
	// Logger is told of long recoveries and of trouble. The default is silent.
	Logger *slog.Logger
	// FS replaces the real file system.
	FS FS
}

// A Store is an open folder.
type Store struct {
	Log *Log
	// Recovered is what the folder held when it was opened.
	Recovered Contents

	folder    *folder
	watermark int64 // as last written
}

// Open locks a folder, creating it if need be, and passes all that it holds to
// loader. Damage gives a [*DamageError], and changes no file; whatever loader has
// taken by then must be thrown away.
func Open(dir string, options Options, loader Loader) (*Store, error) {
	if err := makeDir(dir); err != nil {
		return nil, err
	}
	f, err := lockFolder(dir, options)
	if err != nil {
		return nil, err
	}
	r := &recovery{folder: f, loader: loader}
	var log *Log
	if err = r.run(); err == nil {
		log, err = r.resume(options.LazySync)
	}
	if err != nil {
		return nil, errors.Join(err, f.lock.Close())
	}
	return &Store{Log: log, Recovered: r.Contents, folder: f, watermark: r.watermark}, nil
}

// makeDir is os.MkdirAll, with each new directory synced into its parent.
func makeDir(dir string) error {
	parent := filepath.Dir(filepath.Clean(dir))
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) || parent == dir {
		return err
	}
	if err := makeDir(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, dirMode); err != nil {
		return err
	}
	return OS{}.SyncDir(parent)
}

// resume clears away the traces of a crash, and opens the log for writing.
func (r *recovery) resume(lazy bool) (*Log, error) {
	// The last process may have died between a rename and its sync.
	err := errors.Join(r.syncDir(), r.remove(SnapshotName+draftSuffix))
	// An earlier rankd must learn of the new format before the log holds any of it.
	if replaced := r.log.segmentAt(r.end - r.LogSize); replaced > 0 || !r.hasManifest || r.log.outdated {
		r.strays, r.log.bounds = append(r.strays, r.log.bounds[:replaced]...), r.log.bounds[replaced:]
		err = errors.Join(err, r.writeManifest(r.log))
	}
	for i := 0; i < len(r.strays) && err == nil; i++ {
		err = r.remove(segmentName(r.strays[i]))
	}
	if err != nil {
		return nil, err
	}
	s, err := openSegments(r.folder, r.log)
	if err != nil {
		return nil, err
	}
	if err := r.rewriteTail(s); err != nil {
		return nil, errors.Join(err, s.close())
	}

	l := &Log{segments: s, history: r.log.history, lazy: lazy, open: -1, tail: r.end}
	l.flushed.L, l.openedAt = &l.mu, r.end
	l.written.Store(r.end)
	l.synced.Store(r.end)
	l.room.Store(s.end() - r.end - slack)
	l.growAhead(r.end)
	return l, nil
}

// rewriteTail makes sure that the disk has the frames not known to be synced,
// which may be only in the system's cache, and zeros in place of a torn one.
func (r *recovery) rewriteTail(s *segments) error {
	tail, err := r.readStream(r.synced, r.end)
	if err != nil {
		return err
	}
	if r.Torn > 0 {
		r.logger.Info("dropping a write that a crash left unfinished", "bytes", r.Torn)
	}
	if err := s.write(append(tail, make([]byte, r.Torn)...), r.synced); err != nil {
		return err
	}
	return s.sync(r.synced, r.end+r.Torn)
}

// WriteSnapshot replaces the snapshot with the chunks that fill writes, which must
// be the state at summary.Position, and then erases the log before it. It returns
// the size of the file. Only one call may run at a time.
func (s *Store) WriteSnapshot(summary Summary, fill func(*SnapshotWriter) error) (size int64, err error) {
	// The log must reach the position before a snapshot may point to it.
	if size, err = s.folder.writeSnapshot(s.Log.history, summary, fill, s.Log.Sync); err != nil {
		return 0, err
	}
	return size, s.Log.discardBefore(summary.Position)
}

// Maintain syncs the log, records how far it has come, and looks at the disk's free space.
// Call it about once a second, from one goroutine. A failure shows in [Store.Failed].
func (s *Store) Maintain() {
	_ = s.Log.Sync()
	s.raiseWatermark(false)
	_ = s.Log.checkMargin() // whoever writes next will meet the error
}

// Failed is closed once a write or sync has failed for good; see [Store.Close].
func (s *Store) Failed() <-chan struct{} { return s.folder.failed }

// Close syncs the log and unlocks the folder. It returns the failure, if there has
// been one. Nothing may use the store any more.
func (s *Store) Close() error {
	err := s.Log.close()
	s.raiseWatermark(true)
	return errors.Join(s.folder.err(), err, s.folder.lock.Close())
}
