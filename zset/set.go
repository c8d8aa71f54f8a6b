// Package zset is a sorted set: members, which are arbitrary bytes, ordered by a
// score and then by their bytes, as in Redis. A rank is a position in that order,
// counted from 0.
//
// A small set is one packed list. A large one is a dictionary and a counted B+ tree,
// in copy-on-write pages, with no Go pointer per member.
//
// A [Set] may be read by many goroutines at once, but needs outside locking when it
// is written or cloned. A member that a method hands out must not be modified, and
// is valid until the set changes.
package zset

import (
	"iter"

	"github.com/rankd/rankd/internal/value/zset"
)

// MaxLen is the most members that a set can hold.
const MaxLen = zset.MaxLen

// A Set is a sorted set. The zero Set is empty and ready to use.
type Set zset.Set

func (s *Set) inner() *zset.Set { return (*zset.Set)(s) }

// Len returns the number of members.
func (s *Set) Len() int { return s.inner().Len() }

// Add sets the score of a member, in O(log n), and reports whether it is new.
// It copies the member, and panics if score is NaN.
func (s *Set) Add(member []byte, score float64) (added bool) { return s.inner().Add(member, score) }

// Remove takes out a member, in O(log n), and reports whether it was there.
func (s *Set) Remove(member []byte) (found bool) { return s.inner().Remove(member) }

// RemoveRange takes out the members with ranks in [from, to), which must lie within the set.
func (s *Set) RemoveRange(from, to int) { s.inner().RemoveRange(from, to) }

// Score returns the score of a member, in O(1).
func (s *Set) Score(member []byte) (score float64, found bool) { return s.inner().Score(member) }

// Rank returns the rank and score of a member, in O(log n).
func (s *Set) Rank(member []byte) (rank int, score float64, found bool) {
	return s.inner().Rank(member)
}

// At returns the member with a rank, in O(log n). It panics if there is none.
func (s *Set) At(rank int) (member []byte, score float64) { return s.inner().At(rank) }

// CountBelow returns how many members have a lower score, in O(log n). So those with
// scores from a to b have the ranks in [CountBelow(a), CountThrough(b)).
func (s *Set) CountBelow(score float64) int { return s.inner().CountBelow(score) }

// CountThrough returns how many members have this score or a lower one, in O(log n).
func (s *Set) CountThrough(score float64) int { return s.inner().CountThrough(score) }

// All yields every member with its score, from the lowest.
func (s *Set) All() iter.Seq2[[]byte, float64] { return s.inner().All() }

// Ascend yields the members with ranks in [from, to), from the lowest. The range must
// lie within the set, and the set must not change meanwhile.
func (s *Set) Ascend(from, to int) iter.Seq2[[]byte, float64] { return s.inner().Ascend(from, to) }

// Descend yields the same members as [Set.Ascend], from the highest.
func (s *Set) Descend(from, to int) iter.Seq2[[]byte, float64] { return s.inner().Descend(from, to) }

// Clone returns an independent copy, in microseconds per million members. The two share
// their pages, and whichever first writes to a page copies it.
func (s *Set) Clone() *Set { return (*Set)(s.inner().Clone()) }
