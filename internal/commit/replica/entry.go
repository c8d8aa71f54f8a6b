package replica

import (
	"fmt"

	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"github.com/rankd/rankd/internal/base/codec"
)

// The data of an ordinary entry begins with one of these, which are part of the file format.
const (
	// entryBatch is the term that executed some records, and then those.
	entryBatch = iota + 1
	// entryMembership is a membership that has the same members as the last.
	entryMembership
)

func isBatch(e *pb.Entry) bool {
	return e.GetType() == pb.EntryNormal && len(e.GetData()) > 0 && e.GetData()[0] == entryBatch
}

// applyBatch passes on the records of an entry, if it has any.
func applyBatch(e *pb.Entry, apply func(record []byte) error) error {
	if !isBatch(e) {
		return nil
	}
	d := codec.NewDecoder(e.GetData()[1:])
	if executedIn := d.Uint(); executedIn != e.GetTerm() { // on a state that has been replaced since
		return d.Err
	}
	for d.More() {
		if err := apply(d.Bytes()); err != nil {
			return fmt.Errorf("entry %d: %w", e.GetIndex(), err)
		}
	}
	return d.Err
}

// membershipAfter returns what an entry makes of a membership, and for Raft any change in its members.
func membershipAfter(old Membership, e *pb.Entry) (_ Membership, change *pb.ConfChangeV2, err error) {
	encoded := e.GetData()
	switch {
	case e.GetType() == pb.EntryConfChangeV2:
		change = new(pb.ConfChangeV2)
		if err := proto.Unmarshal(encoded, change); err != nil {
			return old, nil, err
		}
		if len(change.GetChanges()) == 0 { // which Raft proposes by itself
			return old.afterJoint(), change, nil
		}
		encoded = change.GetContext()
	case len(encoded) > 0 && encoded[0] == entryMembership:
		encoded = encoded[1:]
	default:
		return old, nil, nil
	}
	d := codec.NewDecoder(encoded)
	next := decodeMembership(d)
	return next, change, d.Err
}
