package replica

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/rankd/rankd/internal/base/codec"
)

// A Suffrage is whether a member votes. The numbers are part of the file format.
type Suffrage uint8

// While one voter replaces another, decisions need a majority both with and without that change.
const (
	Learner Suffrage = iota
	Voter
	Joining
	Leaving
	suffrages
)

func (s Suffrage) String() string { return [...]string{"learner", "voter", "joining", "leaving"}[s] }

// A Member is a node of a set. Two share an address while a new one replaces a lost one.
type Member struct {
	ID       uint64
	Addr     string
	Suffrage Suffrage
}

// A Membership is who is in a set. An entry that changes it holds the whole result.
// It is never modified.
type Membership struct {
	Members []Member
	// Format is the one that records may be written in.
	Format uint64
	// IsForming holds writes back until every first member has the data.
	IsForming bool
}

// MaxMembers is far more than is of any use.
const MaxMembers = 15

// CheckAddr returns why a node cannot have an address, or nil.
func CheckAddr(addr string) error {
	host, port, err := net.SplitHostPort(addr)
	number, portErr := strconv.ParseUint(port, 10, 16)
	isOdd := func(r rune) bool { return r <= ' ' || r > '~' || r == ',' || r == '=' }
	if err != nil || portErr != nil || number == 0 || host == "" || len(host) > 253 || strings.ContainsFunc(host, isOdd) {
		return fmt.Errorf("%.80q is not a host and a port, such as 10.0.0.1:6379", addr)
	}
	if ip := net.ParseIP(host); ip != nil && ip.IsUnspecified() {
		return fmt.Errorf("%s is no address that another node could reach", addr)
	}
	return nil
}

func (m Membership) find(matches func(Member) bool) *Member {
	if i := slices.IndexFunc(m.Members, matches); i >= 0 {
		return &m.Members[i]
	}
	return nil
}

func (m Membership) withID(id uint64) *Member {
	return m.find(func(member Member) bool { return member.ID == id })
}

func (m Membership) at(addr string, suffrage Suffrage) *Member {
	return m.find(func(member Member) bool { return member.Addr == addr && member.Suffrage == suffrage })
}

func (m Membership) hasAddr(addr string) bool {
	return m.find(func(member Member) bool { return member.Addr == addr }) != nil
}

func (m Membership) ids(suffrages ...Suffrage) (ids []uint64) {
	for _, member := range m.Members {
		if slices.Contains(suffrages, member.Suffrage) {
			ids = append(ids, member.ID)
		}
	}
	return ids
}

func (m Membership) isJoint() bool { return m.ids(Joining, Leaving) != nil }

// hasQuorum reports whether some nodes are enough to commit an entry.
func (m Membership) hasQuorum(ids []uint64) bool {
	isMajorityOf := func(voters []uint64) bool {
		all := len(voters)
		return 2*len(slices.DeleteFunc(voters, func(id uint64) bool { return !slices.Contains(ids, id) })) > all
	}
	return isMajorityOf(m.ids(Voter, Joining)) && isMajorityOf(m.ids(Voter, Leaving))
}

func (m Membership) without(id uint64) Membership {
	m.Members = slices.DeleteFunc(slices.Clone(m.Members), func(member Member) bool { return member.ID == id })
	return m
}

// with adds a member, or replaces the one that has its ID.
func (m Membership) with(member Member) Membership {
	m = m.without(member.ID)
	m.Members = append(m.Members, member)
	slices.SortStableFunc(m.Members, func(a, b Member) int { return strings.Compare(a.Addr, b.Addr) })
	return m
}

// afterJoint returns the membership once a replacement is complete.
func (m Membership) afterJoint() Membership {
	for _, member := range m.Members {
		switch member.Suffrage {
		case Joining:
			m = m.with(Member{member.ID, member.Addr, Voter})
		case Leaving:
			m = m.without(member.ID)
		}
	}
	return m
}

func (m Membership) confState() *pb.ConfState {
	cs := &pb.ConfState{Voters: m.ids(Voter, Joining), Learners: m.ids(Learner), AutoLeave: new(m.isJoint())}
	if m.isJoint() {
		cs.VotersOutgoing = m.ids(Voter, Leaving)
	}
	return cs
}

func (m Membership) encode(e *codec.Encoder) {
	e.Uint(m.Format)
	e.Bool(m.IsForming)
	e.Uint(uint64(len(m.Members)))
	for _, member := range m.Members {
		e.Uint(member.ID)
		e.Bytes([]byte(member.Addr))
		e.Uint(uint64(member.Suffrage))
	}
}

func decodeMembership(d *codec.Decoder) Membership {
	m := Membership{Format: d.Uint(), IsForming: d.Bool()}
	for range d.Below(2*MaxMembers + 1) {
		m.Members = append(m.Members, Member{d.Uint(), string(d.Bytes()), Suffrage(d.Below(int(suffrages)))})
	}
	return m
}

func (m Membership) String() string {
	words := make([]string, len(m.Members))
	for i, member := range m.Members {
		words[i] = fmt.Sprintf("%s (%v)", member.Addr, member.Suffrage)
	}
	return strings.Join(words, ", ")
}
