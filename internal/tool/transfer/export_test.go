package transfer

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/redis/go-redis/v9"
)

func TestExportReadsBackExactly(t *testing.T) {
	onBothSites(t, func(t *testing.T, s *site) {
		members := []string{"", "007", "=SUM(A1)", "'quoted", "a,b\t\"c\"\r\n", " padded ", "\x00\xff\xfe", "李雷", `\x41`, strings.Repeat("long", replyBuffer/3)}
		scores := []float64{math.Inf(1), math.Inf(-1), 0.1, -1e300, 1 << 53, 1.234, 1e-7}
		for i, member := range members {
			s.client.ZAdd(t.Context(), "z", redis.Z{Member: member, Score: scores[i%len(scores)]})
		}
		s.counts(len(members), "ZCARD", "z")
		for _, format := range []string{"csv", "tsv", "jsonl"} {
			s.mustLoad(format, ImportOptions{}, s.export("z", ExportOptions{Format: format}))
			all := func(key string) []string { return s.Do("ZRANGE", key, "0", "-1", "WITHSCORES").Strings() }
			if diff := cmp.Diff(all("z"), all(format)); diff != "" {
				t.Errorf("%s (-want +got):\n%.2000s", format, diff)
			}
		}
	})
}

func TestExportOfABoardHasItsOrderAndMetadata(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE laps ORDER asc MODE best", "RANK.CREATE copy ORDER asc",
		"RANK.ADD laps bob 61 META Bob", "RANK.ADD laps ann 61", "RANK.ADD laps cat 59")
	const want = `{"rank":1,"member":"cat","score":59,"meta":null}
{"rank":2,"member":"bob","score":61,"meta":"Bob"}
{"rank":3,"member":"ann","score":61,"meta":null}
`
	if got := s.export("laps@day", ExportOptions{Format: "jsonl"}); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
	s.mustLoad("copy@all", ImportOptions{}, s.export("laps", ExportOptions{}))
	s.holds("copy", "ann 61 bob 61 cat 59")
	s.Check("RANK.META copy bob", `"Bob"`)
}

func TestARoundTripKeepsTheOrderOfTies(t *testing.T) {
	for _, options := range []string{"", "ORDER asc", "MODE latest", "MODE best TIES tiebreak"} {
		s := rankdSite(t, "RANK.CREATE b "+options, "RANK.CREATE added "+options, "RANK.CREATE replaced "+options)
		s.mustLoad("b", ImportOptions{}, "member,score,meta\nbob,5,Bob\ndan,5,\nann,5,\neve,7,\ncat,5,\n")
		s.Prepare("RANK.SET b@day INORDER fay 5 abe 5 gus 5")
		want := s.export("b@day", ExportOptions{})
		lines := strings.SplitAfter(want, "\n")
		halves := []string{strings.Join(lines[:4], ""), lines[0] + strings.Join(lines[4:], "")}
		for _, view := range []string{"@day", "@day-1", "@all"} {
			s.Prepare("RANK.SET replaced" + view + " INORDER gus 5 cat 5 zed 5 ann 1 bob 5")
			for _, name := range []string{"added", "replaced"} {
				s.mustLoad(name+view, ImportOptions{Replace: name == "replaced"}, halves...)
				if got := s.export(name+view, ExportOptions{}); got != want {
					t.Errorf("%s%s with %q:\n%swant:\n%s", name, view, options, got, want)
				}
			}
		}
		s.counts(3, "DBSIZE")
	}
}

func TestExportOfOtherKeys(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b", "SADD likes ann bob", "SET text x")
	s.mustLoad("z", ImportOptions{}, s.export("likes", ExportOptions{}))
	s.holds("z", "bob 0 ann 0")
	if got := s.export("b@day-1", ExportOptions{}); strings.Count(got, "\n") != 1 {
		t.Errorf("an empty view gave %q, not a header", got)
	}
	for key, want := range map[string]string{"typo": "no key", "typo@day": "no key", "text": "string", "b@day-99": "KEEP", "b@7d": "no view"} {
		var out bytes.Buffer
		_, err := Export(t.Context(), s.client, key, &out, ExportOptions{})
		expectFailure(t, err, want)
		if out.Len() > 0 {
			t.Errorf("%s wrote %q", key, &out)
		}
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestExportIsOfOneInstant(t *testing.T) {
	onBothSites(t, func(t *testing.T, s *site) {
		s.mustLoad("z", ImportOptions{}, numbered(50_000))
		want := s.export("z", ExportOptions{})
		var got bytes.Buffer
		_, err := Export(t.Context(), s.client, "z", writerFunc(func(p []byte) (int, error) {
			s.Do("ZPOPMIN", "z", "1000")
			return got.Write(p)
		}), ExportOptions{})
		if err != nil || got.String() != want {
			t.Errorf("got %d bytes, %v; want the %d from before the writes", got.Len(), err, len(want))
		}
	})
}

func TestWriteWholeKeepsTheOldFileAfterAFailure(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "top.csv")
	for i, failure := range []error{nil, io.ErrUnexpectedEOF} {
		text := []string{"old", "half"}[i]
		err := WriteWhole(path, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, failure)
		})
		kept, _ := os.ReadFile(path)
		if files, _ := os.ReadDir(dir); !errors.Is(err, failure) || string(kept) != "old" || len(files) != 1 {
			t.Fatalf("after %q: %v, with %q in %v", text, err, kept, files)
		}
	}
	expectFailure(t, WriteWhole(dir, nil), "not a regular file")
}

func TestAnExportThatBreaksOffCannotBeImported(t *testing.T) {
	if testing.Short() {
		t.Skip("a large export")
	}
	for _, format := range []string{"csv", "tsv", "jsonl"} {
		s := rankdSite(t, "RANK.CREATE b")
		s.mustLoad("b@day", ImportOptions{}, numbered(20_000))
		var part bytes.Buffer
		_, err := Export(t.Context(), s.client, "b@day", writerFunc(func(p []byte) (int, error) {
			s.Do("DEL", "b") // so that its metadata is refused
			return part.Write(p)
		}), ExportOptions{Format: format})
		expectFailure(t, err, "no board")
		_, err = s.load("z", ImportOptions{}, part.String())
		expectFailure(t, err, "nothing was applied")
	}
}

func TestAnExportIsNotTakenForEvents(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b", "RANK.ADD b ann 2")
	for _, format := range []string{"csv", "tsv", "jsonl"} {
		_, err := s.load("b", ImportOptions{}, s.export("b", ExportOptions{Format: format}))
		expectFailure(t, err, "is an export", `"b@all"`, "--add", "nothing was applied")
	}
	s.holds("b", "ann 2")
	s.mustLoad("b", ImportOptions{Add: true}, s.export("b", ExportOptions{}))
	s.mustLoad("b", ImportOptions{}, "rank,player,points\n1,ann,25\n")
	s.holds("b", "ann 29")
}
