package rankdtest

import "github.com/rankd/rankd/persist"

// unsynced is the real file system without its syncs, which would make every test
// wait for a disk to guard data that ends with the test.
type unsynced struct{ persist.OS }

func (fs unsynced) OpenFile(path string) (persist.File, error) {
	file, err := fs.OS.OpenFile(path)
	return unsyncedFile{file}, err
}

func (unsynced) SyncDir(string) error { return nil }

type unsyncedFile struct{ persist.File }

func (unsyncedFile) Sync() error { return nil }
