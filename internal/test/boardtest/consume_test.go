package boardtest

import (
	"strings"
	"testing"
	"time"
)

// checkWords requires the texts in the line's reply, in order.
func (f *fixture) checkWords(line, want string) {
	f.t.Helper()
	reply := f.ask("%s", line)
	var words []string
	for _, e := range reply.Elems {
		if words = append(words, e.Text); len(e.Elems) > 0 {
			words[len(words)-1] = e.Elems[0].Text + ":" + e.Elems[1].Text
		}
	}
	if got := strings.Join(words, " ") + reply.Text; got != want {
		f.t.Errorf("%s: got %v, want %s", line, reply, want)
	}
}

func TestABatchTellsWhatBecameOfEachEntry(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD day KEEP 5 PERIOD week KEEP 1 LATE 1h", "RANK.BAN b eve", "RANK.SEAL b@day-2")
	const monday, tuesday, longAgo = " AT 2027-03-08T12:00:00Z", " AT 2027-03-09T12:00:00Z", " AT 2026-01-01T00:00:00Z"
	const late = " 5 ADD bob 1" + tuesday + " 5 ADD bob 2" + monday + " 5 ADD bob 4" + longAgo
	f.checkWords("RANK.CONSUME b t - one"+late+" 3 ADD ann 9007199254740992 3 ADD ann 1 3 ADD eve 1 3 VOTE cat fan 3 META cat Cat",
		"0:late 1:late 2:final 4:refused 5:ignored")
	f.checkWords("ZRANGE b@day-1 0 -1", "")
	f.checkWords("RANK.CONSUME b t one two CORRECT"+late, "0:corrected 1:late 2:final")
	f.checkWords("ZRANGE b@day-1 0 -1", "bob")
	f.checkWords("ZRANGE b@day-2 0 -1", "")
	f.checkWords("RANK.META b cat", "Cat")
}

func TestARefusedBatchChangesNothing(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b MODE best", "SET text 1", "RANK.CONSUME b t - one", "RANK.ZCONSUME z h t - one")
	for line, word := range map[string]string{
		"RANK.CONSUME b t - two 3 ADD ann 1":                         "OFFSETS",
		"RANK.CONSUME b other one two 3 ADD ann 1":                   "OFFSETS",
		"RANK.CONSUME b t one two 3 ADD ann 1 4 ADD bob 1":           "entry 1",
		"RANK.CONSUME b t one two 3 ADD ann 1 2 ADD bob":             "entry 1",
		"RANK.CONSUME b t one two 3 ADD ann 1 3 ADD bob x":           "entry 1",
		"RANK.CONSUME b t one two 3 ADD ann 1 3 DEL bob 1":           "entry 1",
		"RANK.CONSUME b t one two 3 ADD ann 1 6 ADD bob 1 IN land x": "land",
		"RANK.CONSUME b t one two 3 ADD ann 1 3 VOTE bob fan":        "MODE sum",
		"RANK.CONSUME b t one two 5 ADD ann 1 RETURN all":            "RETURN",
		"RANK.CONSUME b t one two CORRECT 3 ADD ann 1":               "MODE sum",
		"RANK.CONSUME missing t - two 3 ADD ann 1":                   "no board",
		"RANK.CONSUME text t - two 3 ADD ann 1":                      "WRONGTYPE",
		"RANK.ZCONSUME z h t zero two 1 ann":                         "OFFSETS",
		"RANK.ZCONSUME z h t one two 1 ann x bob":                    "float",
		"RANK.ZCONSUME z h t one two 1 ann 2":                        "syntax",
		"RANK.ZCONSUME z h t one two GT LT 1 ann":                    "compatible",
		"RANK.ZCONSUME z z t - two 1 ann":                            "two keys",
		"RANK.ZCONSUME z text t - two 1 ann":                         "not a hash",
		"RANK.ZCONSUME b h t one two 1 ann":                          "is a board",
		"RANK.ZCONSUME b@all h t one two 1 ann":                      "view",
	} {
		f.checkRefused(line, word)
	}
	f.Check("ZCARD b", ":0")
	f.Check("DBSIZE", ":3")
	f.checkWords("RANK.OFFSETS b", "t one")
	f.checkWords("HGETALL h", "t one")
}

func TestOffsetsAreKeptWithTheirKey(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b PERIOD hour KEEP 1", "RANK.CONSUME b u - 1 3 ADD ann 1", "RANK.CONSUME b t - 2", "SAVE",
		"COPY b twin", "RANK.CONSUME b t 2 3", "RANK.CONSUME twin u 1 -", "RANK.ALTER b PERIOD hour KEEP 2")
	f.checkWords("RANK.ZCONSUME z h t - 1 INCR inf ann -inf ann 2 bob 3 bob", "1:refused")
	f.checkWords("RANK.ZCONSUME z h t 1 2 XX GT 1 bob 1 cat", "0:ignored 1:ignored")
	for range 2 {
		f.restart(time.Hour)
		f.checkWords("RANK.OFFSETS b", "t 3 u 1")
		f.checkWords("RANK.OFFSETS twin", "t 2")
		f.checkWords("HGETALL h", "t 2")
		f.Check("ZCOUNT z 5 5", ":1")
		f.Prepare("SAVE")
	}
	f.Prepare("RANK.ZCONSUME z h t 2 -")
	f.Check("EXISTS h", ":0")
}
