// Package replica commits records on a majority of nodes, with etcd's Raft over rankd's own log.
//
// # Vocabulary
//
// A set is nodes that hold the same state. Its membership lists them, and lives in the log.
// The leader executes commands, and their records, many to a batch, are the Raft entries. So
// its memory runs ahead of what is committed, whereas a follower applies only what is. A lease
// is a time until which no other node can have become the leader.
//
// # Invariants
//
//   - A batch is proposed only in the term that executed it.
//   - A leader executes nothing until its term's first entry is applied.
//   - A reply leaves once its position is committed, and the lease covers the moment of its read.
//   - A deposed leader whose memory holds more than was committed restarts from its disk.
//   - A snapshot counts only once its position is committed.
//   - A node's ID lives in its log alone, so that it cannot outlive the votes that it has cast.
//
// A [Node] has no clock, disk, socket or goroutine of its own, so a simulation can drive it
// step by step. A [Replica] gives it real ones.
//
// Replicating commands before they run would spare the restart, but every node would have to run
// each one to the same effect, and no write could see the one before until that had committed.
package replica

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/state"
)

const (
	// TickInterval is how often [Node.Tick] is to be called.
	TickInterval   = 50 * time.Millisecond
	heartbeatTicks = 2
	// A follower campaigns after one to two times electionTicks of silence.
	electionTicks   = 12
	electionTimeout = electionTicks * TickInterval
	// minTickGap keeps ticks that have piled up from shortening that. It is then at least
	// 11 × 45 ms, which exceeds a lease by the quarter that clocks may differ in their rates.
	minTickGap  = TickInterval * 9 / 10
	leaseLength = 390 * time.Millisecond
	// maxSilence is how long a follower serves reads with no word from a leader.
	maxSilence = 5 * time.Second
	// retryInterval spaces out what is sent or written again.
	retryInterval = 500 * time.Millisecond
)

// A Lane is a series of jobs that run in order, beside the node and the other lanes.
type Lane uint8

// The lanes.
const (
	LogLane Lane = iota
	ApplyLane
	SaveLane
	SendLane
	Lanes
)

// A Host is a node's surroundings. No method may block, or call the node.
type Host interface {
	// Now tells monotonic time, from any origin before the node was made.
	Now() time.Duration
	// Send may lose, delay, repeat and reorder messages.
	Send(addr string, m *Message)
	// Run has a job done on a lane. What it returns is then called as one of the node's
	// methods is, before the lane's next job begins.
	Run(lane Lane, job func() (then func()))
	// Show is told of each new view.
	Show(*View)
	// Fail is told why the node has stopped for good.
	Fail(error)
}

// A Config is what a node is made from.
type Config struct {
	// Addr is where the others reach it, and Peers are whom Init asks.
	Addr  string
	Peers []string
	// State must be empty. The node loads it.
	State      *state.State
	Timekeeper *state.Timekeeper
	// NewLoader returns what fills an empty state from records and sections that are not this package's.
	NewLoader func(*state.State) (_ persist.Loader, endSnapshot func() int)
	// Deliver is given the published messages that a follower applies as they come.
	Deliver state.Deliverer
	// Format is the latest that the node can read.
	Format uint64
	// Tail is how many bytes of applied entries stay in memory, for a follower that is a
	// little behind. For one that is far behind, it is up to sixteen times that.
	Tail   int
	Disk   Disk
	Host   Host
	Logger *slog.Logger
}

// A Node is one member of a set, or a node that waits to be. Only one of its methods may run at a
// time, except for those of its [Ledger].
type Node struct {
	Config
	Ledger Ledger

	applier *state.Applier
	view    *View
	jobs    int // that the host has yet to finish
	// A halted node does nothing but wait for its jobs, and then calls afterHalt.
	isHalted  bool
	afterHalt func()
	request   *request

	incarnation
}

// An incarnation is what a node forgets when it restarts from its disk.
type incarnation struct {
	identity   identity
	membership Membership
	changedAt  uint64 // the index from which the membership holds
	peers      map[uint64]*peer
	isEmpty    bool // whether it has no keys of its own

	raft      *raft.RawNode // nil until it is a member
	lastIndex uint64
	term      *Term // while Raft has it as the leader

	startedAt, tickedAt time.Duration
	following
	logQueue
	applyQueue
	saves
	transfers
}

// A peer is what a node has heard from another of its set.
type peer struct {
	addr       string
	format     uint64
	answeredAt time.Duration // or 0
	isTroubled bool
}

// NewNode loads a node from its disk.
func NewNode(config Config) (*Node, error) {
	n := &Node{Config: config, applier: config.State.NewApplier()}
	n.Ledger.init()
	found, err := n.load(config.State)
	if err != nil {
		return nil, err
	}
	if err := n.start(found); err != nil {
		return nil, err
	}
	n.advance()
	return n, nil
}

func (n *Node) load(into *state.State) (*Loader, error) {
	inner, endSnapshot := n.NewLoader(into)
	found := NewLoader(inner)
	if err := n.Disk.Load(found); err != nil {
		return nil, err
	}
	endSnapshot()
	found.isEmpty = into.Census().Total() == 0
	return found, nil
}

func (n *Node) start(found *Loader) error {
	now := n.Host.Now()
	n.incarnation = incarnation{identity: found.identity, peers: map[uint64]*peer{}, isEmpty: found.isEmpty, startedAt: now, tickedAt: now}
	if n.identity.node == 0 {
		n.identity.node = randomID()
	}
	if !n.identity.isMember {
		return nil
	}
	return n.startRaft(found)
}

func randomID() uint64 {
	var id [8]byte
	_, _ = rand.Read(id[:])                         // never fails
	return binary.LittleEndian.Uint64(id[:])>>2 + 1 // clear of the IDs that Raft keeps for itself
}

func (n *Node) startRaft(found *Loader) (err error) {
	if err := n.checkFormat(found.membership); err != nil {
		return err
	}
	n.saved, n.storage, n.hardState = found.snapshot, found.storage, found.hardState
	n.membership, n.changedAt, n.applied = found.membership, found.changedAt, found.applied
	n.lastIndex, _ = n.storage.LastIndex() // never fails
	n.appliedTerm, _ = n.storage.Term(n.applied)
	n.isEmpty, n.nonce = n.applied == 0, randomID()
	n.raft, err = raft.NewRawNode(&raft.Config{
		ID: n.identity.node, Storage: raftStorage{n.storage, n}, Applied: n.applied,
		ElectionTick: electionTicks, HeartbeatTick: heartbeatTicks,
		AsyncStorageWrites: true, CheckQuorum: true, PreVote: true, DisableProposalForwarding: true, StepDownOnRemoval: true,
		MaxSizePerMsg: maxBatch, MaxCommittedSizePerReady: 4 * maxBatch, MaxInflightMsgs: 256, MaxInflightBytes: 16 * maxBatch,
		Logger: &raft.DefaultLogger{Logger: slog.NewLogLogger(n.Logger.Handler(), slog.LevelDebug)},
	})
	return err
}

// Tick moves the node's timers on.
func (n *Node) Tick() {
	defer n.failOnPanic()
	now := n.Host.Now()
	if n.isHalted || now-n.tickedAt < minTickGap {
		return
	}
	n.tickedAt = now
	if n.raft != nil {
		n.raft.Tick()
		n.noteRole()
		if n.term != nil {
			n.tickLeader()
		} else {
			n.tickFollower()
		}
		n.tickTransfers()
		n.compact()
	}
	n.advance()
}

// Flush has the leader act on what its ledger has taken.
func (n *Node) Flush() { n.advance() }

// advance does all that can be done without waiting. Every way into the node ends with it.
func (n *Node) advance() {
	defer n.failOnPanic()
	for more := true; more && !n.isHalted; more = n.raft != nil && n.raft.HasReady() {
		if n.raft != nil {
			n.noteRole()
			n.handleReady()
			n.applyNext()
			n.installNext()
			n.saveNext()
			n.proposeNext()
		}
		n.pollRequest()
		n.writeNext()
	}
	n.updateView()
	if n.afterHalt != nil && n.jobs == 0 {
		n.abandonSaves() // which may take one more job
	}
	if after := n.afterHalt; after != nil && n.jobs == 0 {
		n.afterHalt = nil
		n.abandonTransfers()
		after()
	}
}

func (n *Node) handleReady() {
	if !n.raft.HasReady() {
		return
	}
	ready := n.raft.Ready()
	for _, read := range ready.ReadStates {
		n.noteReadIndex(read)
	}
	for _, m := range ready.Messages {
		switch m.GetTo() {
		case raft.LocalAppendThread:
			n.queueAppend(m)
		case raft.LocalApplyThread:
			n.committed = append(n.committed, m)
		default:
			n.sendRaft(m)
		}
	}
}

// respond passes on what Raft has held back until a write or an application was done.
func (n *Node) respond(responses []*pb.Message) {
	for _, m := range responses {
		if m.GetTo() == n.identity.node {
			_ = n.raft.Step(m) // which refuses only a response from a node that has been removed
		} else {
			n.sendRaft(m)
		}
	}
	n.noteRole()
}

func (n *Node) sendRaft(m *pb.Message) {
	if m.GetType() == pb.MsgSnap {
		n.beginSending(m)
	}
	if addr := n.addrOf(m.GetTo()); addr != "" {
		n.send(addr, &Message{Kind: kindRaft, Raft: m})
	}
}

func (n *Node) send(addr string, m *Message) {
	m.From, m.FromAddr, m.Format = n.identity.node, n.Addr, n.Format
	m.IsEmpty, m.IsTroubled = n.isEmpty, n.diskTrouble() != nil
	if n.identity.isMember {
		m.Set = n.identity.set
	}
	n.Host.Send(addr, m)
}

func (n *Node) addrOf(id uint64) string {
	if m := n.membership.withID(id); m != nil {
		return m.Addr
	}
	if p := n.peers[id]; p != nil {
		return p.addr
	}
	return ""
}

// isResponsive reports whether a node has answered this one within an election timeout. That it sends
// messages is not enough: one that has moved to another address does, and receives none.
func (n *Node) isResponsive(id uint64) bool {
	p := n.peers[id]
	return id == n.identity.node || p != nil && p.answeredAt != 0 && n.Host.Now()-p.answeredAt < electionTimeout
}

func (n *Node) run(lane Lane, job func() (then func())) {
	n.jobs++
	n.Host.Run(lane, func() func() {
		then := job()
		return func() {
			defer n.failOnPanic()
			n.jobs--
			then()
			n.advance()
		}
	})
}

// ErrStopped is why a node that is stopping or restarting does not do what it was asked.
var ErrStopped = errors.New("the node is stopping or reloading its data")

// Halt stops the node, and calls done once it has no job left.
func (n *Node) Halt(done func()) {
	n.halt(done)
	n.advance()
}

func (n *Node) halt(after func()) {
	if n.term != nil {
		n.Ledger.close()
		n.term = nil
	}
	n.isHalted, n.afterHalt = true, after
	n.endRequest(ErrStopped)
}

func (n *Node) fail(err error) {
	if !n.isHalted {
		n.halt(nil)
	}
	n.Host.Fail(err)
}

// failOnPanic is deferred. Raft panics at a message that contradicts its log, and the node may be
// running on the goroutine of a connection, which would recover and let it go on half changed.
func (n *Node) failOnPanic() {
	if cause := recover(); cause != nil {
		n.Logger.Error("the node has panicked", "cause", cause, "stack", string(debug.Stack()))
		n.fail(fmt.Errorf("replication cannot go on: %v", cause))
		n.updateView()
	}
}

// restart goes back to what the disk holds, as after a crash.
func (n *Node) restart() {
	if n.isHalted {
		return
	}
	n.Logger.Warn("reloading the data, as this node executed writes that it cannot commit")
	n.Ledger.generation.Add(1)
	n.halt(func() {
		n.run(ApplyLane, func() func() {
			var found *Loader
			err := n.replaceState(func(loaded *state.State) (err error) {
				found, err = n.load(loaded)
				return err
			})
			return func() { n.endRestart(found, err) }
		})
	})
}

// replaceState drops the old state first, or memory would have to hold both.
func (n *Node) replaceState(load func(*state.State) error) error {
	n.State.Swap(state.New())
	loaded := state.New()
	if err := load(loaded); err != nil {
		return err
	}
	n.State.Swap(loaded)
	return nil
}

func (n *Node) endRestart(found *Loader, err error) {
	if err == nil && n.afterHalt == nil { // or else it has been told to stop meanwhile
		n.Ledger.abandon()
		err = n.start(found)
		n.isHalted = err != nil
	}
	if err != nil {
		n.fail(err)
	}
}
