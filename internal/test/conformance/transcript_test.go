package conformance

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/resptest"
)

var record = flag.Bool("record", false, "rewrite the transcripts' replies from a real Redis, and run no other test")

const transcriptDir = "testdata"

func TestMain(m *testing.M) {
	flag.Parse()
	if run := flag.Lookup("test.run").Value; *record && run.String() == "" {
		_ = run.Set("^TestTranscripts$") // Setting a string cannot fail.
	}
	m.Run()
}

// TestTranscripts replays every transcript, or with -record rewrites it.
func TestTranscripts(t *testing.T) {
	forEachTranscript(t, "*.txt", func(t *testing.T, tr *transcript) {
		if !*record {
			tr.replay(t, dialRaw)
			return
		}
		tr.play(t, startRedis(t), dialRaw, func(_ *testing.T, s *step, protocol resptest.Protocol, got string) {
			s.replies[protocol] = got
		})
		if t.Failed() {
			return
		}
		if err := tr.write(); err != nil {
			t.Fatal(err)
		}
	})
}

func forEachTranscript(t *testing.T, pattern string, test func(*testing.T, *transcript)) {
	paths, err := filepath.Glob(filepath.Join(transcriptDir, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no transcripts match %s (error %v)", pattern, err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			tr, err := readTranscript(path)
			if err != nil {
				t.Fatal(err)
			}
			test(t, tr)
		})
	}
}

// A dialer opens a connection, and returns the function that runs a command on it.
type dialer func(t *testing.T, addr string, protocol resptest.Protocol) func(args ...string) resptest.Reply

func dialRaw(t *testing.T, addr string, protocol resptest.Protocol) func(...string) resptest.Reply {
	return resptest.Open(t, addr, protocol).Do
}

// replay requires rankd to give the recorded replies.
func (tr *transcript) replay(t *testing.T, dial dialer) {
	tr.play(t, startRankd(t), dial, func(t *testing.T, s *step, protocol resptest.Protocol, got string) {
		if want := s.want(protocol); got != want {
			got, want = excerpts(got, want)
			t.Errorf("%s:%d: %s\n got: %s\nwant: %s", filepath.Base(tr.path), s.line, s.source, got, want)
		}
	})
}

// play runs each section in each protocol, and hands every reply to observe.
func (tr *transcript) play(t *testing.T, srv server, dial dialer, observe func(*testing.T, *step, resptest.Protocol, string)) {
	for _, section := range tr.sections[1:] {
		for _, protocol := range resptest.Protocols {
			t.Run(section.title+"/"+protocol.String(), func(t *testing.T) {
				do := dial(t, srv.Addr(), protocol)
				do("FLUSHALL")
				for _, s := range section.steps {
					switch {
					case s.advance != 0:
						srv.Advance(s.advance)
					case s.command != nil:
						observe(t, s, protocol, s.show(do(s.command...)))
					}
				}
			})
		}
	}
}

// excerpts shortens two long texts to where they first differ.
func excerpts(a, b string) (string, string) {
	const before, length = 100, 400
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	excerpt := func(s string) string {
		if same > before {
			s = "..." + s[same-before:]
		}
		if len(s) > length {
			s = s[:length] + "..."
		}
		return s
	}
	return excerpt(a), excerpt(b)
}
