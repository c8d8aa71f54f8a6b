package rowfile

import (
	"fmt"
	"strings"
	"testing"
)

// Each case is read twice, the second time after all the others.
func TestEachMessageStandsAlone(t *testing.T) {
	for _, group := range []struct {
		options Options
		cases   [][2]string
	}{
		{Options{Events: true}, [][2]string{
			{`{"member":"ann","score":1}`, "ann 1 0"},
			{"{\n  \"user\": \"bob\",\n  \"points\": \"2,5\"\n}\n", "bob 2.5 0"},
			{"cat,1.250\r\n", "cat 1.25 0"},
			{"dan;1,5", "dan 1.5 0"},
			{`"a,b",3`, "a,b 3 0"},
			{"Total\t3", "Total 3 0"},
			{"auth0|x,3", "auth0|x 3 0"},
			{"a,b|3", "a,b 3 0"},
			{"auth0|42,3", "at the pipe or at the comma"},
			{`{"member":"ann","score":1,"time":"13/01/2027"}`, "ann 1 1799798400000"},
			{`{"member":"ann","score":1,"time":"02/01/2027"}`, "--date-order"},
			{`{"member":"ann"}`, "no score"},
			{`{"member":"ann","score":1} x`, "more after"},
			{"ann,1\nbob,2", "several lines"},
			{"ann,1,2", "by number"},
			{`"ann,1`, "never closed"},
			{"\xff,1", "not UTF-8"},
			{" ", "empty"},
		}},
		{Options{Events: true, Member: "2", Score: "3", Time: "1", Encoding: "windows-1252"}, [][2]string{
			{"1799798400,Ren\xe9,4,rest", "René 4 1799798400000"},
			{`{"member":"ann","score":1}`, "no numbered columns"},
		}},
	} {
		reader, err := NewMessageReader(group.options)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range append(group.cases, group.cases...) {
			row, err := reader.Read([]byte(c[0]))
			if err != nil && !strings.Contains(err.Error(), c[1]) || err == nil && fmt.Sprintf("%s %v %d", row.Member, row.Score, row.Time) != c[1] {
				t.Errorf("%q: got %+v, %v; want %s", c[0], row, err, c[1])
			}
		}
	}
}
