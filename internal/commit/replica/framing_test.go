package replica

import (
	"bytes"
	"strings"
	"testing"

	pb "go.etcd.io/raft/v3/raftpb"
)

func raftMessage(kind pb.MessageType, entries ...*pb.Entry) *Message {
	r := &pb.Message{Type: kind.Enum(), From: new(uint64(1)), To: new(uint64(2)), Term: new(uint64(3)), Index: new(uint64(4)), Entries: entries}
	return &Message{Kind: kindRaft, From: 1, Set: 9, Format: 4, FromAddr: "a:1", Raft: r}
}

func entryAt(index uint64, size int) *pb.Entry {
	return &pb.Entry{Index: new(index), Term: new(uint64(3)), Data: make([]byte, size)}
}

func assemble(frame []byte, partSize int) (*Message, error) {
	var a Assembler
	for ; len(frame) > partSize; frame = frame[partSize:] {
		if m, err := a.Add(frame[:partSize], false); m != nil || err != nil {
			return m, err
		}
	}
	return a.Add(frame, true)
}

func TestAMessageMaySpanParts(t *testing.T) {
	frame := raftMessage(pb.MsgApp, entryAt(5, 2*maxPart)).Encode(nil)
	m, err := assemble(frame, maxPart)
	if err != nil || !bytes.Equal(m.Encode(nil), frame) {
		t.Errorf("the message has changed on the way, with error %v", err)
	}
}

func TestMalformedFramesAreRefused(t *testing.T) {
	changed := func(change func(*Message)) []byte {
		m := raftMessage(pb.MsgHeartbeat)
		change(m)
		return m.Encode(nil)
	}
	whole := raftMessage(pb.MsgApp, entryAt(5, 10)).Encode(nil)
	for name, frame := range map[string][]byte{
		"empty":                nil,
		"cut short":            whole[:len(whole)-1],
		"unknown kind":         changed(func(m *Message) { m.Kind = kinds }),
		"no sender":            changed(func(m *Message) { m.From = 0 }),
		"two senders":          changed(func(m *Message) { m.From = 7 }),
		"bad address":          changed(func(m *Message) { m.FromAddr = "a" }),
		"no set":               changed(func(m *Message) { m.Set = 0 }),
		"no term":              changed(func(m *Message) { m.Raft.Term = nil }),
		"short context":        changed(func(m *Message) { m.Raft.Context = []byte{1} }),
		"a proposal":           raftMessage(pb.MsgProp, entryAt(5, 1)).Encode(nil),
		"a local message":      raftMessage(pb.MsgStorageApplyResp).Encode(nil),
		"a gap in the entries": raftMessage(pb.MsgApp, entryAt(6, 1)).Encode(nil),
		"a read of nothing":    raftMessage(pb.MsgReadIndex).Encode(nil),
	} {
		if m, err := assemble(frame, maxPart); m != nil || err == nil || !strings.Contains(err.Error(), "malformed") {
			t.Errorf("%s: got %v, with error %v", name, m, err)
		}
	}
}

func TestTooLargeFramesAreRefused(t *testing.T) {
	expectRefusal := func(a *Assembler, size int) {
		t.Helper()
		if m, err := a.Add(make([]byte, size), false); m != nil || err == nil || !strings.Contains(err.Error(), "too large") {
			t.Errorf("%d more bytes: got %v, with error %v", size, m, err)
		}
	}
	expectRefusal(new(Assembler), maxPart+1)
	if !testing.Short() {
		expectRefusal(&Assembler{parts: make([]byte, maxMessage)}, 1) // whose pages are never touched
	}
}

func FuzzFraming(f *testing.F) {
	for _, m := range []*Message{
		raftMessage(pb.MsgHeartbeat),
		raftMessage(pb.MsgApp, entryAt(5, 3), entryAt(6, 0)),
		{Kind: kindReserved, From: 1, FromAddr: "a:1", Subject: 2, Text: "no"},
		{Kind: kindChunk, From: 1, FromAddr: "a:1", Total: 2, Chunk: Chunk{Data: []byte("chunk"), More: true}},
	} {
		f.Add(m.Encode(nil), uint8(3))
	}
	f.Fuzz(func(t *testing.T, frame []byte, partSize uint8) {
		frame = bytes.Clone(frame)
		whole, err := DecodeMessage(frame)
		inParts, partsErr := assemble(frame, int(partSize)+1)
		if (err == nil) != (partsErr == nil) {
			t.Fatalf("whole it gives error %v, and in parts %v", err, partsErr)
		}
		if err != nil {
			return
		}
		encoded := whole.Encode(nil)
		clear(frame) // which no message may share
		again, err := DecodeMessage(encoded)
		if err != nil || !bytes.Equal(again.Encode(nil), encoded) || !bytes.Equal(inParts.Encode(nil), encoded) || !bytes.Equal(whole.Encode(nil), encoded) {
			t.Fatalf("the message does not survive being sent again, with error %v", err)
		}
	})
}
