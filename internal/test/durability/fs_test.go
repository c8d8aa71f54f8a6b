package durability

import (
	"math"

	"github.com/rankd/rankd/internal/base/persist"
)

// An operation is one call to the file system.
type operation struct {
	verb      verb
	path      string
	to        string // of a rename
	end, size int64  // of a write
}

type verb string

const (
	opening    verb = "open"
	writing    verb = "write"
	syncing    verb = "sync"
	renaming   verb = "rename"
	removing   verb = "remove"
	syncingDir verb = "sync directory"
)

// A hookedFS is a file system that passes each operation to a function, along with
// the means to carry it out on the real one. Syncs never reach the real disk.
type hookedFS func(op operation, do func() error) error

func justDo(_ operation, do func() error) error { return do() }
func nothing() error                            { return nil }

func (fs hookedFS) OpenFile(path string) (persist.File, error) {
	f := &hookedFile{fs: fs, path: path}
	return f, fs(operation{verb: opening, path: path}, func() (err error) {
		f.File, err = persist.OS{}.OpenFile(path)
		return err
	})
}

func (fs hookedFS) Rename(from, to string) error {
	return fs(operation{verb: renaming, path: from, to: to}, func() error { return persist.OS{}.Rename(from, to) })
}

func (fs hookedFS) Remove(path string) error {
	return fs(operation{verb: removing, path: path}, func() error { return persist.OS{}.Remove(path) })
}

func (fs hookedFS) SyncDir(dir string) error {
	return fs(operation{verb: syncingDir, path: dir}, nothing)
}

func (hookedFS) Free(string) (uint64, error) { return math.MaxUint64, nil }

type hookedFile struct {
	persist.File
	fs   hookedFS
	path string
}

func (f *hookedFile) WriteAt(data []byte, offset int64) (n int, err error) {
	err = f.fs(operation{verb: writing, path: f.path, end: offset + int64(len(data)), size: int64(len(data))}, func() (err error) {
		n, err = f.File.WriteAt(data, offset)
		return err
	})
	return n, err
}

func (f *hookedFile) Sync() error { return f.fs(operation{verb: syncing, path: f.path}, nothing) }
