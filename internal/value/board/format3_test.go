package board

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/codec"
)

// The sample was written by the last release of format 3, under a workload with
// alterations and rewinds. For each board it has a snapshot, how many journals came
// before that, all the journals, and the answers that the release then gave.
func TestFormat3GivesTheAnswersThatItDid(t *testing.T) {
	sample, err := os.ReadFile("testdata/format3.bin")
	if err != nil {
		t.Fatal(err)
	}
	for d := codec.NewDecoder(sample); d.More(); {
		snapshot, before, journals := d.Bytes(), d.Uint(), decodeList(d, (*codec.Decoder).Bytes)
		want := slices.Collect(strings.Lines(string(d.Bytes())))
		decoded, err := DecodeFormat3(codec.NewDecoder(snapshot))
		if err != nil {
			t.Fatal(err)
		}
		for b, journals := range map[*Board][][]byte{New(): journals, decoded: journals[before:]} {
			for _, journal := range journals {
				if err := b.ReplayFormat3(journal); err != nil {
					t.Fatal(err)
				}
			}
			b = reloaded(t, b)
			b.CatchUp(new(Time))
			requireSame(t, "the answers", answers(b), want)
		}
	}
}

func TestABoardOfFormat3AcceptsAnySettingsUntilItIsAltered(t *testing.T) {
	sample, err := os.ReadFile("testdata/format3.bin")
	if err != nil {
		t.Fatal(err)
	}
	b, err := DecodeFormat3(codec.NewDecoder(codec.NewDecoder(sample).Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	words := b.Definition().Words()
	words[len(words)-1] = "123s" // its DEDUP
	wanted, err := Parse(words)
	if err != nil {
		t.Fatal(err)
	}
	b = reloaded(t, b)
	if err := b.Satisfies(wanted); err != nil {
		t.Errorf("before it is altered: %v", err)
	}
	alter("LATE 1d")(b)
	if b.Satisfies(wanted) == nil {
		t.Error("once altered, it accepts a DEDUP that it has never had")
	}
}
