package persist

import (
	"sync"
	"sync/atomic"
)

// space is a log's account of its segments.
type space struct {
	// room is what the segments have left after the pending records, the
	// reservations and slack.
	room     atomic.Int64
	openedAt int64
	nextSize atomic.Int64
	isFull   atomic.Bool // whether the latest attempt to grow failed
	isLow    atomic.Bool // whether the disk was short of its margin at the latest look

	growing atomic.Bool
	growers sync.WaitGroup
}

// slack is kept for what is appended without a reservation.
const slack = minSegment / 2

// Reserve sets disk space aside for size bytes of records, so that a write can be
// refused before it is applied. It usually takes nanoseconds, but may have to add
// a segment. An error means that nothing was reserved; asking again tries again.
func (l *Log) Reserve(size int) error {
	for !l.TryReserve(size) {
		if err := l.checkMargin(); err != nil {
			return err
		}
		if err := l.grow(int64(size)); err != nil {
			return err
		}
	}
	return nil
}

// TryReserve is [Log.Reserve], except that it reports false rather than go to the disk.
func (l *Log) TryReserve(size int) bool {
	return (size == 0 || !l.isLow.Load()) && l.take(int64(size), 0)
}

// ReserveSpare is [Log.TryReserve] for a small record that should outlast a full disk. It
// pays no heed to the margin, and takes up to half of the slack.
func (l *Log) ReserveSpare(size int) bool { return l.take(int64(size), -slack/2) }

// take reserves size bytes, unless that would leave less room than least.
func (l *Log) take(size, least int64) bool {
	for room := l.room.Load(); room-size >= least; room = l.room.Load() {
		if l.room.CompareAndSwap(room, room-size) {
			return true
		}
	}
	return false
}

// IsFull reports whether the log has run out of disk.
func (l *Log) IsFull() bool { return l.isFull.Load() || l.isLow.Load() }

// checkMargin stops reservations, even of room that the segments have, for as long as
// the disk is short of its margin.
func (l *Log) checkMargin() error {
	err := l.segments.afford(0)
	l.noteShortage(&l.isLow, err)
	return err
}

// noteShortage sets isFull or isLow to whether there is an error, and logs it if that
// changes [Log.IsFull].
func (l *Log) noteShortage(flag *atomic.Bool, err error) {
	was := l.IsFull()
	flag.Store(err != nil)
	if err != nil && !was {
		l.segments.logger.Error("the log cannot grow: writes will be refused", "error", err)
	} else if was && !l.IsFull() {
		l.segments.logger.Info("the log can grow again")
	}
}

// grow adds a segment, unless there is already this much room.
func (l *Log) grow(room int64) error {
	l.segments.changing.Lock()
	defer l.segments.changing.Unlock()
	lacking := room - l.room.Load()
	if lacking <= 0 {
		return nil
	}
	size := max(lacking, l.nextSize.Load())
	if l.isFull.Load() { // the least that will do, which also fails soonest
		size = lacking
	}
	added, err := l.segments.add(size)
	if err != nil && size > lacking {
		added, err = l.segments.add(lacking)
	}
	l.room.Add(added)
	if err != nil {
		_ = l.checkMargin() // the room that is left may be of no use either
	}
	l.noteShortage(&l.isFull, err)
	return err
}

// growAhead adds a segment in the background before anyone has to wait for it.
func (l *Log) growAhead(written int64) {
	size := min(max(written-l.openedAt, minSegment), maxSegment)
	l.nextSize.Store(size)
	if l.room.Load() < size/2 && !l.isFull.Load() && !l.growing.Swap(true) {
		l.growers.Go(func() {
			defer l.growing.Store(false)
			_ = l.grow(size / 2) // whoever needs the room will meet the error
		})
	}
}
