package transfer

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/peer/peertest"
)

func TestFollowSkipsBadRows(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b PERIOD day")
	var log strings.Builder
	got := s.mustLoad("b", ImportOptions{Follow: true, Log: &log},
		"member,score,time\nann,1,\nbob,many,\nbob,1,2027-04-01T00:00:00Z\nbob,1,2020-01-01T00:00:00Z\ncat,9e15,\ncat,9e15,\nann,2,\n")
	if want := (Imported{Key: "b", Applied: 3, Skipped: 4}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	expectFailure(t, errors.New(log.String()), "1.csv:3", "1.csv:4", "1.csv:5", "1.csv:7")
	s.holds("b", "cat 9000000000000000 ann 3")
}

func TestFollowAppliesRowsBeforeTheStreamEnds(t *testing.T) {
	onBothSites(t, func(t *testing.T, s *site) {
		ctx, interrupt := context.WithCancel(t.Context())
		stdin, feed := io.Pipe()
		defer feed.Close()
		ended := make(chan error)
		go func() {
			_, err := Import(ctx, s.client, "z", []string{"-"}, ImportOptions{Follow: true, Stdin: stdin, Log: t.Output()})
			ended <- err
		}()
		write := func(text string) {
			if _, err := io.WriteString(feed, text); err != nil {
				t.Fatal(err)
			}
		}
		write("member,score\nann,1\n")
		if got := s.Do("BZPOPMAX", "z", "0").Strings(); len(got) != 3 || got[1] != "ann" {
			t.Fatalf("popped %v", got)
		}

		write("bob,2\ncat,3")
		write("0") // which returns once the write before has been taken
		interrupt()
		if err := <-ended; err != nil {
			t.Fatal(err)
		}
		s.holds("z", "bob 2") // and no half of a row
	})
}

func TestFollowStopsWhenTheFaultIsNotTheRows(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b")
	s.client.AddHook(beforeBatch{"rank.add", func() { s.client.Del(t.Context(), "b") }})
	_, err := s.load("b", ImportOptions{Follow: true, Log: t.Output()}, numbered(3*followRows))
	expectFailure(t, err, "RANK.CREATE", "took 0 rows", "refused")
}

// The broker is the mock that is built into kcat's librdkafka, not a real Kafka.
func TestAKafkaTopicReplayedCountsOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a broker")
	}
	kcat := peertest.Program(t, "kcat")
	broker := startMockBroker(t, kcat)
	produce := exec.CommandContext(t.Context(), kcat, "-P", "-b", broker, "-t", "points")
	produce.Stdin = strings.NewReader(`{"member":"ann","score":5,"id":"e1"}
{"member":"bob","score":3,"id":"e2","time":"2027-03-09T10:00:00Z"}
{"member":"ann","score":2,"id":"e3"}
`)
	if output, err := produce.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	s := rankdSite(t, "RANK.CREATE b")
	for _, want := range []Imported{{Key: "b", Applied: 3}, {Key: "b", Ignored: 3}} {
		consume := exec.CommandContext(t.Context(), kcat, "-C", "-b", broker, "-t", "points", "-o", "beginning", "-e", "-q")
		topic, err := consume.StdoutPipe()
		if err = errors.Join(err, consume.Start()); err != nil {
			t.Fatal(err)
		}
		got, err := Import(t.Context(), s.client, "b", []string{"-"}, ImportOptions{Follow: true, Stdin: topic, Log: t.Output()})
		if err = errors.Join(err, consume.Wait()); err != nil || got != want {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
		s.holds("b", "ann 7 bob 3")
		s.holds("b@day-1", "bob 3")
	}
}

// startMockBroker runs a producer that stays idle, for the broker inside it. kcat
// insists on -b, which the mock then overrides.
func startMockBroker(t *testing.T, kcat string) (addr string) {
	t.Helper()
	host := exec.CommandContext(t.Context(), kcat, "-P", "-b", "", "-t", "idle", "-X", "test.mock.num.brokers=1")
	_, stdinErr := host.StdinPipe()
	log, err := host.StderrPipe()
	if err = errors.Join(stdinErr, err, host.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Wait() }) // it is killed
	var said []string
	for lines := bufio.NewScanner(log); lines.Scan(); said = append(said, lines.Text()) {
		addr = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(lines.Text())
		if addr != "" {
			return addr
		}
	}
	t.Fatalf("kcat named no broker: %q", said)
	return ""
}

func TestFollowReportsALastRowWithNoLineEnd(t *testing.T) {
	s := rankdSite(t)
	var log strings.Builder
	got, err := Import(t.Context(), s.client, "z", []string{"-"}, ImportOptions{Follow: true, Stdin: strings.NewReader("a,1\nb,25"), Log: &log})
	if want := (Imported{Key: "z", Applied: 1, Skipped: 1}); got != want || err != nil {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	expectFailure(t, errors.New(log.String()), "standard input:2", "no line end")
	s.holds("z", "a 1")
}
