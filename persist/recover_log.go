package persist

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
)

// checkSegments makes sure that the files are the ones that the manifest lists.
func (r *recovery) checkSegments() error {
	for i, start := range r.log.bounds[:len(r.log.bounds)-1] {
		if end := r.log.bounds[i+1]; end > r.end { // or else the snapshot has replaced it
			err := r.checkSegment(start, end)
			r.hasGaps = r.hasGaps || err != nil
			if err := r.tolerate(err); err != nil {
				return err
			}
		}
	}
	// A crash can leave an old segment, or a new one that is still blank.
	for _, start := range r.strays {
		if start < r.log.start() {
			continue
		}
		path := r.path(segmentName(start))
		data, err := os.ReadFile(path)
		if err == nil && !isZero(data[:max(len(data)-labelSize, 0)]) {
			err = damaged(path, "it holds writes, but the manifest does not list it")
		}
		if err := r.tolerate(err); err != nil {
			return err
		}
	}
	return nil
}

func (r *recovery) checkSegment(start, end int64) error {
	path, want := r.path(segmentName(start)), end-start+labelSize
	switch info, err := os.Stat(path); {
	case errors.Is(err, os.ErrNotExist):
		return damaged(path, "it is missing, with any writes that it held")
	case err != nil:
		return err
	case info.Size() != want:
		return damaged(path, "it has %d bytes instead of %d, and any writes past its end are lost", info.Size(), want)
	}
	history, err := r.historyOf(start)
	if err == nil && history != r.log.history {
		err = damaged(path, "its label is wrong: it is damaged, renamed or from another folder, and may lack writes")
	}
	return err
}

// ReadAt reads the log's stream, with zeros for whatever its files lack.
func (r *recovery) ReadAt(p []byte, position int64) (int, error) {
	clear(p)
	end := min(position+int64(len(p)), r.log.end())
	for from := max(position, r.log.start()); from < end; {
		i := r.log.segmentAt(from)
		to := min(end, r.log.bounds[i+1])
		file, err := os.Open(r.path(segmentName(r.log.bounds[i])))
		if err == nil {
			_, err = file.ReadAt(p[from-position:to-position], from-r.log.bounds[i])
			file.Close()
		}
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, os.ErrNotExist) {
			return 0, err
		}
		from = to
	}
	return len(p), nil
}

func (r *recovery) readStream(from, to int64) ([]byte, error) {
	data := make([]byte, to-from)
	_, err := r.ReadAt(data, from)
	return data, err
}

// lastByte returns the position after the last byte from r.end on that is not 0.
func (r *recovery) lastByte() (int64, error) {
	block := make([]byte, len(zeros))
	for to := r.log.end(); to > r.end; to -= int64(len(block)) {
		block = block[:min(int64(len(block)), to-r.end)]
		from := to - int64(len(block))
		if _, err := r.ReadAt(block, from); err != nil {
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
	r.synced = start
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
		if !wasSynced && !r.hasGaps && r.log.isTorn(rest, r.end) {
			r.Torn = last - r.end
			break
		}
		next = min(next, last)
		err = r.tolerate(r.damagedFrames(next))
		r.end = next
	}
	return err
}

// damagedFrames describes the loss of everything from r.end up to next.
func (r *recovery) damagedFrames(next int64) error {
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
			if wasSynced = h.synced > r.end; h.matches(rest[offset:]) {
				next = min(next, h.position)
			}
		}
	}
	return next, wasSynced
}

// replayFrames replays from r.end on, for as long as the frames are sound.
func (r *recovery) replayFrames(start, last int64) error {
	stream := bufio.NewReaderSize(io.NewSectionReader(r, r.end, max(r.log.end()-r.end, 0)), len(zeros))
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
