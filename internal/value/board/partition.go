package board

import (
	"slices"

	"github.com/rankd/rankd/internal/base/dict"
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
		members: makeMemberships(),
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
	p.members.release()
}

func (p *partition) size() int {
	return paged.SizeOf(p) + p.names.Size() + p.groups.Size() + p.sums.Size() + paged.SliceSize(p.unranked) +
		p.members.size() +
		p.names.Estimate(extraSamples, func(id zset.ID) int { return p.groups.At(id).set.Size() })
}
