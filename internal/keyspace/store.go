// Package keyspace holds the databases: keys, their values and deadlines, and
// the locks that make commands atomic. It does not look inside values.
//
// # Stripes and claims
//
// A key's lock name is its bytes before the first '@'. Lock names hash to one of
// 64 stripes, and a stripe is a mutex with its own table for each database. A
// [Tx] locks the stripes of all its keys up front, in ascending order.
//
// Strangers share a stripe, which does no harm for the microsecond that most
// commands take. A command that will take long steps aside: it turns its stripes
// into claims on just its own lock names, and from then on holds a stripe only
// while it touches a table. Whoever finds a claim in the way lets go of every
// stripe before waiting for it, so there is no cycle to deadlock on.
//
// A mutex per key would need no second step, but would cost every command a
// second lock, and every key its bytes.
//
// # The log
//
// A transaction gathers a record of its changes, and appends it to the log before
// it lets go of their keys. So the log has the changes to any key in their true
// order. A reply may leave once the log has settled up to [Tx.Observed].
//
// # Time
//
// Instants are Unix milliseconds. A key expires once the clock is past its
// deadline, and is removed when it is next touched or swept.
package keyspace

import (
	"bytes"
	"hash/maphash"
	"iter"
	"math/bits"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/cpu"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/tidy"
)

// Databases is the number of databases.
const Databases = 16

// A Value is what a key holds. It is a pointer.
type Value interface {
	// Type returns the name that TYPE gives.
	Type() string
	// Len returns the number of members.
	Len() int
	// Clone returns an independent copy, cheaply whatever the size.
	Clone() Value
	// Release tells a clone that it is no longer needed.
	Release()
	// Encode writes the value to a snapshot. It may run while others read it.
	Encode(*codec.Encoder)
}

// stripeCount makes a set of stripes fit a machine word.
const (
	stripeBits  = 6
	stripeCount = 1 << stripeBits
)

// A Store is the state of a server. All access goes through a [Tx].
type Store struct {
	seed      maphash.Seed
	log       Log
	isLarge   atomic.Bool
	broadcast atomic.Pointer[Watcher]
	stripes   [stripeCount]stripe
}

type stripe struct {
	_ cpu.CacheLinePad
	// Every command uses these, so they lie together.
	mu      sync.Mutex
	usedAt  int64                    // the instant of its latest holder, or anyTime
	written int64                    // the log's position after the latest change to any key here
	cut     *stripeCut               // while a snapshot has yet to save this stripe
	claims  tidy.Map[string, *claim] // by lock name
	tables  [Databases]*table        // nil where there are no keys

	listeners      tidy.Map[DBKey, *listeners]
	suffixed       tidy.Map[DBKey, *views] // by lock name
	spareListeners *listeners              // the latest to fall idle, for the next key to use
	expired        int64
}

// NewStore returns a store with no keys.
func NewStore() *Store { return &Store{seed: maphash.MakeSeed()} }

// LockName returns the part of a key that it is locked by.
func LockName(key []byte) []byte {
	if at := bytes.IndexByte(key, '@'); at >= 0 {
		return key[:at]
	}
	return key
}

func (s *Store) stripeOf(key []byte) int {
	return int(maphash.Bytes(s.seed, LockName(key)) % stripeCount)
}

// A stripeSet has a bit for each stripe.
type stripeSet uint64

const allStripes = ^stripeSet(0)

func (s *Store) stripesOf(keys [][]byte) (set stripeSet) {
	for _, key := range keys {
		set |= 1 << s.stripeOf(key)
	}
	return set
}

// each yields the stripes of a set in locking order.
func (s *Store) each(set stripeSet) iter.Seq[*stripe] {
	return func(yield func(*stripe) bool) {
		for rest := set; rest != 0; rest &= rest - 1 {
			if !yield(&s.stripes[bits.TrailingZeros64(uint64(rest))%stripeCount]) {
				return
			}
		}
	}
}

// A Census counts what a store holds.
type Census struct {
	Keys, Expiring [Databases]int
	// Expired is how many keys have been removed for their deadlines so far.
	Expired int64
}

// Census counts the whole store, and needs either LockAll or no lock at all.
// With none it visits one stripe at a time: it waits for no long command, and
// may count half of one.
func (tx *Tx) Census() (c Census) {
	for st := range tx.store.each(allStripes) {
		if !tx.exclusive {
			st.mu.Lock()
		}
		c.add(st)
		if !tx.exclusive {
			st.mu.Unlock()
		}
	}
	return c
}

func (c *Census) add(st *stripe) {
	c.Expired += st.expired
	for db, t := range st.tables {
		if t != nil {
			c.Keys[db] += t.keys.Len()
			c.Expiring[db] += t.deadlines.len
		}
	}
}

// Total returns the number of keys in all databases.
func (c Census) Total() (n int) {
	for _, keys := range c.Keys {
		n += keys
	}
	return n
}
