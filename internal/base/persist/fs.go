package persist

import (
	"errors"
	"io"
	"math"
	"os"
	"runtime"

	"github.com/shirou/gopsutil/v4/disk"
)

// An FS carries out everything that decides what survives a power failure, so
// that a test can stand in for the disk. Reads go straight to the system.
type FS interface {
	// OpenFile opens a file for writing, creating it if need be.
	OpenFile(path string) (File, error)
	Rename(from, to string) error
	Remove(path string) error
	// SyncDir makes the creations, renames and removals in a directory durable.
	SyncDir(dir string) error
	// Free returns the bytes that files in a directory may still take.
	Free(dir string) (uint64, error)
}

// A File is open for writing.
type File interface {
	io.WriterAt
	io.Closer
	// Sync makes the file's contents and size durable, whoever wrote them.
	Sync() error
}

// Data is private to its owner.
const (
	fileMode = 0o600
	dirMode  = 0o700
)

// OS is the real file system.
type OS struct{}

// OpenFile implements [FS].
func (OS) OpenFile(path string) (File, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, fileMode)
	if err != nil {
		return nil, err
	}
	return osFile{f}, nil
}

type osFile struct{ *os.File }

// Rename implements [FS].
func (OS) Rename(from, to string) error { return os.Rename(from, to) }

// Remove implements [FS].
func (OS) Remove(path string) error { return os.Remove(path) }

// SyncDir implements [FS].
func (OS) SyncDir(dir string) error {
	if runtime.GOOS == "windows" { // which has no such call, and journals its directories
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Free implements [FS].
func (OS) Free(dir string) (uint64, error) {
	usage, err := disk.Usage(dir)
	if err != nil {
		return 0, err
	}
	if usage.Total == 0 { // a file system with no set size, such as ramfs
		return math.MaxUint64, nil
	}
	return usage.Free, nil
}
