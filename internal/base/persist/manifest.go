package persist

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
)

const manifestMagic = "rankdlog"

// A manifest lists the segments of the log.
type manifest struct {
	history uint64
	// Segment i holds the positions from bounds[i] up to bounds[i+1].
	bounds []int64
	// outdated is whether it was read from a file of an earlier format.
	outdated bool
}

// newHistory draws an odd one. It is then never 0, which stands for none, and nor is
// the first byte of a frame, which may be all that the frame has in a sector.
func newHistory() uint64 { return rand.Uint64() | 1 }

func (m manifest) start() int64 { return m.bounds[0] }
func (m manifest) end() int64   { return m.bounds[len(m.bounds)-1] }

// segmentAt returns the index of the segment that holds a position.
func (m manifest) segmentAt(position int64) int {
	i, _ := slices.BinarySearch(m.bounds, position+1)
	return i - 1
}

const segmentPattern = "log-%016x"

func segmentName(start int64) string { return fmt.Sprintf(segmentPattern, start) }

// segmentsOnDisk returns the starts of the folder's segment files, in order.
func (f *folder) segmentsOnDisk() (starts []int64, err error) {
	entries, err := os.ReadDir(f.dir)
	for _, entry := range entries {
		var start int64
		if _, err := fmt.Sscanf(entry.Name(), segmentPattern, &start); err == nil && segmentName(start) == entry.Name() {
			starts = append(starts, start)
		}
	}
	return starts, err
}

var le = binary.LittleEndian

func (m manifest) encode() []byte {
	data := le.AppendUint64(le.AppendUint32([]byte(manifestMagic), Version), m.history)
	for _, bound := range m.bounds {
		data = le.AppendUint64(data, uint64(bound))
	}
	return le.AppendUint32(data, checksum(data))
}

// unseal returns data without its last four bytes, if they are its checksum.
func unseal(data []byte) (body []byte, ok bool) {
	end := len(data) - 4
	if end < 0 || checksum(data[:end]) != le.Uint32(data[end:]) {
		return nil, false
	}
	return data[:end], true
}

func decodeManifest(path string, data []byte) (m manifest, err error) {
	body, sealed := unseal(data)
	body, marked := bytes.CutPrefix(body, []byte(manifestMagic))
	if !sealed || !marked || len(body) < 4 {
		return m, damaged(path, "its checksum is wrong")
	}
	if err := checkVersion(path, le.Uint32(body)); err != nil {
		return m, err
	}
	m.outdated = le.Uint32(body) < Version
	body = body[4:]
	if len(body) < 16 || len(body)%8 != 0 {
		return m, damaged(path, "its length is wrong")
	}
	m.history = le.Uint64(body)
	for word := range slices.Chunk(body[8:], 8) {
		m.bounds = append(m.bounds, int64(le.Uint64(word)))
	}
	if m.start() < 0 || !slices.IsSorted(m.bounds) {
		return m, damaged(path, "its segments are out of order")
	}
	return m, nil
}

func (f *folder) writeManifest(m manifest) error {
	return f.replace(manifestName, func(file File) error {
		_, err := file.WriteAt(m.encode(), 0)
		return err
	}, nil)
}
