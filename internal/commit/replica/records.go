package replica

import (
	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/rankd/rankd/internal/base/codec"
)

// These begin the records and the snapshot sections of a node, apart from those of a single
// server. They are part of the file format.
const (
	tagIdentity = 64 + iota
	tagEntries
	tagSnapshot
)

// An identity is who a node is.
type identity struct {
	node uint64
	// set is the one that it is a member of, or else the one that it has been reserved for.
	set        uint64
	isMember   bool
	reservedBy string
}

func (id identity) record() []byte {
	var e codec.Encoder
	e.Uint(tagIdentity)
	e.Uint(id.node)
	e.Uint(id.set)
	e.Bool(id.isMember)
	e.Bytes([]byte(id.reservedBy))
	return e.Buffer
}

func decodeIdentity(d *codec.Decoder) identity {
	return identity{d.Uint(), d.Uint(), d.Bool(), string(d.Bytes())}
}

// A hardState is what Raft must not forget, besides its entries.
type hardState struct{ term, vote, commit uint64 }

// entriesRecord makes one record of both, so that a crash leaves all or nothing. An entry
// replaces any that the log has from its index on.
func entriesRecord(buffer []byte, h hardState, entries []*pb.Entry) []byte {
	e := codec.Encoder{Buffer: buffer}
	for _, n := range [...]uint64{tagEntries, h.term, h.vote, h.commit} {
		e.Uint(n)
	}
	for _, entry := range entries {
		e.Uint(entry.GetIndex())
		e.Uint(entry.GetTerm())
		e.Bool(entry.GetType() == pb.EntryConfChangeV2)
		e.Bytes(entry.GetData())
	}
	return e.Buffer
}

func decodeEntry(d *codec.Decoder) *pb.Entry {
	e := &pb.Entry{Index: new(d.Uint()), Term: new(d.Uint())}
	if d.Bool() {
		e.Type = pb.EntryConfChangeV2.Enum()
	}
	e.Data = append([]byte(nil), d.Bytes()...)
	return e
}

// A snapshotMeta is the first section of a node's snapshot.
type snapshotMeta struct {
	set, index, term uint64
	// file is random. Two snapshots at one index hold the same state, but may divide it differently.
	file       uint64
	keys       uint64
	membership Membership
}

func (m snapshotMeta) section() []byte {
	var e codec.Encoder
	for _, n := range [...]uint64{tagSnapshot, m.set, m.index, m.term, m.file, m.keys} {
		e.Uint(n)
	}
	m.membership.encode(&e)
	return e.Buffer
}

func decodeSnapshotMeta(section []byte) (snapshotMeta, error) {
	d := codec.NewDecoder(section)
	if d.Uint() != tagSnapshot {
		d.Fail()
	}
	m := snapshotMeta{d.Uint(), d.Uint(), d.Uint(), d.Uint(), d.Uint(), decodeMembership(d)}
	return m, d.Err
}

func (m snapshotMeta) forRaft() *pb.Snapshot {
	return &pb.Snapshot{Data: m.section(), Metadata: &pb.SnapshotMetadata{Index: new(m.index), Term: new(m.term), ConfState: m.membership.confState()}}
}
