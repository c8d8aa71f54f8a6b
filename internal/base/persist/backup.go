package persist

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// firstPosition is that of a snapshot which no log led to. A log that starts at 0 would claim to need no snapshot.
const firstPosition = 1

// WriteBackup makes dir a folder that holds just a snapshot of what fill writes, and returns the size of
// that. dir must be missing or empty. It stays so until the snapshot has been synced and read back.
func WriteBackup(dir string, summary Summary, fill func(*SnapshotWriter) error) (size int64, err error) {
	dir = filepath.Clean(dir)
	if err := CheckVacant(dir); err != nil {
		return 0, err
	}
	// A folder that exists may be a mount point, so it gets the file, and is not replaced.
	home, published := dir, SnapshotName
	if _, err := os.Stat(dir); err != nil {
		home, published = filepath.Dir(dir), ""
	}
	if err := makeDir(home); err != nil {
		return 0, err
	}
	draft, err := os.MkdirTemp(home, ".rankd-backup-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(draft)) }()

	f, err := lockFolder(draft, Options{})
	if err != nil {
		return 0, err
	}
	summary.Position = firstPosition
	size, err = f.writeSnapshot(newHistory(), summary, fill, func() error { return nil })
	if err := errors.Join(err, f.lock.Close(), f.remove(lockName)); err != nil {
		return 0, err
	}
	target := filepath.Join(dir, published)
	if _, err := os.Lstat(target); err == nil {
		return 0, fmt.Errorf("%s has appeared meanwhile", target)
	}
	if err := os.Rename(filepath.Join(draft, published), target); err != nil {
		return 0, err
	}
	return size, OS{}.SyncDir(home)
}

// CheckVacant returns an error unless dir is missing or empty.
func CheckVacant(dir string) error {
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty (it has %q): a backup needs a new folder", dir, entries[0].Name())
	}
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}

// ReadBackup verifies a folder that holds just a snapshot, and passes its sections to load in order, until
// that reports that it is done. It writes nothing, not even a lock. The chunks are valid during the call.
func ReadBackup(dir string, load func(chunks [][]byte) (isDone bool, _ error)) error {
	if _, err := os.Stat(filepath.Join(dir, manifestName)); err == nil {
		return fmt.Errorf("%s has a log, so it is a server's folder and no backup: start a server on it, and use rankd migrate", dir)
	}
	return viewSnapshot(filepath.Join(dir, SnapshotName), func(c *contents) error {
		for _, section := range c.sections() {
			if isDone, err := load(section); isDone || err != nil {
				return err
			}
		}
		return nil
	})
}
