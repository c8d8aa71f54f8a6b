package persist

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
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
	f.Add(int64(0), int64(0), []byte("\x03two"), []byte{})
	f.Add(int64(45), int64(0), []byte("\x09short"), []byte("junk"))
	f.Add(int64(999), int64(0), []byte{}, []byte{})
	f.Add(int64(0), int64(1<<62), []byte{}, append(make([]byte, sectorSize), 1))
	f.Add(int64(-1), int64(-5), []byte("\x00"), []byte{endMark})
	f.Fuzz(func(t *testing.T, synced, sizeError int64, records, rest []byte) {
		m := manifest{history: 7, bounds: []int64{0, minSegment}}
		var stream []byte
		add := func(synced, sizeError int64, records []byte) {
			frame := slices.Concat(zeros[:frameHeaderSize], records, []byte{endMark})
			frameHeader{m.history, int64(len(stream)), synced, int64(len(frame)) + sizeError, checksum(records)}.put(frame)
			stream = append(stream, frame...)
		}
		add(0, 0, []byte("\x03one"))
		add(synced, sizeError, records)
		segment := slices.Concat(stream, rest, zeros[:minSegment])[:minSegment]
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, manifestName), m.encode(), fileMode))
		must(t, os.WriteFile(filepath.Join(dir, segmentName(0)), append(segment, encodeLabel(m.history, 0)...), fileMode))

		var salvaged, loaded collector
		inspection, err := Inspect(dir, Options{}, &salvaged)
		must(t, err)
		must(t, inspection.Close())
		if len(salvaged.records) == 0 || salvaged.records[0] != "one" {
			t.Errorf("the sound frame is missing from %q", salvaged.records)
		}
		s, err := Open(dir, Options{}, &loaded)
		if errors.As(err, new(*DamageError)) && len(inspection.Damage) > 0 {
			return
		}
		must(t, err)
		must(t, s.Close())
		if len(inspection.Damage) > 0 || !slices.Equal(loaded.records, salvaged.records) {
			t.Errorf("opened with %q, but an inspection found %q and %v", loaded.records, salvaged.records, inspection.Damage)
		}
	})
}
