// Package keyspace holds the databases: keys, their values and deadlines, and
// the locks that make commands atomic. It does not look inside values.
//
// # Stripes and claims
//
// A key's lock name is its bytes before the first '@'. Lock names hash to one of
// 64 stripes, and a stripe is a mutex with its own table for each database. A
// [Tx] locks the stripes of all its keys up front, in ascending order.
//
// Unrelated keys share a stripe, which does no harm for the microsecond that most
// commands take. A command that will take long narrows its locks: it turns its stripes
// into claims on just its own lock names, and from then on holds a stripe only
// while it touches a table. Whoever finds a claim in the way lets go of every
// stripe before waiting for it, so there is no cycle to deadlock on. One transaction at a
// time, a script's, may keep its own claims while it waits for another's.
//
// A quick read of one key may share its stripe with others of its kind; see [Locks.Share].
//
// A mutex per key would need no second step, but would cost every command a
// second lock, and every key its bytes.
//
// # The log
//
// A transaction has its [Journal] flushed before it lets go of the keys that it has
// changed. So the log has the changes to any key in their true order. Each stripe
// remembers the position of its latest change, and a reply may leave once the log is
// committed up to [Locks.Observed].
//
// # Time
//
// Instants are Unix milliseconds. A key is overdue once the clock is past its deadline.
// A read only hides such a key. A write to it, or a sweep, removes it and says so in
// the journal.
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
	// Digest passes on facts, in any order, that two values have in common only if
	// they are equal. A fact is valid only during the call.
	Digest(add func(fact []byte))
}

// stripeCount makes a set of stripes fit a machine word.
const (
	stripeBits  = 6
	stripeCount = 1 << stripeBits
)

// A Store is the keys of a server. All access goes through a [Tx]. The zero value is empty.
type Store struct {
	isLarge   atomic.Bool
	broadcast atomic.Pointer[Watcher]
	stripes   [stripeCount]stripe
}

type stripe struct {
	_ cpu.CacheLinePad
	// Every command uses these, so they lie together.
	mu      sync.RWMutex
	usedAt  atomic.Int64             // the instant of its latest holder, or anyTime
	written int64                    // the log's position after the latest change to any key here
	frozen  *frozenStripe            // the first of the checkpoints that have yet to save this stripe
	claims  tidy.Map[string, *claim] // by lock name
	tables  [Databases]*table        // nil where there are no keys

	listeners      tidy.Map[DBKey, *listeners]
	suffixed       tidy.Map[DBKey, *views] // by lock name
	spareListeners *listeners              // the latest to fall idle, for the next key to use
	isBroadcast    bool                    // whether the store was, as of the latest sweep
	expired        int64
}

// seed is the same for every store, so that one can take over another's tables.
var seed = maphash.MakeSeed()

// LockName returns the part of a key that it is locked by.
func LockName(key []byte) []byte {
	if at := bytes.IndexByte(key, '@'); at >= 0 {
		return key[:at]
	}
	return key
}

func stripeOf(key []byte) int { return int(maphash.Bytes(seed, LockName(key)) % stripeCount) }

// A stripeSet has a bit for each stripe.
type stripeSet uint64

const allStripes = ^stripeSet(0)

func stripesOf(keys [][]byte) (set stripeSet) {
	for _, key := range keys {
		set |= 1 << stripeOf(key)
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
