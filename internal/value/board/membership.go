package board

import (
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/hashindex"
	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/value/zset"
)

// memberships find a member's groups without a look at the others, and any one of those in O(1).
//
// The index has a member's first pair under the member alone. Any further ones are linked to that, and
// are there under the member and the group. Most members have one group, and take no room for links.
type memberships struct {
	index hashindex.Index         // to the number of a pair
	pairs paged.Array[membership] // without gaps
	links paged.Array[link]       // by the number of a pair, where any is needed
}

type membership struct{ member, group zset.ID }

// A link has the numbers of the pairs on either side, plus 1, or 0 for none.
type link struct{ previous, next uint32 }

func makeMemberships() memberships {
	return memberships{pairs: dict.MakeColumn[membership](), links: dict.MakeColumn[link]()}
}

func (m *memberships) len() int            { return m.index.Len() }
func (m *memberships) at(i int) membership { return *m.pairs.At(uint32(i)) }

func (m *memberships) linkOf(n uint32) link {
	if !m.links.Has(n) {
		return link{}
	}
	return *m.links.At(n)
}

func (m *memberships) setLink(n uint32, l link) {
	if l != m.linkOf(n) {
		*m.links.Extend(n) = l
	}
}

// repoint has the pairs on either side of a link point to others: the one before to next, and the one after to previous.
func (m *memberships) repoint(around, to link) {
	if around.previous != 0 {
		m.links.Extend(around.previous - 1).next = to.next
	}
	if around.next != 0 {
		m.links.Edit(around.next - 1).previous = to.previous
	}
}

func (p membership) hash() uint64 {
	return zset.HashID(p.member) ^ zset.HashID(p.group+1)*0xff51afd7ed558ccd
}

func (m *memberships) hashOf(n uint32) uint64 {
	if m.linkOf(n).previous == 0 {
		return zset.HashID(m.pairs.At(n).member)
	}
	return m.pairs.At(n).hash()
}

// HashAll makes memberships the [hashindex.Keys] of their index.
func (m *memberships) HashAll(numbers []uint32, hashes []uint64) {
	for i, n := range numbers {
		hashes[i] = m.hashOf(n)
	}
}

func (m *memberships) firstPair(member zset.ID) (n uint32, found bool) {
	return m.index.Find(zset.HashID(member), func(n uint32) bool { return m.pairs.At(n).member == member && m.linkOf(n).previous == 0 })
}

// first returns any one of a member's groups.
func (m *memberships) first(member zset.ID) (group zset.ID, found bool) {
	n, found := m.firstPair(member)
	if !found {
		return 0, false
	}
	return m.pairs.At(n).group, true
}

func (m *memberships) has(member zset.ID) bool {
	_, found := m.firstPair(member)
	return found
}

func (m *memberships) each(member zset.ID, visit func(group zset.ID)) {
	for n, found := m.firstPair(member); found; {
		visit(m.pairs.At(n).group)
		next := m.linkOf(n).next
		n, found = next-1, next != 0
	}
}

func (m *memberships) add(member, group zset.ID) {
	n := uint32(m.len())
	*m.pairs.Extend(n) = membership{member, group}
	if first, found := m.firstPair(member); found {
		l := link{first + 1, m.linkOf(first).next}
		m.setLink(n, l)
		m.repoint(l, link{n + 1, n + 1})
	}
	m.index.Insert(m.hashOf(n), n, m)
}

// remove takes out a pair that is there.
func (m *memberships) remove(member, group zset.ID) {
	first, _ := m.firstPair(member)
	n, pair := first, membership{member, group}
	if *m.pairs.At(first) != pair {
		n, _ = m.index.Find(pair.hash(), func(n uint32) bool { return *m.pairs.At(n) == pair })
	} else if next := m.linkOf(first).next; next != 0 { // which takes its place
		n = next - 1
		*m.pairs.Edit(first) = *m.pairs.At(n)
	}
	m.index.Remove(m.hashOf(n), n, m)
	m.repoint(m.linkOf(n), m.linkOf(n))

	last := uint32(m.len())
	if n != last {
		m.index.Replace(m.hashOf(last), last, n)
		m.setLink(n, m.linkOf(last))
		m.repoint(m.linkOf(n), link{n + 1, n + 1})
	}
	dict.Follow(&m.pairs, n, last)
	m.links.Truncate(last)
}

func (m *memberships) clone() memberships {
	return memberships{m.index.Clone(), m.pairs.Clone(), m.links.Clone()}
}

func (m *memberships) release() {
	m.index.Release()
	m.pairs.Release()
	m.links.Release()
}

func (m *memberships) size() int { return m.index.Size() + m.pairs.Size() + m.links.Size() }
