package durability

import (
	"encoding/binary"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/test/resptest"
)

var newSample = flag.String("new-sample", "", "make a sample of the present format in this folder, from its commands.txt")

// The samples are never rewritten: a failure here means that users' data would not open.
func TestSamplesOfEveryFormatOpen(t *testing.T) {
	for _, name := range []string{"format-3", "format-3-boards", fmt.Sprint("format-", persist.Version)} {
		t.Run(name, func(t *testing.T) {
			sample := filepath.Join("testdata", name)
			want, err := os.ReadFile(filepath.Join(sample, "contents.txt"))
			must(t, err)
			options := rankd.Options{Dir: ReadFiles(t, filepath.Join(sample, "data")).Write(t, t.TempDir()), ExactClock: true}
			for _, source := range []string{"the sample", "a new snapshot of it"} {
				s := start(t, options)
				if diff := cmp.Diff(string(want), s.dump().String()); diff != "" {
					t.Fatalf("%s holds other data (-want +got):\n%s", source, diff)
				}
				s.Prepare("SAVE")
				s.stop()
			}
		})
	}
}

// Or an earlier rankd would meet records that it does not know, and call them damage.
func TestOpeningAnEarlierFormatMarksTheFolder(t *testing.T) {
	dir := ReadFiles(t, "testdata/format-3/data").Write(t, t.TempDir())
	start(t, rankd.Options{Dir: dir})
	manifest, err := os.ReadFile(filepath.Join(dir, manifestName))
	must(t, err)
	if version := binary.LittleEndian.Uint32(manifest[len("rankdlog"):]); version != persist.Version {
		t.Errorf("the manifest has version %d", version)
	}
}

func TestLongStringsAndLargeHashesSpanChunks(t *testing.T) {
	options := rankd.Options{Dir: t.TempDir()}
	s := start(t, options)
	hset := resptest.Command{"HSET", "hash"}
	for i := range 3000 {
		hset = append(hset, fmt.Sprint(i), strings.Repeat("v", i%400))
	}
	s.Pipeline(hset, resptest.Command{"SET", "long", strings.Repeat("0123456789", persist.ChunkSize/4)}, resptest.Command{"SET", "empty", ""})
	s.Prepare("SETRANGE long 999999 end", "SAVE")
	before := s.dump()
	s.stop()
	before.Expect(t, start(t, options).Addr())
}

func TestGapsInStringsTakeNoSpace(t *testing.T) {
	options := rankd.Options{Dir: t.TempDir()}
	s := start(t, options)
	s.Prepare("SET huge start", "SETRANGE huge 70000 middle", "SETRANGE huge 500000000 end", "SAVE")
	if size := s.number("aof_base_size"); size > 1<<20 {
		t.Errorf("the snapshot has %d bytes", size)
	}
	s.stop()
	s = start(t, options)
	s.Check("STRLEN huge", ":500000003")
	for offset, want := range map[int]string{0: "start\x00", 69999: "\x00middle\x00", 499999999: "\x00end"} {
		if got := s.Do("GETRANGE", "huge", fmt.Sprint(offset), fmt.Sprint(offset+len(want)-1)).Text; got != want {
			t.Errorf("at %d there is %q, want %q", offset, got, want)
		}
	}
	if size, err := strconv.Atoi(s.Do("MEMORY", "USAGE", "huge").Text); err != nil || size > 4<<20 {
		t.Errorf("the string takes %d bytes of memory, %v", size, err)
	}
}

func TestMakeSample(t *testing.T) {
	if *newSample == "" {
		t.Skip("needs -new-sample")
	}
	script, err := os.ReadFile(filepath.Join(*newSample, "commands.txt"))
	must(t, err)
	dir := filepath.Join(*newSample, "data")
	must(t, os.Mkdir(dir, 0o700))
	s := start(t, rankd.Options{Dir: dir, ExactClock: true})
	for line := range strings.Lines(string(script)) {
		switch words := resptest.Words(line); {
		case len(words) == 0 || words[0] == "#":
		case words[0] == "wait":
			d, err := time.ParseDuration(words[1])
			must(t, err)
			s.advance(d)
			s.Tick()
		default:
			s.Prepare(line)
		}
	}
	must(t, os.WriteFile(filepath.Join(*newSample, "contents.txt"), []byte(s.dump().String()), 0o644))
	s.stop()
	must(t, os.Remove(filepath.Join(dir, "lock")))
}
