package transfer

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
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
