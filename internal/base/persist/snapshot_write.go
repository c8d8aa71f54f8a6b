package persist

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"time"

	"go.etcd.io/bbolt"
)

const (
	// ChunkSize is the size that chunks should not much exceed. A bbolt key per member
	// takes eight times as long to write.
	ChunkSize = 256 << 10

	// transactionSize is how much is held in memory, and then synced at once.
	transactionSize = 4 << 20
)

var chunksBucket = []byte("chunks")

// A Summary describes a snapshot.
type Summary struct {
	Position int64     // in the log; see [Log.Cut]
	Time     time.Time // when it was taken
	Items    int64     // how many things it holds, as its writer counts them
	Size     int64     // of the file; set by this package
}

// A SnapshotWriter takes the chunks of a snapshot.
type SnapshotWriter struct {
	folder *folder
	file   File
	db     *bbolt.DB
	size   int64 // of the part of the file that is in use

	next        chunk
	inSection   bool
	pending     [][]byte
	pendingSize int
}

// Write adds a copy of data as a chunk. If more is set, the next chunk continues
// the same section.
func (w *SnapshotWriter) Write(data []byte, more bool) error {
	if !w.inSection {
		w.next.section = w.next.number
	}
	w.inSection = more
	w.add(data)
	if w.pendingSize >= transactionSize {
		return w.commit()
	}
	return nil
}

func (w *SnapshotWriter) add(data []byte) {
	w.next.data = data
	last := len(w.pending)
	w.pending = slices.Grow(w.pending, 1)[:last+1] // with the buffer of an earlier transaction
	w.pending[last], w.pendingSize = w.next.encode(w.pending[last]), w.pendingSize+len(data)
	w.next.number++
}

func (w *SnapshotWriter) commit() error {
	if err := w.folder.afford(int64(w.pendingSize)); err != nil {
		return err
	}
	err := w.db.Update(func(tx *bbolt.Tx) error {
		bucket, err := tx.CreateBucketIfNotExists(chunksBucket)
		for i := 0; i < len(w.pending) && err == nil; i++ {
			bucket.FillPercent = 1
			number := w.next.number - uint32(len(w.pending)-i)
			err = bucket.Put(binary.BigEndian.AppendUint32(nil, number), w.pending[i])
		}
		return err
	})
	w.pending, w.pendingSize = w.pending[:0], 0
	if err != nil {
		return err
	}
	return w.folder.syncNew(w.file)
}

// finish adds the summary, which shows a reader that no chunk is missing.
func (w *SnapshotWriter) finish(s Summary) error {
	w.next.section = summarySection
	w.add(le.AppendUint64(le.AppendUint64(nil, uint64(s.Time.UnixMilli())), uint64(s.Items)))
	if err := w.commit(); err != nil {
		return err
	}
	return w.db.View(func(tx *bbolt.Tx) error {
		w.size = tx.Size()
		return nil
	})
}

// writeSnapshot replaces the folder's snapshot with what fill writes, and returns
// the new file's size. ready is called last, and can still prevent that.
func (f *folder) writeSnapshot(history uint64, s Summary, fill func(*SnapshotWriter) error, ready func() error) (size int64, err error) {
	path := f.path(SnapshotName + draftSuffix)
	write := func(file File) error {
		// The file is synced through f.fs, and is of no use until it is renamed.
		db, err := bbolt.Open(path, fileMode, &bbolt.Options{NoSync: true, NoGrowSync: true, Timeout: time.Second})
		if err != nil {
			return err
		}
		w := &SnapshotWriter{folder: f, file: file, db: db, next: chunk{history: history, position: s.Position}}
		if err = fill(w); err == nil {
			err = w.finish(s)
		}
		if err := errors.Join(err, db.Close()); err != nil {
			return err
		}
		if err := os.Truncate(path, w.size); err != nil { // bbolt grows a file in large steps
			return err
		}
		footer, err := footerFor(path, w.size)
		if err == nil {
			_, err = file.WriteAt(footer, w.size)
		}
		return err
	}
	err = f.replace(SnapshotName, write, func(path string) error {
		err := viewSnapshot(path, func(c *contents) error {
			size = c.Size
			return nil
		})
		if err != nil {
			return err
		}
		return ready()
	})
	return size, err
}
