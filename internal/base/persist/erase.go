package persist

import (
	"bytes"
	"errors"
	"fmt"
)

// erasedByte overwrites the frames that a snapshot has replaced. It is even, so no frame
// starts with it. Nor is it 0: if the snapshot were lost, the log would then pass for
// one that had ended.
const erasedByte = 0xee

func erasedBytes(n int64) []byte { return bytes.Repeat([]byte{erasedByte}, int(n)) }

func isErased(data []byte) bool { return bytes.HasPrefix(data, erasedBytes(frameOverhead)) }

// discardBefore leaves no file with anything that was logged before a position, which
// a durable snapshot must have reached. Only one call may run at a time.
func (l *Log) discardBefore(position int64) error {
	err := l.segments.dropBefore(position)
	if err == nil {
		err = l.eraseBefore(position)
	}
	if err != nil {
		return fmt.Errorf("cannot erase the log that the snapshot replaces: %w", err)
	}
	return nil
}

// eraseBefore overwrites the start of the first segment, which is still in use.
// Recovery reads none of that, so a crash may leave any part of it done.
func (l *Log) eraseBefore(position int64) error {
	l.erased = max(l.erased, l.segments.current.Load().start())
	filler := erasedBytes(min(max(position-l.erased, 0), int64(len(zeros))))
	for l.erased < position {
		size := min(position-l.erased, int64(len(filler)))
		if err := l.overwrite(filler[:size], l.erased); err != nil {
			return err
		}
		l.erased += size
	}
	return nil
}

func (l *Log) overwrite(data []byte, position int64) error {
	s, size := l.segments, int64(len(data))
	if err := errors.Join(s.err(), s.afford(size)); err != nil {
		return err
	}
	if err := s.write(data, position); err != nil {
		return s.fail(err)
	}
	// The system reports a failure to only one of two syncs that overlap.
	l.syncing.Lock()
	defer l.syncing.Unlock()
	return s.sync(position, position+size)
}
