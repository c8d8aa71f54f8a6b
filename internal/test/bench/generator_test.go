package main

import (
	"bufio"
	"io"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
)

func TestEncodeKeepsAShortLastBatch(t *testing.T) {
	got := encode(3, 2, func(i int) []string { return []string{"ECHO", strconv.Itoa(i)} })
	if len(got) != 2 || got[0].commands != 2 || got[1].commands != 1 {
		t.Fatalf("got %+v, want batches of 2 and 1", got)
	}
	if want := "*2\r\n$4\r\nECHO\r\n$1\r\n2\r\n"; string(got[1].wire) != want {
		t.Errorf("the last batch is %q, want %q", got[1].wire, want)
	}
}

func TestSkipRepliesStopsAfterTheLast(t *testing.T) {
	replies := []string{
		"+OK\r\n",
		":-1\r\n",
		"$0\r\n\r\n",
		"$6\r\n\r\n-ERR\r\n",
		"*2\r\n*2\r\n$1\r\na\r\n:1\r\n$1\r\nb\r\n",
		"*2\r\n$3\r\nend\r\n$-1\r\n",
	}
	for n := range len(replies) + 1 {
		r := bufio.NewReader(iotest.OneByteReader(strings.NewReader(strings.Join(replies, ""))))
		if err := skipReplies(r, n); err != nil {
			t.Fatalf("%d replies: %v", n, err)
		}
		rest, _ := io.ReadAll(r)
		if want := strings.Join(replies[n:], ""); string(rest) != want {
			t.Errorf("%d replies left %q, want %q", n, rest, want)
		}
	}
}

func TestSkipRepliesRejectsWhatIsNotWork(t *testing.T) {
	for reply, want := range map[string]string{
		"-ERR syntax error\r\n": "ERR syntax error",
		"*2\r\n:1\r\n-OOM\r\n":  "OOM",
		"$-1\r\n":               "found nothing",
		"*-1\r\n":               "found nothing",
		"*0\r\n":                "found nothing",
		"*1\r\n*0\r\n":          "found nothing",
		"$x\r\n":                "malformed",
		"\n":                    "malformed",
		"$5\r\nab":              "EOF",
	} {
		err := skipReplies(bufio.NewReader(strings.NewReader(reply)), 1)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", reply, err, want)
		}
	}
}
