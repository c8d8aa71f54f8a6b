package zset

import (
	"math"
	"slices"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/packed"
)

// MaxLen is the most members that a set can hold.
const MaxLen = 1 << 30

// A Set is a sorted set. The zero Set is empty and ready to use.
type Set struct {
	small small // the members, while large is nil
	large *large
}

// A large is one of the other forms. It lies inside what it points to, so that it costs no
// cache miss, and spares each small set the word that an interface would take.
type large struct {
	*tree
	array *array // only in the view of a [Shared] set
}

func (l *large) count() int {
	if l.tree == nil {
		return l.array.len()
	}
	return l.len
}

// tree returns nil unless the set is one.
func (s *Set) tree() *tree {
	if s.large == nil {
		return nil
	}
	return s.large.tree
}

// Len returns the number of members.
func (s *Set) Len() int {
	if s.large != nil {
		return s.large.count()
	}
	return s.small.Len()
}

// Score returns the score of a member, in O(1).
func (s *Set) Score(member []byte) (score float64, found bool) {
	if s.large == nil {
		_, score, found = s.small.find(member)
		return score, found
	}
	if s.large.tree == nil {
		_, score, found = s.large.array.find(member)
		return score, found
	}
	at := s.large.find(member)
	if at == nowhere {
		return 0, false
	}
	return s.large.shownAt(at), true
}

// Scores sets scores[i] to the score of members[i], or to NaN if it is absent.
// On a large set it is several times faster than Score in a loop.
func (s *Set) Scores(members [][]byte, scores []float64) {
	if s.tree() == nil {
		for i, member := range members {
			var found bool
			scores[i], found = s.Score(member)
			if !found {
				scores[i] = math.NaN()
			}
		}
		return
	}
	var found dict.Batch
	var places [cpucache.Batch]place
	var lines cpucache.Lines
	for batch := range slices.Chunk(members, cpucache.Batch) {
		s.large.placesOf(&lines, s.large.names.FindAll(&found, batch), places[:])
		s.large.scoresAt(&lines, places[:len(batch)], scores)
		scores = scores[len(batch):]
	}
}

// Rank returns the rank and score of a member, in O(log n).
func (s *Set) Rank(member []byte) (rank int, score float64, found bool) {
	if s.large == nil {
		return s.small.find(member)
	}
	if s.large.tree == nil {
		return s.large.array.find(member)
	}
	at := s.large.find(member)
	if at == nowhere {
		return 0, 0, false
	}
	return s.large.rankAt(at), s.large.shownAt(at), true
}

// Add sets the score of a member, in O(log n), and reports whether it is new.
// It panics if score is NaN.
func (s *Set) Add(member []byte, score float64) (added bool) {
	s.Update(member, func(_ float64, found bool) (float64, bool) {
		added = !found
		return score, true
	})
	return added
}

// Update looks a member up and lets decide choose its score, or return false to
// leave the set as it is. It panics if the chosen score is NaN.
func (s *Set) Update(member []byte, decide func(old float64, found bool) (score float64, store bool)) {
	if s.large != nil {
		s.large.update(member, decide)
		return
	}
	rank, old, found := s.small.find(member)
	score, store := decide(old, found)
	if !store || found && score == old {
		return
	}
	mustBeNumber(score)
	switch {
	case found:
		s.small.move(rank, member, score)
	case s.small.HasRoom(member):
		s.small.insert(member, score)
	default:
		s.unpack()
		s.Add(member, score)
	}
}

func mustBeNumber(score float64) {
	if math.IsNaN(score) {
		panic("zset: score is NaN")
	}
}

// Remove takes out a member, in O(log n), and reports whether it was there.
func (s *Set) Remove(member []byte) (found bool) {
	if s.large == nil {
		rank, _, found := s.small.find(member)
		if found {
			s.small.Delete(rank, 1)
		}
		return found
	}
	at := s.large.find(member)
	if at == nowhere {
		return false
	}
	parent, position := s.large.positionOf(at)
	s.large.removeRun(parent, position, 1)
	s.repack()
	return true
}

// RemoveRange takes out the members with ranks in [from, to), which must lie
// within the set. It costs O(log n) plus the lesser of what goes and what stays.
func (s *Set) RemoveRange(from, to int) {
	s.checkRange(from, to)
	switch {
	case from == to:
	case s.large == nil:
		s.small.Delete(from, to-from)
	case to-from > s.Len()/2 && !s.large.sharesNames:
		rest := NewBuilder()
		rest.addRange(s, 0, from)
		rest.addRange(s, to, s.Len())
		kept := rest.Build()
		s.Release()
		*s = kept
	default:
		s.large.removeRange(from, to)
		s.repack()
	}
}

// Clone returns an independent copy. That of a large set shares its pages, and
// whichever of the two first writes to a page copies it.
func (s *Set) Clone() *Set {
	if s.large == nil {
		return &Set{small: small{s.small.Clone()}}
	}
	if s.large.tree == nil {
		return &Set{large: s.large.array.clone().asLarge()}
	}
	names := s.large.names.Clone()
	return &Set{large: s.large.clone(&names).asLarge()}
}

// IsAsCloned reports whether the set is known to be as it was when a clone was made.
func (s *Set) IsAsCloned(clone *Set) bool {
	if t, other := s.tree(), clone.tree(); t != nil && other != nil {
		return t.isAsCloned(other)
	}
	return s.large == clone.large && s.small.IsCopyOf(clone.small.List)
}

// Release empties a set that is no longer needed. It is optional, but once a
// clone is released its original stops copying pages. A set over shared names
// must not be released, unless it is a clone.
func (s *Set) Release() {
	if t := s.tree(); t != nil {
		t.names.Release()
		t.release()
	} else if s.large != nil {
		s.large.array.order.Names.Release()
	}
	*s = Set{}
}

// unpack changes a small set to the large form.
func (s *Set) unpack() {
	b := Builder{page: newPage(), tree: newTree(newDict())}
	b.addRange(s, 0, s.Len())
	*s = b.finish()
}

// repack changes a large set that has shrunk to the small form.
func (s *Set) repack() {
	if s.Len() <= packed.Repack {
		s.pack()
	}
}

// pack changes a large set to the small form, if its members allow.
func (s *Set) pack() {
	if s.large.sharesNames || s.Len() > packed.MaxEntries {
		return
	}
	p, n := newPage(), 0
	defer p.release()
	for member, score := range s.All() {
		p.members[n], p.scores[n] = member, score
		n++
	}
	if list, fits := makeSmall(p.members[:n], p.scores[:]); fits {
		s.Release()
		s.small = list
	}
}
