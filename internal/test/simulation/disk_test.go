package simulation

import (
	"bytes"
	"errors"

	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/commit/replica"
)

var (
	errFull = errors.New("the disk is full")
	// errPowerCut is a panic, which ends a process in the middle of a job.
	errPowerCut = errors.New("the power is cut")
)

// A disk is a [replica.Disk] in memory. A position counts records.
type disk struct {
	records    [][]byte
	synced     int
	snapshot   []replica.Chunk
	snapshotAt int64

	isFull, isTroubled bool
	// stepsLeft, if set, counts down to a power cut.
	stepsLeft int
}

func (d *disk) step() {
	d.stepsLeft--
	if d.stepsLeft == 0 {
		panic(errPowerCut)
	}
}

// crash keeps only some of the records that were not synced.
func (d *disk) crash(w *world) {
	d.synced += w.random.IntN(len(d.records) - d.synced + 1)
	d.records, d.stepsLeft = d.records[:d.synced], 0
}

func (d *disk) Load(loader persist.Loader) error {
	d.synced = len(d.records)
	err := replica.LoadChunks(loader, d.snapshot)
	for _, record := range d.records[d.snapshotAt:] {
		err = errors.Join(err, loader.Replay(record))
	}
	return err
}

func (d *disk) Append(record []byte) error {
	d.step()
	if d.isFull {
		return errFull
	}
	d.records = append(d.records, bytes.Clone(record))
	return nil
}

func (d *disk) Sync() error {
	d.step()
	d.synced = len(d.records)
	return nil
}

func (d *disk) Cut() int64 { return int64(len(d.records)) }

func (d *disk) WriteSnapshot(position int64, _ int, fill func(func([]byte, bool) error) error) error {
	var chunks []replica.Chunk
	err := fill(func(data []byte, more bool) error {
		if d.isFull {
			return errFull
		}
		chunks = append(chunks, replica.Chunk{Data: bytes.Clone(data), More: more})
		return nil
	})
	if err := errors.Join(err, d.Sync()); err != nil {
		return err
	}
	d.snapshot, d.snapshotAt = chunks, position
	d.step()
	return nil
}

func (d *disk) OpenSnapshot() ([]replica.Chunk, func(), error) {
	if d.snapshot == nil {
		return nil, nil, errors.New("there is no snapshot")
	}
	return d.snapshot, func() {}, nil
}

func (d *disk) SnapshotSize() (size int) {
	for _, chunk := range d.snapshot {
		size += len(chunk.Data)
	}
	return size
}

func (d *disk) Trouble() error {
	if d.isFull || d.isTroubled {
		return errFull
	}
	return nil
}
