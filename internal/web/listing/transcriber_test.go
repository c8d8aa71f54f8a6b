package listing

import (
	"slices"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/rowfile"
)

const twoEntries = "*4\r\n$3\r\nann\r\n$3\r\n1.5\r\n$3\r\nb\r\n\r\n$4\r\n-inf\r\n"

// transcribe delivers a sorted set's reply in pieces of a size.
func transcribe(reply string, size int) (string, error) {
	var out strings.Builder
	t := &Transcriber{Listing: OfSortedSet("z", false), Out: rowfile.NewWriter(&out, "csv", rowfile.NoNotes)}
	for piece := range slices.Chunk([]byte(reply), size) {
		if _, err := t.Write(piece); err != nil {
			return "", err
		}
	}
	_, err := t.Finish()
	return out.String(), err
}

func TestOnlyAWholeReplyIsTranscribed(t *testing.T) {
	const want = "rank,member,score,escaped\n1,ann,1.5,\n2,'b%0D%0A,-inf,member\n"
	for n := range len(twoEntries) {
		if got, err := transcribe(twoEntries, n+1); got != want || err != nil {
			t.Errorf("in pieces of %d: %q, %v", n+1, got, err)
		}
		if _, err := transcribe(twoEntries[:n], 7); err == nil {
			t.Errorf("%q passed for a whole reply", twoEntries[:n])
		}
	}
}

func TestADetailStaysWithItsScore(t *testing.T) {
	var out strings.Builder
	rows := &Transcriber{
		Scored: true, Notes: rowfile.WithMetaAndDetail,
		Out:     rowfile.NewWriter(&out, "csv", rowfile.WithMetaAndDetail),
		Meta:    func(members [][]byte) ([][]byte, error) { return make([][]byte, len(members)), nil },
		Details: func([][]byte) ([]Detail, error) { return []Detail{{[]byte("run"), 1.5}}, nil },
	}
	if _, err := rows.Write([]byte(twoEntries)); err != nil {
		t.Fatal(err)
	}
	const want = "rank,member,score,meta,detail,escaped\n1,ann,1.5,,run,\n2,'b%0D%0A,-inf,,,member\n"
	if _, err := rows.Finish(); out.String() != want || err != nil {
		t.Errorf("got %q, %v", &out, err)
	}
}

func FuzzTranscriber(f *testing.F) {
	for _, seed := range []string{twoEntries, "*2\r\n$-1\r\n", "\n", "*2\r\n$9223372036854775807\r\nx", "-ERR no\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		whole, wholeErr := transcribe(reply, len(reply)+1)
		if pieces, err := transcribe(reply, 1); pieces != whole || (err == nil) != (wholeErr == nil) {
			t.Errorf("at once: %q, %v; byte by byte: %q, %v", whole, wholeErr, pieces, err)
		}
	})
}
