package persist

import "github.com/rankd/rankd/internal/base/persist"

// A Log takes records and makes them durable in groups: the first caller that waits
// syncs for everyone. It is safe for concurrent use. A write is [Log.Reserve], the
// change in memory, [Log.Append] and [Log.Wait], in that order.
type Log persist.Log

func (l *Log) inner() *persist.Log { return (*persist.Log)(l) }

// Reserve sets disk space aside for size bytes of records, so that a write can be refused
// before it is applied. An error means that nothing was reserved; asking again tries again.
func (l *Log) Reserve(size int) error { return l.inner().Reserve(size) }

// Append adds a record, and returns the position to pass to Wait. It cannot fail. reserved
// is what Reserve granted for it, all of which this call uses or releases.
func (l *Log) Append(record []byte, reserved int) (position int64) {
	return l.inner().Append(record, reserved)
}

// Wait returns once everything before a position may be acknowledged: when it has been
// synced or, with LazySync, written.
func (l *Log) Wait(position int64) error { return l.inner().Wait(position) }

// Sync makes every record so far durable, even with LazySync.
func (l *Log) Sync() error { return l.inner().Sync() }

// Cut returns a position after every record so far, at which a snapshot can be taken.
func (l *Log) Cut() int64 { return l.inner().Cut() }
