package board

import (
	"slices"

	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/hashindex"
	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/base/precise"
	"github.com/rankd/rankd/internal/value/zset"
)

// A partition is the groups of one dimension in one sheet. They may be a million of five, so all of
// it lies in copy-on-write pages, and a group's set is cloned only when it is next written to.
type partition struct {
	dimension string
	names     zset.Names         // of the groups
	groups    paged.Array[group] // by the ID of a name
	// sums ranks those names, but only once it is read. Until then a group whose sum changes is
	// noted in unranked, so that it costs one move however many events it takes.
	sums     zset.Shared
	unranked []zset.ID
	members  memberships
	owner    *owner
}

type group struct {
	set        zset.Shared
	sum        precise.Sum
	isUnranked bool
	// owner is the one partition that may modify set. Any other shares it with a clone.
	owner *owner
}

func newPartition(dimension string) *partition {
	return &partition{
		dimension: dimension, groups: dict.MakeColumn[group](), owner: new(owner),
		members: memberships{pairs: dict.MakeColumn[membership]()},
	}
}

func (p *partition) place(id zset.ID) Place { return Place{p.dimension, p.names.Name(id)} }

func (p *partition) byName() zset.Order { return zset.Order{Names: &p.names} }

func (p *partition) asSheet() sheet { return sheet{annex: &annex{partitions: []*partition{p}}} }

// edit returns a group for writing, which may be new.
func (p *partition) edit(id zset.ID) *group {
	g := p.groups.Extend(id)
	if g.owner != p.owner {
		g.set, g.owner = g.set.Clone(), p.owner
	}
	return g
}

// drop frees a group that has lost its last member.
func (p *partition) drop(id zset.ID) {
	*p.groups.Edit(id) = group{}
	if len(p.unranked) > 2*p.names.Len() { // or groups that come and go would pile up there
		p.rankSums(len(p.unranked))
	}
	p.byName().Delete(&p.sums, id)
	freed := p.names.Forget(id)
	if freed != dict.None {
		p.groups.Truncate(freed)
	}
}

// rankSums brings up to limit groups up to date in sums.
func (p *partition) rankSums(limit int) {
	rest := max(len(p.unranked)-limit, 0)
	for _, id := range p.unranked[rest:] {
		if p.names.Has(id) && p.groups.At(id).isUnranked {
			g := p.groups.Edit(id)
			g.isUnranked = false
			p.byName().Put(&p.sums, zset.Entry{ID: id, Score: g.sum.Float()})
		}
	}
	p.unranked = p.unranked[:rest]
	if rest == 0 && cap(p.unranked) > unnoticed {
		p.unranked = nil
	}
}

// clone also shares the groups' sets, which nobody may clone concurrently; see [Board.Copy].
func (p *partition) clone() *partition {
	p.owner = new(owner)
	return &partition{p.dimension, p.names.Clone(), p.groups.Clone(), p.sums.Clone(), slices.Clone(p.unranked), p.members.clone(), new(owner)}
}

func (p *partition) release() {
	p.names.Release()
	p.groups.Release()
	p.sums.Release()
	p.members.index.Release()
	p.members.pairs.Release()
}

func (p *partition) size() int {
	return paged.SizeOf(p) + p.names.Size() + p.groups.Size() + p.sums.Size() + paged.SliceSize(p.unranked) +
		p.members.index.Size() + p.members.pairs.Size() +
		p.names.Estimate(extraSamples, func(id zset.ID) int { return p.groups.At(id).set.Size() })
}

// memberships find a member's groups without a look at the others.
type memberships struct {
	index hashindex.Index         // by member, to the number of a pair
	pairs paged.Array[membership] // without gaps
}

type membership struct{ member, group zset.ID }

func (m *memberships) len() int            { return m.index.Len() }
func (m *memberships) at(i int) membership { return *m.pairs.At(uint32(i)) }

// HashAll makes memberships the [hashindex.Keys] of their index.
func (m *memberships) HashAll(numbers []uint32, hashes []uint64) {
	for i, n := range numbers {
		hashes[i] = zset.HashID(m.pairs.At(n).member)
	}
}

// find returns the number of a member's pair whose group is wanted.
func (m *memberships) find(member zset.ID, isWanted func(group zset.ID) bool) (n uint32, found bool) {
	return m.index.Find(zset.HashID(member), func(n uint32) bool {
		pair := m.pairs.At(n)
		return pair.member == member && isWanted(pair.group)
	})
}

// first returns any one of a member's groups.
func (m *memberships) first(member zset.ID) (group zset.ID, found bool) {
	n, found := m.find(member, func(zset.ID) bool { return true })
	if !found {
		return 0, false
	}
	return m.pairs.At(n).group, true
}

func (m *memberships) has(member zset.ID) bool {
	_, found := m.first(member)
	return found
}

func (m *memberships) each(member zset.ID, visit func(group zset.ID)) {
	m.find(member, func(group zset.ID) bool {
		visit(group)
		return false
	})
}

func (m *memberships) add(member, group zset.ID) {
	n := uint32(m.len())
	*m.pairs.Extend(n) = membership{member, group}
	m.index.Insert(zset.HashID(member), n, m)
}

// remove takes out a pair that is there.
func (m *memberships) remove(member, group zset.ID) {
	n, _ := m.find(member, func(other zset.ID) bool { return other == group })
	m.index.Remove(zset.HashID(member), n, m)
	last := uint32(m.len())
	if n != last {
		m.index.Replace(zset.HashID(m.pairs.At(last).member), last, n)
	}
	dict.Follow(&m.pairs, n, last)
}

func (m *memberships) clone() memberships { return memberships{m.index.Clone(), m.pairs.Clone()} }
