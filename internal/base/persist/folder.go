package persist

import (
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/gofrs/flock"
)

// The names of a folder's files, besides the log's segments.
const (
	SnapshotName = "snapshot.db"
	manifestName = "manifest"
	lockName     = "lock"
	// A file has this suffix until it is complete.
	draftSuffix = ".tmp"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

// A DamageError says that a file is not as it was written.
type DamageError struct {
	Path    string
	Problem string
}

func (e *DamageError) Error() string { return e.Path + ": " + e.Problem }

func damaged(path, format string, args ...any) *DamageError {
	return &DamageError{path, fmt.Sprintf(format, args...)}
}

func checkVersion(path string, version uint32) error {
	if version > Version {
		return fmt.Errorf("%s has format version %d, but this rankd reads only up to %d: use a newer rankd", path, version, Version)
	}
	return nil
}

// A folder is a locked directory.
type folder struct {
	dir    string
	fs     FS
	logger *slog.Logger
	lock   *flock.Flock
	owner  *owner // nil unless root is working in another user's folder

	failOnce sync.Once
	failed   chan struct{}
	failure  error // set before failed is closed
}

func lockFolder(dir string, options Options) (*folder, error) {
	f := &folder{dir: dir, fs: options.FS, logger: options.Logger, failed: make(chan struct{})}
	if f.fs == nil {
		f.fs = OS{}
	}
	if f.logger == nil {
		f.logger = slog.New(slog.DiscardHandler)
	}
	f.lock = flock.New(f.path(lockName), flock.SetPermissions(fileMode))
	switch locked, err := f.lock.TryLock(); {
	case err != nil:
		return nil, err
	case !locked:
		return nil, fmt.Errorf("%s is in use by another rankd", dir)
	}
	f.owner = f.otherOwner()
	f.keepOwner(f.path(lockName))
	return f, nil
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, name) }

// fail stops the folder from taking any more writes, and returns why.
func (f *folder) fail(err error) error {
	f.failOnce.Do(func() {
		f.failure = fmt.Errorf("the disk has failed: %w", err)
		close(f.failed)
	})
	return f.failure
}

func (f *folder) err() error {
	select {
	case <-f.failed:
		return f.failure
	default:
		return nil
	}
}

// margin is the disk space that is left free. A copy-on-write file system needs new
// blocks to overwrite a segment's zeros, and a write to the log must not fail. It
// covers the segment and a half that the log keeps ahead of itself.
const margin = 2 * maxSegment

var errLowOnSpace = fmt.Errorf("%w (rankd leaves %d MiB free)", syscall.ENOSPC, margin>>20)

// afford returns an error unless the disk has size bytes beyond the margin.
func (f *folder) afford(size int64) error {
	free, err := f.fs.Free(f.dir)
	if err == nil && free < uint64(size+margin) {
		return errLowOnSpace
	}
	return err
}

// syncNew syncs a file that nothing depends on yet. A full disk is then no
// failure, provided that the caller discards the file.
func (f *folder) syncNew(file File) error {
	err := file.Sync()
	if err == nil || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return err
	}
	return f.fail(err)
}

func (f *folder) syncDir() error {
	if err := f.err(); err != nil {
		return err
	}
	if err := f.fs.SyncDir(f.dir); err != nil {
		return f.fail(err)
	}
	return nil
}

// open opens a file for writing, creating it if need be.
func (f *folder) open(name string) (File, error) {
	file, err := f.fs.OpenFile(f.path(name))
	if err == nil {
		f.keepOwner(f.path(name))
	}
	return file, err
}

// create makes a file, lets write fill it, and syncs it. On an error it is gone.
func (f *folder) create(name string, write func(File) error) (File, error) {
	if err := f.err(); err != nil {
		return nil, err
	}
	if err := f.remove(name); err != nil {
		return nil, err
	}
	file, err := f.open(name)
	if err != nil {
		return nil, err
	}
	if err = write(file); err == nil {
		err = f.syncNew(file)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close(), f.remove(name))
	}
	return file, nil
}

// replace puts a new file in the place of name, atomically and durably. It does
// so only if verify, which may be nil, accepts the complete draft.
func (f *folder) replace(name string, write func(File) error, verify func(path string) error) error {
	draft := name + draftSuffix
	file, err := f.create(draft, write)
	if err != nil {
		return err
	}
	if err = file.Close(); err == nil && verify != nil {
		err = verify(f.path(draft))
	}
	if err == nil {
		err = f.fs.Rename(f.path(draft), f.path(name))
	}
	if err != nil {
		return errors.Join(err, f.remove(draft))
	}
	return f.syncDir()
}

// remove removes a file, if it is there.
func (f *folder) remove(name string) error {
	if _, err := os.Lstat(f.path(name)); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return f.fs.Remove(f.path(name))
}
