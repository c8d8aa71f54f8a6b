package durability

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/base/persist"
)

const (
	manifestName  = "manifest"
	watermarkName = "watermark"
	firstSegment  = "log-0000000000000000"
	segmentSize   = 64 << 10 // of the first segments of a quiet server
)

// A specimen is a sound folder, for a test to damage.
type specimen struct {
	Files
	state    State
	from, to int // the positions of the writes that only the log has
	dir      string
}

// newSpecimen returns a folder as a crash leaves it, with a snapshot and then a log
// that runs from its first segment into its second.
func newSpecimen(t *testing.T) *specimen {
	r := newRecorder()
	s := start(t, rankd.Options{Dir: t.TempDir(), FS: hookedFS(r.hook)})
	s.Prepare("ZADD board 1 ann 2 bob", "SADD likes ann", "EXPIRE likes 100")
	for s.logSize() < segmentSize-400 {
		s.Prepare("ZINCRBY board 1 " + strings.Repeat("p", max(1, min(4000, segmentSize-500-s.logSize()))/100*100+1))
	}
	s.Prepare("ZREMRANGEBYRANK board 2 -1")
	from := s.logSize()
	s.Prepare("SAVE")
	for n := range 3 {
		s.Prepare("ZINCRBY board 1 ann", fmt.Sprint("SADD likes ", n), "MULTI", "ZUNIONSTORE total 2 total board", "SADD more "+strings.Repeat("m", n+1), "EXEC")
	}
	p := &specimen{r.present().files(keepNone), s.dump(), from, from + s.logSize(), t.TempDir()}
	if p.from >= segmentSize || p.to <= segmentSize {
		t.Fatalf("the log runs from %d to %d, and crosses no boundary", p.from, p.to)
	}
	s.stop()
	return p
}

// stoppedSpecimen returns the folder of a server that has run some lines and been closed.
func stoppedSpecimen(t *testing.T, lines ...string) *specimen {
	dir := t.TempDir()
	s := start(t, rankd.Options{Dir: dir})
	s.Prepare(lines...)
	state := s.dump()
	s.stop()
	return &specimen{Files: ReadFiles(t, dir), state: state, dir: dir}
}

// open returns the error of starting from some files, which it must leave as they
// are. If there is none, the data must be whole.
func (p *specimen) open(t *testing.T, what string, files Files) error {
	t.Helper()
	s, err := tryStart(t, rankd.Options{Dir: files.Write(t, p.dir)})
	if err != nil {
		if !ReadFiles(t, p.dir).Equal(files) {
			t.Fatalf("%s: the files were changed before the error: %v", what, err)
		}
		return err
	}
	defer s.stop()
	if got := s.dump().String(); got != p.state.String() {
		t.Fatalf("%s: the server started with\n%.300s\ninstead of\n%.300s", what, got, p.state)
	}
	return nil
}

// expectWholeOrNamed requires all of the data, or an error that names the culprit.
func (p *specimen) expectWholeOrNamed(t *testing.T, culprit, harm string, files Files) {
	t.Helper()
	err := p.open(t, culprit+" "+harm, files)
	if _, isDamage := errors.AsType[*persist.DamageError](err); err != nil && (!isDamage || !strings.Contains(err.Error(), culprit)) {
		t.Fatalf("%s %s: %v", culprit, harm, err)
	}
}

func (p *specimen) flip(t *testing.T, name string, from, to int) {
	t.Helper()
	for offset := from; offset < to; offset++ {
		p.expectWholeOrNamed(t, name, fmt.Sprint("flipped at byte ", offset), p.Flipped(name, offset))
	}
}

func (p *specimen) flipSome(t *testing.T, name string, n int) {
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		for range n {
			offset := r.IntN(len(p.Files[name]))
			p.flip(t, name, offset, offset+1)
		}
	})
}

// eachFile runs a test for each file of a folder with a snapshot, and of one without.
func eachFile(t *testing.T, test func(t *testing.T, p *specimen, name string)) {
	t.Parallel()
	for kind, p := range map[string]*specimen{
		"snapshot and log": newSpecimen(t),
		"pruned log":       stoppedSpecimen(t, "SADD a b", "SADD pad "+strings.Repeat("p", segmentSize), "DEL pad", "SAVE", "SADD c d"),
		"log alone":        stoppedSpecimen(t, "ZADD board 1 ann", "ZINCRBY board 1 ann"),
	} {
		for name := range p.Files {
			t.Run(kind+"/"+name, func(t *testing.T) { test(t, p, name) })
		}
	}
}

func TestMissingFile(t *testing.T) {
	eachFile(t, func(t *testing.T, p *specimen, name string) {
		p.expectWholeOrNamed(t, name, "missing", p.Without(name))
	})
}

func TestEmptiedFile(t *testing.T) {
	eachFile(t, func(t *testing.T, p *specimen, name string) {
		p.expectWholeOrNamed(t, name, "emptied", p.With(name, nil))
	})
}

func TestZeroedFile(t *testing.T) {
	eachFile(t, func(t *testing.T, p *specimen, name string) {
		p.expectWholeOrNamed(t, name, "zeroed", p.With(name, make([]byte, len(p.Files[name]))))
	})
}

func TestTruncatedFile(t *testing.T) {
	if testing.Short() {
		t.Skip("restarts a server hundreds of times")
	}
	eachFile(t, func(t *testing.T, p *specimen, name string) {
		data := p.Files[name]
		for step := 1; step < len(data); step *= 2 {
			for _, size := range []int{step, len(data) - step} {
				p.expectWholeOrNamed(t, name, fmt.Sprint("truncated to ", size), p.With(name, data[:size]))
			}
		}
	})
}

func TestLengthenedFile(t *testing.T) {
	eachFile(t, func(t *testing.T, p *specimen, name string) {
		p.expectWholeOrNamed(t, name, "doubled", p.With(name, bytes.Repeat(p.Files[name], 2)))
	})
}

func TestFileFromAnotherFolder(t *testing.T) {
	others := []*specimen{newSpecimen(t), stoppedSpecimen(t, "SADD a b", "SAVE"), stoppedSpecimen(t)}
	eachFile(t, func(t *testing.T, p *specimen, name string) {
		for n, other := range others {
			if data, has := other.Files[name]; has {
				p.expectWholeOrNamed(t, name, fmt.Sprint("from folder ", n), p.With(name, data))
			}
		}
	})
}

func TestSegmentUnderAnotherName(t *testing.T) {
	p := stoppedSpecimen(t, "SADD a b", "SADD pad "+strings.Repeat("p", segmentSize/2))
	blank := p.Files[p.Segments()[1]] // added ahead of need
	p.expectWholeOrNamed(t, firstSegment, "replaced by the next", p.With(firstSegment, blank))
}

func TestOutdatedFile(t *testing.T) {
	old := stoppedSpecimen(t, "SADD a b", "SAVE")
	for name, lines := range map[string][]string{
		manifestName:         {"SADD pad " + strings.Repeat("p", 2*segmentSize)},
		persist.SnapshotName: {"SADD pad " + strings.Repeat("p", 2*segmentSize), "SAVE"},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, rankd.Options{Dir: old.Write(t, old.dir)})
			s.Prepare(lines...)
			p := &specimen{state: s.dump(), dir: old.dir}
			s.stop()
			p.expectWholeOrNamed(t, name, "outdated", ReadFiles(t, p.dir).With(name, old.Files[name]))
		})
	}
}

func TestFlippedByteInManifest(t *testing.T) {
	p := newSpecimen(t)
	p.flip(t, manifestName, 0, len(p.Files[manifestName]))
}

func TestFlippedByteInLog(t *testing.T) {
	if testing.Short() {
		t.Skip("restarts a server hundreds of times")
	}
	t.Parallel()
	const margin = 64
	p := newSpecimen(t)
	first, second := p.Segments()[0], p.Segments()[1]
	p.flip(t, first, p.from-margin, len(p.Files[first]))
	p.flip(t, second, 0, p.to-segmentSize+margin)
	p.flipSome(t, first, 20)
	p.flipSome(t, second, 20)
}

func TestFlippedByteInSnapshot(t *testing.T) {
	if testing.Short() {
		t.Skip("restarts a server hundreds of times")
	}
	t.Parallel()
	const metaSize, footerSize = 80, 20
	p := newSpecimen(t)
	size := len(p.Files[persist.SnapshotName])
	p.flip(t, persist.SnapshotName, 0, metaSize)
	p.flip(t, persist.SnapshotName, os.Getpagesize(), os.Getpagesize()+metaSize)
	p.flip(t, persist.SnapshotName, size-footerSize, size)
	p.flipSome(t, persist.SnapshotName, 100)
}

// After a clean stop, not even a sector of zeros passes for the trace of a crash.
func TestDamageToTheLastWriteBeforeACleanStop(t *testing.T) {
	t.Run("a flipped byte beside zeros of its own", func(t *testing.T) {
		p := stoppedSpecimen(t, "SADD a b", "SADD blank "+string(make([]byte, 3*sectorSize)))
		p.flip(t, firstSegment, 100, 101)
	})
	t.Run("a zeroed sector", func(t *testing.T) {
		p := stoppedSpecimen(t, "SADD a b", "SADD long "+strings.Repeat("x", 3*sectorSize))
		data := bytes.Clone(p.Files[firstSegment])
		clear(data[sectorSize : 2*sectorSize])
		p.expectWholeOrNamed(t, firstSegment, "with a hole", p.With(firstSegment, data))
	})
}

func TestLogThatEndsBeforeWhatWasSynced(t *testing.T) {
	if testing.Short() {
		t.Skip("restarts a server hundreds of times")
	}
	old := stoppedSpecimen(t, "SADD a first", "SAVE")
	s := start(t, rankd.Options{Dir: old.Write(t, old.dir)})
	s.Prepare("SADD a second", "SADD a third")
	p := &specimen{state: s.dump(), dir: old.dir}
	var killed Files
	await(t, "the watermark to reach the log's end", func() bool {
		killed = ReadFiles(t, p.dir)
		return int(binary.LittleEndian.Uint64(killed[watermarkName][8:])) > bytes.Index(killed[firstSegment], []byte("third"))
	})
	s.stop()

	for _, files := range []Files{killed, ReadFiles(t, p.dir)} {
		log := files[firstSegment]
		p.expectWholeOrNamed(t, firstSegment, "outdated", files.With(firstSegment, old.Files[firstSegment]))
		p.expectWholeOrNamed(t, watermarkName, "with no log", Files{watermarkName: files[watermarkName], persist.SnapshotName: files[persist.SnapshotName]})
		saved := len(bytes.TrimRight(old.Files[firstSegment][:segmentSize], "\x00"))
		for from := saved - 1; from < bytes.Index(log, []byte("third")); from++ {
			wiped := bytes.Clone(log)
			clear(wiped[from:segmentSize])
			p.expectWholeOrNamed(t, firstSegment, fmt.Sprint("wiped from byte ", from), files.With(firstSegment, wiped))
		}
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	p := newSpecimen(t)
	for name, magic := range map[string]string{manifestName: "rankdlog", persist.SnapshotName: "rankdsnp"} {
		t.Run(name, func(t *testing.T) {
			data := bytes.Clone(p.Files[name])
			sealed := data[bytes.LastIndex(data, []byte(magic)) : len(data)-4]
			binary.LittleEndian.PutUint32(sealed[len(magic):], persist.Version+1)
			binary.LittleEndian.PutUint32(data[len(data)-4:], crc32.Checksum(sealed, crc32.MakeTable(crc32.Castagnoli)))

			err := p.open(t, name, p.With(name, data))
			want := fmt.Sprintf("%s has format version %d", filepath.Join(p.dir, name), persist.Version+1)
			if _, isDamage := errors.AsType[*persist.DamageError](err); isDamage || !strings.Contains(fmt.Sprint(err), want) {
				t.Fatalf("got %v, want %q and no talk of damage", err, want)
			}
		})
	}
}
