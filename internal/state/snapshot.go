package state

import (
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/value/board"
)

// A snapshot is sections that load independently. Each begins with one of these, which
// are part of the file format.
const (
	sectionTime = FirstTag + iota
	sectionKeys
)

// A Checkpoint is all state at one position of the log.
type Checkpoint struct {
	state *State
	keys  *keyspace.Checkpoint
	time  *recordedTime
	// isSaved is false while it holds changes that no snapshot does.
	isSaved bool
}

// Checkpoint freezes the state, and calls atBarrier while every key is locked: each change is
// then either in both the checkpoint and the log so far, or in neither. There may be only
// one until it is released. The caller must hold no lock.
func (s *State) Checkpoint(atBarrier func()) (*Checkpoint, error) {
	tx := s.timelessTx()
	tx.LockAll()
	defer tx.Unlock()
	if err := s.Failure(); err != nil {
		return nil, err
	}
	atBarrier()
	return &Checkpoint{s, tx.Checkpoint(), s.time.Load(), !s.hasUnsaved.Swap(false)}, nil
}

// Freeze is [State.Checkpoint] for a copy that goes elsewhere, and so counts as no snapshot. There may be
// any number. It needs LockAll, and what it holds is committed once all that tx has observed is.
func (tx *Tx) Freeze() *Checkpoint {
	return &Checkpoint{tx.state, tx.Checkpoint(), tx.state.time.Load(), true}
}

// Len returns the number of keys.
func (c *Checkpoint) Len() int { return c.keys.Len() }

// Release ends the checkpoint. isSaved says whether a snapshot of it has been stored.
func (c *Checkpoint) Release(isSaved bool) {
	c.keys.Release()
	if !isSaved && !c.isSaved {
		c.state.noteUnsaved()
	}
}

// Encode passes the snapshot to write in chunks of about chunkSize. more says that the
// next chunk continues the same section.
//
// It packs small keys many to a section, and ends a section after a key that has outgrown
// its chunk. Large keys thus load side by side, and a lost chunk never hides where the
// next key begins.
func (c *Checkpoint) Encode(chunkSize int, write func(chunk []byte, more bool) error) error {
	if err := write(c.time.encode(), false); err != nil {
		return err
	}
	hasSpilt := false
	e := &codec.Encoder{Limit: chunkSize, Buffer: []byte{sectionKeys}}
	e.Spill = func(chunk []byte) error {
		hasSpilt = true
		return write(chunk, true)
	}
	err := c.keys.Encode(e, func() {
		if e.Err == nil && (hasSpilt || len(e.Buffer) >= e.Limit/2) {
			e.Err = write(e.Buffer, false)
			e.Buffer, hasSpilt = append(e.Buffer[:0], sectionKeys), false
		}
	})
	if err != nil || len(e.Buffer) == 1 {
		return err
	}
	return write(e.Buffer, false)
}

func (t *recordedTime) encode() []byte {
	var e codec.Encoder
	e.Uint(sectionTime)
	e.Bytes(t.asStep().encode())
	for _, name := range slices.Sorted(maps.Keys(t.zoneRules)) {
		e.Bytes([]byte(name))
		e.Bytes(t.zoneRules[name])
	}
	return e.Buffer
}

func decodeTime(d *codec.Decoder) (*recordedTime, error) {
	step, err := decodeTimeStep(d.Bytes())
	t := recordedTime{}.after(step)
	for err == nil && d.More() {
		t, err = t.withZone(string(d.Bytes()), d.Bytes())
	}
	return t, err
}

// A Loader fills a new state from a snapshot, and then from the records after it. It is a
// persist.Loader.
type Loader struct {
	state   *State
	applier *Applier
	// EndSnapshot counts the snapshot's keys. It must be called before the state is used,
	// and Replay does so.
	EndSnapshot func() int
}

// NewLoader returns a loader for a state that is empty.
func (s *State) NewLoader() *Loader {
	return &Loader{s, s.NewApplier(), sync.OnceValue(func() int {
		s.keys.EndLoading()
		return s.Census().Total()
	})}
}

// LoadSection takes the chunks of one section, and calls progress as it starts on each.
// Several calls may run at once.
func (l *Loader) LoadSection(chunks [][]byte, progress func()) error {
	d := NewSectionDecoder(chunks, progress)
	switch d.Uint() {
	case sectionKeys:
		return l.LoadKeys(d, board.Decode)
	case sectionTime:
		t, err := decodeTime(d)
		if err == nil {
			l.state.time.Store(t)
		}
		return err
	}
	return codec.ErrMalformed
}

// NewSectionDecoder returns a decoder that calls progress as it starts on each chunk.
func NewSectionDecoder(chunks [][]byte, progress func()) *codec.Decoder {
	d := codec.NewDecoder(chunks...)
	d.OnChunk = func(chunk []byte) {
		runtime.Gosched() // so that a collection under way can end, which on one core saves a twentieth
		cpucache.LoadAll(chunk)
		progress()
	}
	return d
}

// LoadKeys takes the keys of a section.
func (l *Loader) LoadKeys(d *codec.Decoder, decodeBoard BoardDecoder) error {
	return l.state.keys.Load(d, decodeBoard.decodeValue)
}

// Replay is [Applier.Apply].
func (l *Loader) Replay(record []byte) error {
	l.EndSnapshot()
	return l.applier.Apply(record)
}
