package rowfile

import (
	"io"
	"runtime"
	"strings"
	"testing"
)

func TestJSONArrays(t *testing.T) {
	const a, b = `{"member":"a","score":1}`, `{"score":2,"member":"b","x":[{}]}`
	var cases []fileCase
	for name, file := range map[string]string{
		"bare":                  "[" + a + "," + b + "]",
		"indented, with a mark": "\uFEFF\r\n[\r\n  " + a + ",\r\n  " + b + "\r\n]\r\n",
		"pages":                 "[" + a + "]\n[]\n[" + b + "]\n",
		"in an object":          `{"name":"Weekly","players":[` + a + "," + b + `],"count":2}`,
		"in an indented object": "{\n\"players\": [\n" + a + ",\n" + b + "]}",
		"after a first key":     "{\"count\": 2,\n\"players\": [" + a + "," + b + "]}",
		"beside other arrays":   `{"tags":["x"],"errors":[],"data":{"top":[` + a + "," + b + `]},"page":[1]}`,
	} {
		cases = append(cases, fileCase{name: name, file: file, want: rows("a=1", "b=2")})
	}
	run(t, append(cases, []fileCase{
		{"empty", "[]\n", Options{}, nil},
		{"lines that hold arrays", b + "\n" + a, Options{}, rows("b=2", "a=1")},
		{"a table", "[clan]a,1\n[]b,2\n", Options{}, rows("[clan]a=1", "[]b=2")},
		{"a wrapper like a row", `{"name":"Red","score":1,"players":[` + a + "]}", Options{Format: "json"}, rows("a=1")},
		{"bad elements", "[\n" + a + ",\n{\n\"member\":null,\"score\":1\n}, 5,\n" + b + "]", Options{},
			rows("a=1", "bad f:3: element 2: the member is missing", `bad f:5: element 3: "5" is not a JSON object`, "b=2")},
		{"two arrays", `{"red":[` + a + `],"blue":[` + b + "]}", Options{}, rows("a=1", `fatal f:1: both "/red" and "/blue" are arrays of objects: pick one out, as with jq .blue`)},
		{"lines with unknown keys", strings.Repeat(`{"who":"x","parts":[`+a+"]}\n", 2), Options{}, rows("a=1", `fatal f:2: several objects have an array "/parts"...`)},
		{"a blank name", `[{"member":"","score":1}]`, Options{}, rows("bad f:1: element 1: the member is missing")},
		{"under a comment", "// saved today\n[\n{\n\"member\": \"a\",\n\"score\": 1\n}]", Options{}, rows("fatal f:2: JSON begins here...")},
		{"no array", "{\n  \"member\": \"a\"\n}", Options{}, rows("fatal f: the JSON has no array of objects...")},
		{"truncated between elements", "[" + a + ",\n", Options{}, rows("a=1", "fatal f:2: the JSON ends early...")},
		{"truncated after the array", `{"top":[` + a + "]", Options{}, rows("a=1", "fatal f:1: the JSON ends early...")},
		{"bad syntax", "[" + a + ",\n{\n\nmember}]", Options{}, rows("a=1", "fatal f:4: this is not JSON: invalid character 'm'...")},
	}...))
}

func TestAnArrayOnOneLineIsStreamed(t *testing.T) {
	if testing.Short() {
		t.Skip("reads more than the largest row")
	}
	row := `{"member":"%d","score":%d,"meta":"` + strings.Repeat("x", 1000) + `"},`
	read := endless(t, `{"players":[`, row)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range 2 * MaxRowSize / len(row) {
		read()
	}
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > MaxRowSize/8 {
		t.Errorf("allocated %d bytes", allocated)
	}
}

func TestAnElementHasTheLimitOfARow(t *testing.T) {
	file := io.MultiReader(strings.NewReader(`[{"member":"`), &loop{body: []byte(strings.Repeat("x", 4096))})
	if got := transcript(t, file, Options{}); len(got) != 1 || got[0] != "fatal f:1: the row is longer than 16 MiB" {
		t.Errorf("got %.80q", got)
	}
}
