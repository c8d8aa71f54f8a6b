package replica

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/rankd/rankd/internal/state"
)

// A follower that is too far behind fetches the leader's snapshot, one chunk at a time, so that
// a slow one holds only an open file there. Raft hears of the snapshot once it has all arrived.

// transferPatience is how long either side waits for the other.
const transferPatience = 3 * time.Second

type transfers struct {
	sendings     []*sending
	fetching     *fetching
	isInstalling bool
}

type sending struct {
	to, file  uint64
	activeAt  time.Duration
	isReading bool

	// These belong to the lane.
	chunks []Chunk
	close  func()
}

type fetching struct {
	offer             *pb.Message
	chunks            []Chunk
	isComplete        bool
	askedAt, activeAt time.Duration
}

// offeredFile returns 0 for an offer that is malformed.
func offeredFile(offer *pb.Message) uint64 {
	meta, _ := decodeSnapshotMeta(offer.GetSnapshot().GetData())
	return meta.file
}

func (n *Node) beginSending(offer *pb.Message) {
	n.endSendings(func(s *sending) bool { return s.to == offer.GetTo() })
	n.sendings = append(n.sendings, &sending{to: offer.GetTo(), file: offeredFile(offer), activeAt: n.Host.Now()})
}

func (n *Node) endSendings(which func(*sending) bool) {
	n.sendings = slices.DeleteFunc(n.sendings, func(s *sending) bool {
		isEnded := which(s)
		if isEnded {
			n.run(SendLane, func() func() {
				s.closeFile()
				return func() {}
			})
		}
		return isEnded
	})
}

func (s *sending) closeFile() {
	if s.close != nil {
		s.close()
	}
	s.chunks, s.close = nil, nil
}

// abandonTransfers is for a halted node that has no job left.
func (n *Node) abandonTransfers() {
	for _, s := range n.sendings {
		s.closeFile()
	}
	n.transfers = transfers{}
}

func (n *Node) receiveFetch(m *Message) {
	i := slices.IndexFunc(n.sendings, func(s *sending) bool { return s.to == m.From && s.file == m.Subject })
	if i < 0 || n.sendings[i].isReading {
		return
	}
	s := n.sendings[i]
	s.isReading = true
	n.run(SendLane, func() func() {
		chunk, err := s.read(n.Disk, m.Number)
		total := uint64(len(s.chunks))
		return func() {
			s.isReading = false
			if err != nil {
				n.warn("cannot send a snapshot", "to", m.FromAddr, "error", err)
				return
			}
			s.activeAt = n.Host.Now()
			n.send(m.FromAddr, &Message{Kind: kindChunk, Subject: s.file, Number: m.Number, Total: total, Chunk: chunk})
		}
	})
}

func (s *sending) read(disk Disk, number uint64) (_ Chunk, err error) {
	if s.close == nil {
		s.chunks, s.close, err = disk.OpenSnapshot()
		if err != nil {
			return Chunk{}, err
		}
	}
	if meta, err := decodeSnapshotMeta(s.chunks[0].Data); err != nil || meta.file != s.file || number >= uint64(len(s.chunks)) {
		return Chunk{}, errors.New("a newer one has replaced it")
	}
	return Chunk{Data: bytes.Clone(s.chunks[number].Data), More: s.chunks[number].More}, nil
}

func (n *Node) beginFetching(offer *pb.Message) {
	f := n.fetching
	if f == nil || f.offer.GetTerm() != offer.GetTerm() || offeredFile(f.offer) != offeredFile(offer) {
		n.Logger.Info("fetching a snapshot", "from", n.addrOf(offer.GetFrom()))
		n.fetching = &fetching{offer: offer}
	}
	n.fetching.activeAt = n.Host.Now()
	n.fetchNext()
}

func (n *Node) fetchNext() {
	if f := n.fetching; !f.isComplete {
		f.askedAt = n.Host.Now()
		n.send(n.addrOf(f.offer.GetFrom()), &Message{Kind: kindFetch, Subject: offeredFile(f.offer), Number: uint64(len(f.chunks))})
	}
}

func (n *Node) receiveChunk(m *Message) {
	f := n.fetching
	if f == nil || f.isComplete || m.From != f.offer.GetFrom() || m.Subject != offeredFile(f.offer) || m.Number != uint64(len(f.chunks)) {
		return
	}
	f.chunks, f.activeAt = append(f.chunks, m.Chunk), n.Host.Now()
	f.isComplete = uint64(len(f.chunks)) >= m.Total
	n.fetchNext()
}

func (n *Node) tickTransfers() {
	now := n.Host.Now()
	n.endSendings(func(s *sending) bool {
		isOver := !s.isReading && now-s.activeAt > transferPatience
		if isOver {
			n.raft.ReportSnapshot(s.to, raft.SnapshotFailure) // which Raft ignores if the follower has acknowledged it
		}
		return isOver
	})
	switch f := n.fetching; {
	case f == nil || f.isComplete:
	case now-f.activeAt > 3*transferPatience:
		n.fetching = nil
	case now-f.askedAt > retryInterval:
		n.fetchNext()
	}
}

// installNext gives Raft a snapshot that has arrived, once nothing else is at work on the state.
func (n *Node) installNext() {
	f := n.fetching
	if f == nil || !f.isComplete || n.isInstalling || n.saving != nil || n.applyHolds > 0 || len(n.committed) > 0 || n.raft.HasReady() || n.isHalted {
		return
	}
	_ = n.raft.Step(f.offer) // never fails for an offer
	n.noteRole()
	n.handleReady() // which calls queueInstall, unless Raft has no more need of it
	n.fetching = nil
}

// queueInstall has the snapshot stored, and then loaded in place of the state.
func (n *Node) queueInstall() {
	chunks := n.fetching.chunks
	meta, err := decodeSnapshotMeta(chunks[0].Data)
	if err = errors.Join(err, n.checkFormat(meta.membership)); err != nil {
		n.fail(fmt.Errorf("the leader's snapshot: %w", err))
		return
	}
	n.isInstalling, n.isEmpty = true, false
	n.Ledger.generation.Add(1)
	n.writes = append(n.writes, logWrite{task: func() (func() error, func()) {
		begin := n.beginAnew(noLimit)
		work := func() error {
			position, err := begin()
			if err != nil {
				return err
			}
			return n.Disk.WriteSnapshot(position, int(meta.keys), func(write func([]byte, bool) error) (err error) {
				for i := 0; i < len(chunks) && err == nil; i++ {
					err = write(chunks[i].Data, chunks[i].More)
				}
				return err
			})
		}
		return work, func() { n.loadFetched(meta, chunks) }
	}})
}

func (n *Node) loadFetched(meta snapshotMeta, chunks []Chunk) {
	_ = n.storage.ApplySnapshot(meta.forRaft()) // which is newer than any before
	n.saved, n.membership, n.changedAt = meta, meta.membership, meta.index
	n.hardState.commit = meta.index
	n.applyHolds++
	n.run(ApplyLane, func() func() {
		err := n.replaceState(func(loaded *state.State) error {
			loader, endSnapshot := n.NewLoader(loaded)
			defer endSnapshot()
			return LoadChunks(loader, chunks[1:])
		})
		return func() {
			n.applyHolds--
			n.applied, n.appliedTerm, n.isInstalling = meta.index, meta.term, false
			if err != nil {
				n.fail(fmt.Errorf("the leader's snapshot: %w", err))
			}
		}
	})
}
