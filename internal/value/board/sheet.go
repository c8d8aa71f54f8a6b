package board

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/rankd/rankd/internal/base/paged"
	"github.com/rankd/rankd/internal/value/hash"
	"github.com/rankd/rankd/internal/value/zset"
)

// A Place is a group of a dimension. The zero Place is the main ranking, which has all events.
type Place struct {
	Dimension string
	Group     []byte
}

func (p Place) isMain() bool { return p.Dimension == "" }

func (p Place) compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Dimension, other.Dimension), bytes.Compare(p.Group, other.Group))
}

// A sheet is the rankings of some events: the main one, and one for each group. Buckets and folds are
// sheets, so whatever is done to periods is done to their groups by the same code. The zero sheet is empty.
type sheet struct {
	set   zset.Shared
	annex *annex // nil without groups and details, so that other boards pay one word
}

type annex struct {
	partitions []*partition // none is empty
	details    hash.Hash    // by detailKey
}

// A holding is what a member has in one place.
type holding struct {
	Place
	zset.Entry
	detail []byte
}

// noSheet is what is missing reads as. Nothing may write to it.
var noSheet sheet

func (s *sheet) partitions() []*partition {
	if s.annex == nil {
		return nil
	}
	return s.annex.partitions
}

func (s *sheet) editAnnex() *annex {
	if s.annex == nil {
		s.annex = new(annex)
	}
	return s.annex
}

// tidy lets go of the parts that have become empty.
func (s *sheet) tidy() {
	if a := s.annex; a != nil {
		a.partitions = slices.DeleteFunc(a.partitions, func(p *partition) bool { return p.members.len() == 0 })
		if len(a.partitions) == 0 && a.details.Len() == 0 {
			s.annex = nil
		}
	}
}

// partition returns nil if the dimension has no groups here.
func (s *sheet) partition(dimension string) *partition {
	for _, p := range s.partitions() {
		if p.dimension == dimension {
			return p
		}
	}
	return nil
}

// setAt returns the ranking of a place for reading.
func (s *sheet) setAt(p Place) *zset.Shared {
	if p.isMain() {
		return &s.set
	}
	if part := s.partition(p.Dimension); part != nil {
		if id, found := part.names.Find(p.Group); found {
			return &part.groups.At(id).set
		}
	}
	return &noSheet.set
}

// len returns the number of holdings.
func (s *sheet) len() int {
	n := s.set.Len()
	for _, p := range s.partitions() {
		n += p.members.len()
	}
	return n
}

func (s *sheet) has(id zset.ID) bool {
	return s.set.Has(id) || slices.ContainsFunc(s.partitions(), func(p *partition) bool { return p.members.has(id) })
}

// eachMember visits the members of the holdings from one number up to another. It visits one that is in the
// main ranking only for that, but may repeat others.
func (s *sheet) eachMember(from, to int, visit func(zset.ID)) {
	n := s.set.Len()
	for e := range s.set.Range(min(from, n), min(to, n)) {
		visit(e.ID)
	}
	for _, p := range s.partitions() {
		from, to, n = from-n, to-n, p.members.len()
		for i := max(from, 0); i < min(to, n); i++ {
			if id := p.members.at(i).member; !s.set.Has(id) {
				visit(id)
			}
		}
	}
}

// sets yields each place that has members.
func (s *sheet) sets(yield func(Place, *zset.Shared) bool) {
	if s.set.Len() > 0 && !yield(Place{}, &s.set) {
		return
	}
	for _, p := range s.partitions() {
		for id := range p.names.All {
			if !yield(p.place(id), &p.groups.At(id).set) {
				return
			}
		}
	}
}

// appendHoldings appends a member's, whose bytes are valid until the sheet changes.
func (s *sheet) appendHoldings(list []holding, id zset.ID) []holding {
	if e, found := s.set.Get(id); found {
		list = append(list, holding{Entry: e, detail: s.detail(Place{}, id)})
	}
	for _, p := range s.partitions() {
		p.members.each(id, func(group zset.ID) {
			e, _ := p.groups.At(group).set.Get(id)
			list = append(list, holding{p.place(group), e, s.detail(p.place(group), id)})
		})
	}
	return list
}

// holdings returns a member's in the order of their places, and they stay valid.
func (s *sheet) holdings(id zset.ID) []holding {
	list := s.appendHoldings(nil, id)
	for i, h := range list {
		list[i].Group, list[i].detail = bytes.Clone(h.Group), bytes.Clone(h.detail)
	}
	slices.SortFunc(list, holding.comparePlace)
	return list
}

func (h holding) comparePlace(other holding) int { return h.compare(other.Place) }

func appendDetailKey(key []byte, p Place, id zset.ID) []byte {
	key = binary.LittleEndian.AppendUint32(key, id)
	if p.isMain() {
		return key
	}
	return append(append(append(key, p.Dimension...), ':'), p.Group...)
}

func (s *sheet) hasDetails() bool { return s.annex != nil && s.annex.details.Len() > 0 }

// detail returns nil if there is none.
func (s *sheet) detail(p Place, id zset.ID) []byte {
	if !s.hasDetails() {
		return nil
	}
	if detail, found := s.annex.details.Get(appendDetailKey(make([]byte, 0, 64), p, id)); found {
		return detail
	}
	return nil
}

func (s *sheet) setDetail(p Place, id zset.ID, detail []byte) {
	switch {
	case len(detail) > 0:
		s.editAnnex().details.Set(appendDetailKey(make([]byte, 0, 64), p, id), detail)
	case s.hasDetails():
		s.annex.details.Remove(appendDetailKey(make([]byte, 0, 64), p, id))
	}
}

// details yields them all, in holdings that lack their scores.
func (s *sheet) details(yield func(holding) bool) {
	if !s.hasDetails() {
		return
	}
	for key, detail := range s.annex.details.From(0) {
		dimension, group, _ := bytes.Cut(key[4:], []byte(":"))
		if !yield(holding{Place{string(dimension), group}, zset.Entry{ID: binary.LittleEndian.Uint32(key)}, detail}) {
			return
		}
	}
}

// dropDimension returns a sheet of what it takes out.
func (s *sheet) dropDimension(dimension string) (dropped sheet) {
	p := s.partition(dimension)
	if p == nil {
		return dropped
	}
	for i := 0; i < p.members.len() && s.hasDetails(); i++ {
		m := p.members.at(i)
		s.setDetail(p.place(m.group), m.member, nil)
	}
	s.annex.partitions = slices.DeleteFunc(s.annex.partitions, func(other *partition) bool { return other == p })
	s.tidy()
	return p.asSheet()
}

// clone returns an independent sheet that shares all that is large.
func (s *sheet) clone() sheet {
	c := sheet{set: s.set.Clone()}
	if s.annex != nil {
		c.annex = &annex{details: s.annex.details.Clone()}
		for _, p := range s.annex.partitions {
			c.annex.partitions = append(c.annex.partitions, p.clone())
		}
	}
	return c
}

func (s *sheet) release() {
	s.set.Release()
	if s.annex != nil {
		for _, p := range s.annex.partitions {
			p.release()
		}
		s.annex.details.Release()
		s.annex = nil
	}
}

func (s *sheet) size() int {
	size := s.set.Size()
	if a := s.annex; a != nil {
		size += paged.SizeOf(a) + paged.SliceSize(a.partitions) + a.details.Size()
		for _, p := range a.partitions {
			size += p.size()
		}
	}
	return size
}
