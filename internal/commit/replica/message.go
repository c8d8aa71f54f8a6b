package replica

import (
	"errors"
	"fmt"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"github.com/rankd/rankd/internal/base/codec"
)

// A Kind is what a message is for. The numbers are part of the protocol between nodes.
type Kind uint8

const (
	kindRaft Kind = iota
	// kindProbe asks for a kindHello with its Number. A hello also answers whatever was meant for another node or set.
	kindProbe
	kindHello
	// kindReserve asks a node to wait for the set Subject. kindReserved answers, with a Text if it will not.
	kindReserve
	kindReserved
	kindRelease
	// kindFetch asks for chunk Number of the snapshot file Subject, and kindChunk is one of Total.
	kindFetch
	kindChunk
	kinds
)

// A Message goes one way, between two nodes. Once sent it must not be modified.
type Message struct {
	Kind Kind
	// Every message describes its sender. Set is 0 unless that is a member of one.
	From, Set, Format uint64
	FromAddr          string
	IsEmpty           bool // of keys
	IsTroubled        bool // by its disk

	Raft                   *pb.Message
	Subject, Number, Total uint64
	Text                   string
	Chunk                  Chunk
}

// IsBulk reports whether a message may be large, so that it must not share a connection with heartbeats.
func (m *Message) IsBulk() bool {
	return m.Kind == kindChunk || m.Kind == kindRaft && m.Raft.GetType() == pb.MsgApp
}

// isReply reports whether a message shows that its sender receives what is sent to its address as a member.
func (m *Message) isReply() bool {
	return m.Kind == kindFetch || m.Kind == kindRaft && raft.IsResponseMsg(m.Raft.GetType())
}

// Encode appends the message to a buffer.
func (m *Message) Encode(buffer []byte) []byte {
	e := codec.Encoder{Buffer: buffer}
	for _, n := range [...]uint64{uint64(m.Kind), m.From, m.Set, m.Format, m.Subject, m.Number, m.Total} {
		e.Uint(n)
	}
	e.Bool(m.IsEmpty)
	e.Bool(m.IsTroubled)
	e.Bool(m.Chunk.More)
	e.Bytes([]byte(m.FromAddr))
	e.Bytes([]byte(m.Text))
	e.Bytes(m.Chunk.Data)
	if m.Raft != nil {
		e.Buffer, _ = proto.MarshalOptions{}.MarshalAppend(e.Buffer, m.Raft) // which has no field that can be invalid
	}
	return e.Buffer
}

// DecodeMessage returns a message that shares no memory with data.
func DecodeMessage(data []byte) (*Message, error) {
	d := codec.NewDecoder(data)
	m := &Message{Kind: Kind(d.Below(int(kinds))), From: d.Uint(), Set: d.Uint(), Format: d.Uint(), Subject: d.Uint(), Number: d.Uint(), Total: d.Uint()}
	m.IsEmpty, m.IsTroubled, m.Chunk.More = d.Bool(), d.Bool(), d.Bool()
	m.FromAddr, m.Text, m.Chunk.Data = string(d.Bytes()), string(d.Bytes()), append([]byte(nil), d.Bytes()...)
	err := d.Err
	if err == nil && m.Kind == kindRaft {
		m.Raft = new(pb.Message)
		err = proto.Unmarshal(d.Rest(), m.Raft)
	}
	if err == nil {
		err = m.check()
	}
	if err != nil {
		return nil, fmt.Errorf("a peer's message is malformed: %w", err)
	}
	return m, nil
}

// check refuses what no node sends, and Raft would take on trust.
func (m *Message) check() error {
	if err := CheckAddr(m.FromAddr); err != nil || m.From == 0 || raft.IsLocalMsgTarget(m.From) {
		return errors.New("it has no proper sender")
	}
	if m.Kind != kindRaft {
		return nil
	}
	switch r := m.Raft; r.GetType() {
	case pb.MsgApp:
		for i, e := range r.GetEntries() {
			if e.GetIndex() != r.GetIndex()+1+uint64(i) || e.GetTerm() > r.GetTerm() {
				return errors.New("its entries are out of order")
			}
		}
	case pb.MsgReadIndex:
		if len(r.GetEntries()) != 1 {
			return errors.New("it has no context")
		}
		return nil // which alone has no term
	case pb.MsgHeartbeat, pb.MsgHeartbeatResp:
		if n := len(r.GetContext()); n != 0 && n != 8 {
			return errors.New("its context has the wrong length")
		}
	case pb.MsgAppResp, pb.MsgVote, pb.MsgVoteResp, pb.MsgPreVote, pb.MsgPreVoteResp, pb.MsgSnap, pb.MsgTimeoutNow, pb.MsgReadIndexResp:
	default:
		return fmt.Errorf("nodes do not send %v", r.GetType())
	}
	if r := m.Raft; r.GetFrom() != m.From || m.Set == 0 || r.GetTerm() == 0 && r.GetType() != pb.MsgPreVoteResp {
		return errors.New("it has no set or term, or two senders")
	}
	return nil
}
