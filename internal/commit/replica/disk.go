package replica

import (
	"sync/atomic"

	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/commit"
)

// A Disk is a node's log of records, and its snapshot. Only Trouble and SnapshotSize may not block.
type Disk interface {
	// Load passes on the snapshot and the records after it. No other call may run meanwhile.
	Load(persist.Loader) error
	// Append adds a record, unless there is no room. A crash may lose it until Sync.
	Append(record []byte) error
	Sync() error
	// Cut returns the position after the latest record.
	Cut() int64
	// WriteSnapshot syncs the log, and replaces the snapshot and the log before a position by
	// what fill writes. The log may be appended to meanwhile.
	WriteSnapshot(position int64, keys int, fill func(write func(chunk []byte, more bool) error) error) error
	// OpenSnapshot returns chunks that stay valid until released, whatever replaces them.
	OpenSnapshot() (_ []Chunk, release func(), _ error)
	SnapshotSize() int
	// Trouble returns why the disk had better be spared new writes, or nil.
	Trouble() error
}

// A Chunk is a part of a snapshot.
type Chunk = persist.Chunk

// LoadChunks passes on the sections of a snapshot.
func LoadChunks(loader persist.Loader, chunks []Chunk) error {
	var section [][]byte
	for _, chunk := range chunks {
		section = append(section, chunk.Data)
		if chunk.More {
			continue
		}
		if err := loader.LoadSection(section, func() {}); err != nil {
			return err
		}
		section = nil
	}
	return nil
}

// A folderDisk is a real one.
type folderDisk struct {
	folder    commit.Folder
	store     *persist.Store // nil until the first Load
	snapshots *commit.Snapshots
	trouble   atomic.Pointer[error]
}

func (d *folderDisk) Load(loader persist.Loader) (err error) {
	if d.store != nil {
		return d.store.Reload(loader)
	}
	d.store, err = persist.Open(d.folder.Dir, d.folder.Options, loader)
	return err
}

// Append lets votes and the like use the spare room, so that a node whose disk is nearly
// full can still hand over.
func (d *folderDisk) Append(record []byte) error {
	const framing, small = 64, 1 << 10
	size, log := len(record)+framing, d.store.Log
	if err := log.Reserve(size); err != nil && (size > small || !log.ReserveSpare(size)) {
		return err
	}
	log.Append(record, size)
	return nil
}

func (d *folderDisk) Sync() error { return d.store.Log.Wait(d.store.Log.Position()) }
func (d *folderDisk) Cut() int64  { return d.store.Log.Cut() }

func (d *folderDisk) WriteSnapshot(position int64, keys int, fill func(func([]byte, bool) error) error) error {
	return d.snapshots.Write(position, keys, fill)
}

func (d *folderDisk) OpenSnapshot() ([]Chunk, func(), error) { return d.store.OpenSnapshot() }
func (d *folderDisk) SnapshotSize() int                      { return int(d.snapshots.Status().SnapshotSize) }

func (d *folderDisk) Trouble() error {
	if err := d.trouble.Load(); err != nil {
		return *err
	}
	return nil
}

// maintain is called about once a second.
func (d *folderDisk) maintain() {
	d.store.Maintain()
	const probe = 64 << 10
	var err error
	if log := d.store.Log; log.IsFull() {
		if err = log.Reserve(probe); err == nil {
			log.Append(nil, probe)
		}
	}
	d.trouble.Store(&err)
}
