package persist

import (
	"cmp"
	"encoding/binary"
	"runtime"
	"sync"
	"sync/atomic"
)

// A Log takes records and makes them durable in groups. It is safe for concurrent
// use, and has no goroutine of its own for writing: the first caller that waits
// writes and syncs for everyone, and those who arrive meanwhile form the next group.
type Log struct {
	segments *segments
	history  uint64
	lazy     bool // see Options.LazySync

	mu       sync.Mutex
	flushed  sync.Cond
	flushing bool
	pending  []byte // the frames that have yet to be written, without their headers filled in
	open     int    // the offset in pending of the frame that takes records, or -1
	spare    []byte
	tail     int64 // the position after pending

	written, synced atomic.Int64
	syncing         sync.Mutex
	erased          int64 // the position up to which discardBefore has come

	space
}

// Append adds a record, and returns the position to pass to Wait. It takes
// nanoseconds and cannot fail. reserved is what Reserve granted for it, all of
// which is used or released by this call. An empty record only does that.
func (l *Log) Append(record []byte, reserved int) (position int64) {
	if len(record) == 0 {
		l.room.Add(int64(reserved))
		return 0
	}
	l.mu.Lock()
	start := l.tail
	if l.open < 0 {
		l.beginFrame()
	}
	before := len(l.pending)
	l.pending = append(binary.AppendUvarint(l.pending, uint64(len(record))), record...)
	l.tail += int64(len(l.pending) - before)
	position = l.tail
	l.mu.Unlock()
	l.room.Add(int64(reserved) - (position - start))
	return position
}

// Cut ends the current frame and returns the position after it, at which a
// snapshot can be taken.
func (l *Log) Cut() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.endFrame()
	return l.tail
}

func (l *Log) beginFrame() {
	l.open = len(l.pending)
	l.pending = append(l.pending, zeros[:frameHeaderSize]...)
	l.tail += frameOverhead // its end mark counts from now
}

func (l *Log) endFrame() {
	if l.open >= 0 {
		l.pending = append(l.pending, endMark)
		le.PutUint64(l.pending[l.open+frameSizeOffset:], uint64(len(l.pending)-l.open))
		l.open = -1
	}
}

// Position returns the position after the latest record.
func (l *Log) Position() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tail
}

// Wait returns once everything before a position may be acknowledged: when it has
// been synced or, with LazySync, written.
func (l *Log) Wait(position int64) error {
	reached := &l.synced
	if l.lazy {
		reached = &l.written
	}
	if reached.Load() >= position {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for reached.Load() < position {
		if l.flushing {
			l.flushed.Wait()
		} else if err := l.flush(); err != nil {
			return err
		}
	}
	return nil
}

// maxSpare is the largest buffer that is kept for reuse.
const maxSpare = 256 << 10

// flush writes what is pending. It is called with mu held, and lets go of it
// while it works.
func (l *Log) flush() error {
	l.flushing = true
	defer l.flushed.Broadcast()
	defer func() { l.flushing = false }()

	// Connections that are ready to run get to join this group.
	l.mu.Unlock()
	runtime.Gosched()
	l.mu.Lock()

	// Only records that had no reservation can get ahead of the segments.
	for l.tail > l.segments.end() {
		l.mu.Unlock()
		err := l.grow(0)
		l.mu.Lock()
		if err != nil {
			return err
		}
	}
	l.endFrame()
	frames := l.pending
	l.pending, l.spare = l.spare, nil

	l.mu.Unlock()
	err := l.write(frames)
	l.mu.Lock()
	if cap(frames) <= maxSpare {
		l.spare = frames[:0]
	}
	return err
}

func (l *Log) write(frames []byte) error {
	if err := l.segments.err(); err != nil {
		return err
	}
	start := l.written.Load()
	h := frameHeader{history: l.history, position: start, synced: l.synced.Load()}
	for rest := frames; len(rest) > 0; rest, h.position = rest[h.size:], h.position+h.size {
		h.size = int64(le.Uint64(rest[frameSizeOffset:]))
		h.checksum = checksum(recordsOf(rest[:h.size]))
		h.put(rest)
	}
	if err := l.segments.write(frames, start); err != nil {
		return l.segments.fail(err)
	}
	l.written.Store(h.position)
	l.growAhead(h.position)
	if l.lazy {
		return nil
	}
	return l.syncWritten()
}

func (l *Log) syncWritten() error {
	l.syncing.Lock()
	defer l.syncing.Unlock()
	written := l.written.Load()
	if err := l.segments.sync(l.synced.Load(), written); err != nil {
		return err
	}
	l.synced.Store(written)
	return nil
}

// Sync makes every record so far durable. If the disk has no room for some, it still
// syncs those that have been written.
func (l *Log) Sync() error { return cmp.Or(l.Wait(l.Position()), l.syncWritten()) }

// close syncs the log and closes its files. Lack of space is no error: a record that
// never had any was never acknowledged.
func (l *Log) close() error {
	_ = l.Sync() // the folder keeps a failure
	l.growers.Wait()
	return l.segments.close()
}
