// Package persist keeps a program's data in a folder: a snapshot, and a log of the
// writes since. It knows nothing of what they contain. docs/file-formats.md describes
// the files.
//
// A record is bytes that are stored whole or not at all, and a position is an offset in
// the log. A snapshot is all state at one position, in checksummed chunks. Those are
// grouped in sections that can be loaded independently.
//
// A full disk shows before a write is accepted. Damage is reported, and never taken for
// the trace of a crash. After a failed sync the log accepts nothing.
package persist

import "github.com/rankd/rankd/internal/base/persist"

// Options configure a folder. The zero value is the safest. The fields are:
//
//	LazySync bool       // Log.Wait does not sync, so a power failure may lose the latest records
//	Logger *slog.Logger // is told of long recoveries and of trouble; the default is silent
//	FS FS               // replaces the real file system
type Options = persist.Options

// A Loader takes what a folder holds. The bytes that it is given are valid only during
// the call.
type Loader interface {
	// LoadSection takes the chunks of one section of the snapshot. It is called from as
	// many goroutines as there are cores. It may call progress as it starts on each
	// chunk, so that a long load can be logged.
	LoadSection(chunks [][]byte, progress func()) error

	// Replay takes one record. It is called after the sections, in order.
	Replay(record []byte) error
}

// A DamageError says that the file at its Path is not as it was written, and its
// Problem says how.
type DamageError = persist.DamageError

// A Summary describes a snapshot. Its Position must come from [Log.Cut]. Its Time and
// its number of Items are the writer's to give, and its Size is set by this package.
type Summary = persist.Summary

// A SnapshotWriter takes the chunks of a snapshot. Its Write(data []byte, more bool) error
// adds a copy of data as a chunk. If more is set, the next chunk continues the same section.
type SnapshotWriter = persist.SnapshotWriter

// ChunkSize is about how large a chunk should be. Much smaller ones are slow to write.
const ChunkSize = persist.ChunkSize

// A Store is an open folder.
type Store struct {
	Log *Log

	inner *persist.Store
}

// Open locks a folder, creating it if need be, and passes all that it holds to loader.
// Damage gives a [*DamageError] and changes no file; whatever loader has taken by then
// must be thrown away.
func Open(dir string, options Options, loader Loader) (*Store, error) {
	inner, err := persist.Open(dir, options, loader)
	if err != nil {
		return nil, err
	}
	return &Store{Log: (*Log)(inner.Log), inner: inner}, nil
}

// WriteSnapshot replaces the snapshot with the chunks that fill writes, which must be the
// state at summary.Position, and then erases the log before it. It returns the size of
// the file. Only one call may run at a time.
func (s *Store) WriteSnapshot(summary Summary, fill func(*SnapshotWriter) error) (size int64, err error) {
	return s.inner.WriteSnapshot(summary, fill)
}

// Maintain syncs the log, records how far it has come, and looks at the disk's free space.
// Call it about once a second, from one goroutine. A failure shows in [Store.Failed].
func (s *Store) Maintain() { s.inner.Maintain() }

// Failed is closed once a write or sync has failed for good. [Store.Close] gives the cause.
func (s *Store) Failed() <-chan struct{} { return s.inner.Failed() }

// Close syncs the log and unlocks the folder. It returns the failure, if there has been
// one. Nothing may use the store any more.
func (s *Store) Close() error { return s.inner.Close() }
