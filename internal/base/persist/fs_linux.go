package persist

import (
	"errors"
	"os"
	"syscall"
)

// Sync leaves out the modification time, which would cost a second trip to the disk.
func (f osFile) Sync() error {
	err := error(syscall.EINTR)
	for errors.Is(err, syscall.EINTR) {
		err = syscall.Fdatasync(int(f.Fd()))
	}
	if err != nil {
		return &os.PathError{Op: "fdatasync", Path: f.Name(), Err: err}
	}
	return nil
}
