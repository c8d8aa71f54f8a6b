package persist

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

func (r *recovery) readStream(from, to int64) ([]byte, error) {
	data := make([]byte, to-from)
	_, err := r.stream.ReadAt(data, from)
	return data, err
}

// blockSize is how much of the log is read at a time.
func (r *recovery) blockSize() int {
	return int(min(max(r.log.end()-r.end, sectorSize), int64(len(zeros))))
}

// lastByte returns the position after the last byte from r.end on that is not 0.
func (r *recovery) lastByte() (int64, error) {
	block := make([]byte, r.blockSize())
	for to := r.log.end(); to > r.end; to -= int64(len(block)) {
		block = block[:min(int64(len(block)), to-r.end)]
		from := to - int64(len(block))
		if _, err := r.stream.ReadAt(block, from); err != nil {
			return 0, err
		}
		if !bytes.Equal(block, zeros[:len(block)]) {
			return from + int64(len(bytes.TrimRight(block, "\x00"))), nil
		}
	}
	return r.end, nil
}

// damagedAt blames the segment that holds a position.
func (r *recovery) damagedAt(position int64, format string, args ...any) error {
	start := r.log.bounds[max(r.log.segmentAt(position), 0)]
	return damaged(r.path(segmentName(start)), "at byte %d, "+format, append([]any{position - start}, args...)...)
}

func (r *recovery) readLog() error {
	start := r.end
	defer func() { r.LogSize = r.end - start }()
	r.synced = max(start, r.watermark)
	last, err := r.lastByte()
	for err == nil {
		if err = r.replayFrames(start, last); err != nil || r.end >= last {
			break
		}
		var rest []byte
		if rest, err = r.readStream(r.end, min(last+frameOverhead, r.log.end())); err != nil {
			break
		}
		next, wasSynced := r.survey(rest)
		if !wasSynced && r.end >= r.watermark && !r.hasGaps && r.log.isTorn(rest, r.end) {
			r.Torn = last - r.end
			break
		}
		next = min(next, last)
		err = r.tolerate(r.damagedFrames(rest, next))
		r.end = next
	}
	if err == nil && r.end < r.watermark {
		err = r.tolerate(r.damagedAt(r.end, "the log ends, but %d more bytes of writes had been synced: it has been wiped from there on, or is an older copy", r.watermark-r.end))
	}
	return err
}

// damagedFrames describes the loss of everything from r.end up to next. rest is
// the log from r.end on.
func (r *recovery) damagedFrames(rest []byte, next int64) error {
	if isErased(rest) {
		return damaged(r.path(SnapshotName), "it is missing or older than the log, from which %d bytes of writes were erased once a snapshot held them", next-r.end)
	}
	files := ""
	for i := r.log.segmentAt(r.end) + 1; r.log.bounds[i] < next; i++ {
		files += ", and on into " + segmentName(r.log.bounds[i])
	}
	return r.damagedAt(r.end, "%d bytes of writes cannot be read%s", next-r.end, files)
}

// survey looks past the bad frame at the start of rest. It returns the position
// of the next sound one, and whether any shows that the bad one had been synced.
func (r *recovery) survey(rest []byte) (next int64, wasSynced bool) {
	mark := le.AppendUint64(nil, r.log.history)
	next = r.end + int64(len(rest))
	for offset := 1; !wasSynced; offset++ {
		skip := bytes.Index(rest[min(offset, len(rest)):], mark)
		if skip < 0 {
			break
		}
		offset += skip
		if h, ok := parseFrameHeader(rest[offset:], r.log.history, r.end+int64(offset)); ok {
			wasSynced = h.synced > r.end
			if h.matches(rest[offset:]) {
				next = min(next, h.position)
			}
		}
	}
	return next, wasSynced
}

// replayFrames replays from r.end on, for as long as the frames are sound.
func (r *recovery) replayFrames(start, last int64) error {
	stream := bufio.NewReaderSize(io.NewSectionReader(r.stream, r.end, max(r.log.end()-r.end, 0)), r.blockSize())
	var frame []byte
	for r.end < last {
		header, err := stream.Peek(frameHeaderSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		h, ok := parseFrameHeader(header, r.log.history, r.end)
		if !ok || h.size > r.log.end()-r.end {
			return nil
		}
		frame = slices.Grow(frame[:0], int(h.size))[:h.size]
		if _, err := io.ReadFull(stream, frame); err != nil || !h.matches(frame) {
			return err
		}
		if err := r.replayRecords(recordsOf(frame)); err != nil {
			return err
		}
		r.end, r.synced = r.end+h.size, max(r.synced, h.synced)
		r.progress("replaying the log", r.end-start, last-start)
	}
	return nil
}

func (r *recovery) replayRecords(records []byte) error {
	for len(records) > 0 {
		record, rest, ok := nextRecord(records)
		if !ok {
			return r.tolerate(r.damagedAt(r.end, "a frame ends in the middle of a record"))
		}
		if err := r.loader.Replay(record); err != nil {
			if err := r.tolerate(r.damagedAt(r.end, "a write cannot be repeated: %v", err)); err != nil {
				return err
			}
		}
		records = rest
		r.Records++
	}
	return nil
}
