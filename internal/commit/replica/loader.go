package replica

import (
	"errors"
	"fmt"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/persist"
)

// A Loader is a [persist.Loader] that also takes the folder of a node. It passes on the records
// of the entries that are known to be committed, and keeps the rest for Raft.
type Loader struct {
	inner persist.Loader

	identity  identity
	snapshot  snapshotMeta
	hardState hardState
	storage   *raft.MemoryStorage
	isEmpty   bool

	applied    uint64
	membership Membership
	changedAt  uint64
}

// NewLoader returns one for a single folder.
func NewLoader(inner persist.Loader) *Loader {
	return &Loader{inner: inner, storage: raft.NewMemoryStorage()}
}

// IsMember reports whether the folder has turned out to be that of a set's member. A snapshot by
// itself never is.
func (l *Loader) IsMember() bool { return l.identity.isMember }

// LoadSection is as in [persist.Loader].
func (l *Loader) LoadSection(chunks [][]byte, progress func()) (err error) {
	if len(chunks[0]) == 0 || chunks[0][0] != tagSnapshot {
		return l.inner.LoadSection(chunks, progress)
	}
	l.snapshot, err = decodeSnapshotMeta(chunks[0])
	return err
}

// Replay is as in [persist.Loader].
func (l *Loader) Replay(record []byte) error {
	if len(record) == 0 || record[0] < tagIdentity {
		return l.inner.Replay(record)
	}
	d := codec.NewDecoder(record[1:])
	switch {
	case record[0] == tagIdentity:
		return errors.Join(l.become(decodeIdentity(d)), d.Err)
	case record[0] == tagEntries && l.IsMember():
		return l.replayEntries(d)
	}
	return codec.ErrMalformed
}

func (l *Loader) become(id identity) error {
	wasMember := l.IsMember()
	l.identity = id
	if wasMember || !id.isMember {
		return nil
	}
	if l.snapshot.set != id.set { // it has yet to be sent one
		l.snapshot = snapshotMeta{}
		return nil
	}
	s := l.snapshot
	l.applied, l.membership, l.changedAt = s.index, s.membership, s.index
	l.hardState = hardState{term: s.term, commit: s.index}
	return l.storage.ApplySnapshot(s.forRaft())
}

func (l *Loader) replayEntries(d *codec.Decoder) error {
	h := hardState{d.Uint(), d.Uint(), d.Uint()}
	for d.More() {
		e := decodeEntry(d)
		switch last, _ := l.storage.LastIndex(); {
		case d.Err != nil:
			return d.Err
		case e.GetIndex() > last+1:
			return fmt.Errorf("the entries from %d to %d are missing", last+1, e.GetIndex()-1)
		case e.GetIndex() > l.applied:
			_ = l.storage.Append([]*pb.Entry{e}) // never fails
		}
	}
	if h.term >= l.hardState.term {
		l.hardState.term, l.hardState.vote = h.term, h.vote
	}
	return errors.Join(d.Err, l.applyThrough(h.commit))
}

// applyThrough frees the entries as it goes. So a node that has just started can help a follower
// only with a snapshot, unless that lacks no more than the last few entries.
func (l *Loader) applyThrough(index uint64) (err error) {
	last, _ := l.storage.LastIndex()
	index = min(index, last)
	if index <= l.applied {
		return nil
	}
	entries, _ := l.storage.Entries(l.applied+1, index+1, noLimit) // which are there
	for _, e := range entries {
		err = errors.Join(err, applyBatch(e, l.inner.Replay))
		next, change, changeErr := membershipAfter(l.membership, e)
		if change != nil {
			l.changedAt = e.GetIndex()
		}
		l.membership, err = next, errors.Join(err, changeErr)
	}
	l.applied, l.hardState.commit = index, index
	const kept = 32
	if first, _ := l.storage.FirstIndex(); index > first+2*kept {
		_ = l.storage.Compact(index - kept)
	}
	return err
}

// ApplyAll passes on the entries that are not known to be committed too.
func (l *Loader) ApplyAll() error { return l.applyThrough(noLimit) }
