package persist

import (
	"bytes"
	"errors"
	"log/slog"
	"slices"
	"testing"
)

// A fuzzer would never guess a checksum, so each test supplies the right one.
func sealed(body []byte) []byte { return le.AppendUint32(slices.Clip(body), checksum(body)) }

func FuzzManifest(f *testing.F) {
	for _, bounds := range [][]int64{nil, {0}, {1, minSegment + 1}, {minSegment, 0}, {-1}} {
		data := manifest{history: 7, bounds: bounds}.encode()
		f.Add(data[:len(data)-4])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		m, err := decodeManifest(manifestName, sealed(body))
		if err != nil {
			return
		}
		const versionEnd = len(manifestMagic) + 4
		if m.start() < 0 || m.end() < m.start() || !bytes.HasPrefix(m.encode()[versionEnd:], body[versionEnd:]) {
			t.Errorf("accepted %+v", m)
		}
	})
}

func FuzzChunks(f *testing.F) {
	for _, c := range []chunk{{7, 1, 0, 0, []byte("data")}, {7, 1, 3, 2, nil}, {7, 1, 1, summarySection, make([]byte, 16)}} {
		data := c.encode(nil)
		f.Add(data[:len(data)-4], []byte(chunkMagic))
	}
	f.Fuzz(func(t *testing.T, body, rest []byte) {
		file := slices.Concat(sealed(body), rest)
		if c, size, ok := parseChunk(file); ok && !bytes.Equal(c.encode(nil), file[:size]) {
			t.Errorf("accepted %+v", c)
		}
		for _, section := range salvageSnapshot(file).sections() {
			if len(section) == 0 || !bytes.Contains(file, section[0]) {
				t.Errorf("salvaged %q", section)
			}
		}
	})
}

// The log is a sound frame, then one with any header and records, then anything.
func FuzzLog(f *testing.F) {
	f.Add(uint16(0), int64(0), int64(0), []byte("\x03two"), []byte{})
	f.Add(uint16(91), int64(0), int64(0), []byte("\x03two"), []byte{})
	f.Add(uint16(45), int64(45), int64(0), []byte("\x09short"), []byte("junk"))
	f.Add(uint16(0), int64(999), int64(0), []byte{}, []byte{})
	f.Add(uint16(0), int64(0), int64(1<<62), []byte{}, append(make([]byte, sectorSize), 1))
	f.Add(uint16(0), int64(-1), int64(-5), []byte("\x00"), []byte{endMark})
	f.Fuzz(func(t *testing.T, watermark uint16, synced, sizeError int64, records, rest []byte) {
		m := manifest{history: 7, bounds: []int64{0, sectorSize, 4 * sectorSize}}
		var stream []byte
		add := func(synced, sizeError int64, records []byte) {
			frame := slices.Concat(zeros[:frameHeaderSize], records, []byte{endMark})
			frameHeader{m.history, int64(len(stream)), synced, int64(len(frame)) + sizeError, checksum(records)}.put(frame)
			stream = append(stream, frame...)
		}
		add(0, 0, []byte("\x03one"))
		add(synced, sizeError, records)
		stream = slices.Concat(stream, rest, zeros[:m.end()])[:m.end()]
		read := func(salvaging bool) (*recovery, []string, error) {
			var found collector
			r := &recovery{folder: &folder{logger: slog.New(slog.DiscardHandler)}, loader: &found, salvaging: salvaging,
				log: m, stream: bytes.NewReader(stream), watermark: int64(watermark)}
			err := r.readLog()
			return r, found.records, err
		}

		inspection, salvaged, err := read(true)
		must(t, err)
		if len(salvaged) == 0 || salvaged[0] != "one" {
			t.Errorf("the sound frame is missing from %q", salvaged)
		}
		r, loaded, err := read(false)
		if errors.As(err, new(*DamageError)) && len(inspection.Damage) > 0 {
			return
		}
		must(t, err)
		if len(inspection.Damage) > 0 || !slices.Equal(loaded, salvaged) {
			t.Errorf("opened with %q, but an inspection found %q and %v", loaded, salvaged, inspection.Damage)
		}
		if r.end < r.watermark || r.synced > r.end || !isZero(stream[r.end+r.Torn:]) {
			t.Errorf("opened with the end at %d, %d synced and %d torn", r.end, r.synced, r.Torn)
		}
	})
}
