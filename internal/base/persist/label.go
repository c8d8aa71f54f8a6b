package persist

import (
	"io"
	"os"
)

// A segment's file ends with a label that says where the segment belongs. Without
// one, a file that had been wiped, or swapped for a blank one, would read as a log
// that nothing had been written to.
const labelSize = 2*8 + 4

func encodeLabel(history uint64, position int64) []byte {
	label := le.AppendUint64(le.AppendUint64(nil, history), uint64(position))
	return le.AppendUint32(label, checksum(label))
}

// parseLabel returns zeros unless the label is sound.
func parseLabel(label []byte) (history uint64, position int64) {
	body, ok := unseal(label)
	if !ok || len(label) != labelSize {
		return 0, 0
	}
	return le.Uint64(body), int64(le.Uint64(body[8:]))
}

// historyOf returns the history that a segment is labelled with, or 0 if it has no
// sound label for its name.
func (f *folder) historyOf(start int64) (uint64, error) {
	file, err := os.Open(f.path(segmentName(start)))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil || size < labelSize {
		return 0, err
	}
	label := make([]byte, labelSize)
	if _, err := file.ReadAt(label, size-labelSize); err != nil {
		return 0, err
	}
	if history, position := parseLabel(label); position == start {
		return history, nil
	}
	return 0, nil
}
