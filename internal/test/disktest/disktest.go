// Package disktest has a disk that a test can fill.
package disktest

import (
	"io/fs"
	"sync/atomic"
	"syscall"

	"github.com/rankd/rankd/internal/base/persist"
)

// A Disk is the real one, but opens no further file while it is full. A server notices that
// once its log has used the room that it had set aside.
type Disk struct {
	persist.OS
	IsFull atomic.Bool
}

// OpenFile is part of [persist.FS].
func (d *Disk) OpenFile(path string) (persist.File, error) {
	if d.IsFull.Load() {
		return nil, &fs.PathError{Op: "open", Path: path, Err: syscall.ENOSPC}
	}
	return d.OS.OpenFile(path)
}
