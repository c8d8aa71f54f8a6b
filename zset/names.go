package zset

import "github.com/rankd/rankd/internal/value/zset"

// Names is a dictionary of members that several sets share, such as the daily and weekly
// rankings of the same players. Each name is stored once, and stays as long as the Names.
// A Names and its sets are one unit for locking.
type Names zset.Names

// An ID stands for a member of a [Names], in all of its sets.
type ID = zset.ID

// An Entry is a member of a set over shared names.
type Entry struct {
	ID    ID
	Score float64
	Tie   uint64 // see [OrderedTies]
}

// Ties says how a set orders members with equal scores.
type Ties zset.Ties

// The ways to order equal scores.
const (
	NoTies      = Ties(zset.NoTies)      // by member
	OrderedTies = Ties(zset.OrderedTies) // by [Entry.Tie] first, for 8 more bytes an entry
)

// NewNames returns an empty dictionary.
func NewNames() *Names { return new(Names) }

// Add returns the ID of a member, giving it one if it is new.
func (n *Names) Add(member []byte) (id ID, added bool) { return (*zset.Names)(n).Add(member) }

// NewSet returns an empty set over these names.
func (n *Names) NewSet(ties Ties) *Set {
	return (*Set)(zset.Order{Names: (*zset.Names)(n), Ties: zset.Ties(ties)}.NewSet())
}

// Put adds or replaces an entry of a set that came from [Names.NewSet]. It panics if
// the score is NaN.
func (s *Set) Put(e Entry) { s.inner().Put(zset.Entry(e)) }
