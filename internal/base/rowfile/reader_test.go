package rowfile

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

// transcript reads a file to its end, and gives a line for each row or error.
func transcript(t testing.TB, in io.Reader, o Options) (lines []string) {
	t.Helper()
	r, err := NewReader("f", in, o)
	if err != nil {
		t.Fatal(err)
	}
	for {
		row, err := r.Read()
		_, isRowError := errors.AsType[*RowError](err)
		switch {
		case err == nil:
			lines = append(lines, show(row))
		case isRowError:
			lines = append(lines, "bad "+err.Error())
		case errors.Is(err, io.EOF):
			return lines
		default:
			if _, again := r.Read(); !errors.Is(again, err) {
				t.Errorf("after %v, Read gave %v", err, again)
			}
			return append(lines, "fatal "+err.Error())
		}
	}
}

func show(row *Row) string {
	text := fmt.Sprintf("%s=%v", row.Member, row.Score)
	if row.Time != 0 {
		text += fmt.Sprint(" time:", row.Time)
	}
	if row.ID != nil {
		text += " id:" + string(row.ID)
	}
	if row.Meta != nil {
		text += " meta:" + string(row.Meta)
	}
	if row.Voter != nil {
		text += " voter:" + string(row.Voter)
	}
	if row.Detail != nil {
		text += " detail:" + string(row.Detail)
	}
	if row.HasTiebreak {
		text += fmt.Sprint(" tiebreak:", row.Tiebreak)
	}
	if len(row.Groups) > 0 {
		text += fmt.Sprintf(" in:%s", row.Groups)
	}
	return text
}

// A fileCase wants a transcript. A line of it that ends in "..." need only begin so.
type fileCase struct {
	name, file string
	options    Options
	want       []string
}

func rows(lines ...string) []string { return lines }

func run(t *testing.T, cases []fileCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for _, in := range []io.Reader{strings.NewReader(c.file), iotest.OneByteReader(strings.NewReader(c.file))} {
				got := transcript(t, in, c.options)
				for i := range min(len(got), len(c.want)) {
					if start, isPrefix := strings.CutSuffix(c.want[i], "..."); isPrefix && strings.HasPrefix(got[i], start) {
						got[i] = c.want[i]
					}
				}
				if diff := cmp.Diff(c.want, got); diff != "" {
					t.Fatalf("(-want +got)\n%s", diff)
				}
			}
		})
	}
}

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text) // it takes any text
	return encoded
}

func TestWaysToSaveOneRanking(t *testing.T) {
	const tabs = "member\tscore\r\nZoë\t1200,5\r\n007\t-3\r\n"
	var cases []fileCase
	for name, file := range map[string]string{
		"clean":              "member,score\nZoë,1200.5\n007,-3\n",
		"no last newline":    "member,score\nZoë,1200.5\n007,-3",
		"BOM and CRLF":       "\uFEFFmember,score\r\nZoë,1200.5\r\n007,-3\r\n",
		"CR":                 "member,score\rZoë,1200.5\r007,-3\r",
		"UTF-16LE":           utf16(unicode.LittleEndian, unicode.UseBOM, tabs),
		"UTF-16BE":           utf16(unicode.BigEndian, unicode.UseBOM, tabs),
		"semicolons":         "member;score\nZoë;1.200,50\n007;-3\n",
		"pipes":              "member|score\nZoë|1200.5\n007|-3\n",
		"sep line":           "sep=:\r\nmember:score\nZoë:1200.5\n007:-3\n",
		"quotes":             "\"member\",\"score\"\n\"Zoë\",\"1,200.5\"\n\"007\", \"-3\" \n",
		"case and spaces":    " MEMBER , Score\u00a0\n Zoë , 1200.5\n007,\t-3 \n",
		"synonyms":           "Rank,User ID,Points\n1,Zoë,1200.5\n2,007,-3\n",
		"own name first":     "name,score,member,value\nx,1200.5,Zoë,1\ny,-3,007,2\n",
		"blanks":             "\n,,,\n,member,,score,\n\n,Zoë,,1200.5,\n,,,,\n  \n,007,,-3\n\n",
		"title":              "Best players\nSaved by,Ann,today\n\nmember,score\nZoë,1200.5\n007,-3\n",
		"title with a comma": "Ergebnisse, 2027;\nmember;score\nZoë;1200,5\n007;-3\n",
		"title on two lines": "\"Best\nplayers\",\nmember,score,\"a\nb\"\nZoë,1200.5\n007,-3\n",
		"comment":            "# season,3\nmember,score\nZoë,1200.5\n007,-3\n",
		"repeated header":    "\uFEFFmember,score\nZoë,1200.5\n\uFEFFMember,Score\n007,-3\n",
		"no header":          "Zoë,1200.5\n007,-3\n",
		"no header, German":  "Zoë;1200,5\n007;-3\n",
		"no header, blanks":  ",Zoë,,1200.5\n,007,,-3\n",
		"times ignored":      "member,score,time,id\nZoë,1200.5,soon,1\n007,-3,,2\n",
		"JSON":               `{"member":"Zo\u00eb","score":1200.5}` + "\r\n\n" + ` {"SCORE": "-3", "x": [{}], "Member": "007"}`,
		"JSON, escaped keys": `{"m\u0065mber":"Zoë","sc\u006fre":12.005e2}` + "\n" + `{"member":"007","score":-3,"meta":null}`,
	} {
		cases = append(cases, fileCase{name: name, file: file, want: rows("Zoë=1200.5", "007=-3")})
	}
	run(t, cases)
}

func TestEncodings(t *testing.T) {
	const latin = "member,score\nZo\xeb,1\nbob,2\n"
	bare := utf16(unicode.LittleEndian, unicode.IgnoreBOM, "member,score\nbob,2\n")
	refused := rows("bad f:2: the text is not UTF-8, so its encoding must be named...", "bob=2")
	run(t, []fileCase{
		{"not UTF-8", latin, Options{}, refused},
		{"not UTF-8, with its mark", "\uFEFF" + latin, Options{}, refused},
		{"not UTF-8, by flag", latin, Options{Encoding: "utf8"}, refused},
		{"named", latin, Options{Encoding: "Windows-1252"}, rows("Zoë=1", "bob=2")},
		{"GBK", "member,score\n\xd5\xc5\xc8\xfd,1\n", Options{}, rows("bad f:2: the text is not UTF-8, so its encoding must be named: give --encoding with windows-1252 (Western), windows-1251 (Cyrillic), gbk...")},
		{"GBK, named", "member,score\n\xd5\xc5\xc8\xfd,1\n", Options{Encoding: "gbk"}, rows("张三=1")},
		{"misnamed", latin, Options{Encoding: "gbk"}, rows("bad f:2: the text is not gbk...", "bob=2")},
		{"a mark beats the flag", "\uFEFFZoë,1", Options{Encoding: "latin1"}, rows("Zoë=1")},
		{"UTF-16 with no mark", bare, Options{}, rows("fatal f:1: the text has a NUL byte: if it is UTF-16, give --encoding...")},
		{"UTF-16 with half a pair", "\xff\xfea\x00\x00\xd8,\x001\x00\n\x00b\x00,\x002\x00", Options{}, rows("bad f:1: the UTF-16 text has half a character...", "b=2")},
		{"U+FFFD in marked UTF-8", "\uFEFF\uFFFD,1", Options{}, rows("\uFFFD=1")},
		{"UTF-16 by flag", bare, Options{Encoding: "utf-16le"}, rows("bob=2")},
	})
}

func TestHeadersAndColumns(t *testing.T) {
	run(t, []fileCase{
		{"empty", "\n \n", Options{}, nil},
		{"header alone", "member,score\n", Options{}, nil},
		{"events", "ID,Timestamp,member,score,meta\n01,1798848000000,a,1,x\n,,b,2,\n", Options{Events: true}, rows("a=1 time:1798848000000 id:01 meta:x", "b=2")},
		{"by name", "Who,Best lap,id\na,1,2\n", Options{Member: "who", Score: "best_lap", Meta: "who"}, rows("a=1 meta:a")},
		{"a chosen column has one role", "id,score\na,1\n", Options{Member: "id", Events: true}, rows("a=1")},
		{"none", "member,score,id\na,1,x\n", Options{ID: "none", Events: true}, rows("a=1")},
		{"by number", "1,a,5\n2,b,4\n", Options{Member: "2", Score: "3"}, rows("a=5", "b=4")},
		{"by number, known header", "n,who,score\n1,a,5\n", Options{Member: "2", Score: "3"}, rows("a=5")},
		{"by number, strange header", "who,pts\na,5\n", Options{Member: "1", Score: "2"}, rows(`bad f:1: the score "pts" is not a number; no header was found...`, "a=5")},
		{"forced header", "who,2027\na,5\n", Options{Member: "1", Score: "2", Header: true}, rows("a=5")},
		{"a member called member", "member,5\nscore,4\n", Options{}, rows("member=5", "score=4")},
		{"bad first row", "alice\nbob,2\n", Options{}, rows("bad f:1: the score is missing...", "bob=2")},
		{"only a bad row", "alice,x\n", Options{}, rows(`bad f:1: the score "x" is not a number...`)},
		{"row above the header", "a,1\nmember,score\nb,2\n", Options{}, rows(`fatal f:1: "a,1" reads as a row, but lies above the header on line 2...`)},
		{"row above a wider header", "a,1\nrank,member,score\n1,b,2\n", Options{}, rows(`fatal f:1: "a,1" reads as a row...`)},
		{"late header", "a,1\nmember,score\n", Options{Stream: true}, rows("a=1", "bad f:2: this header comes after rows that had none")},
		{"three unnamed columns", "1,a,5\n", Options{}, rows(`fatal f:1: there is no member among ["1", "a", "5"]: choose one with --member; with no header...`)},
		{"two candidates", "user,name,score\n", Options{}, rows(`fatal f:1: both "user" and "name" could be the member: choose with --member`)},
		{"misspelt flag", "member,score,at\n", Options{Time: "ts", Events: true}, rows(`fatal f:1: there is no "ts" for --time among ["member", "score", "at"]`)},
		{"one column", "a 1\n", Options{}, rows(`fatal f:1: "a 1" is a single cell...`)},
		{"named separator", "a 1\n", Options{Separator: "space"}, rows("a=1")},
		{"pipe or comma", "auth0|1,5\n", Options{}, rows(`fatal f:1: "auth0|1,5" can be split at the pipe or at the comma: choose with --separator`)},
		{"pipe in a member", "auth0|1,5\nbob,2\n", Options{}, rows("auth0|1=5", "bob=2")},
		{"braces in a member", "{user}:1,5\n", Options{}, rows("{user}:1=5")},
	})
}

func TestCells(t *testing.T) {
	const header = "member,score\r\n"
	run(t, []fileCase{
		{"quotes", header + "\"\"\"é\"\", \r\né \",1\r\n5\" disk,2\r\nc,x\r\n", Options{}, rows("\"é\", \r\né =1", `5" disk=2`, `bad f:5: the score "x" is not a number`)},
		{"foreign apostrophe", header + "'=a%41,1\n", Options{}, rows("'=a%41=1")},
		{"foreign escaped column", "member,score,escaped\n'a,1,true\n", Options{}, rows("'a=1")},
		{"apostrophe lost in a spreadsheet", "member;score;escaped\n=a%0A;1;member\n;2;member\n", Options{}, rows("=a\n=1", "=2")},
		{"bad escape", "member,score,escaped\n'%z,1,member\n", Options{}, rows(`bad f:2: the member "'%z" is listed as escaped...`)},
		{"no member", header + ",1\n\"\",2\n", Options{}, rows("bad f:2: the member is missing", "bad f:3: the member is missing")},
		{"bare thousands", header + "a,1,234\n", Options{}, rows("bad f:2: the row has 3 cells, not 2...")},
		{"text after a quote", header + "\"a\"b,1\nc,2\n", Options{}, rows("bad f:2: text follows a closing quote...", "c=2")},
		{"open quote", header + "\"a,1\nb,2\n", Options{}, rows("bad f:2: a quote is opened and never closed")},
		{"open quote in a stream", header + "\"a,1\nb,2\n", Options{Stream: true}, rows("bad f:2: a quote is opened and never closed", "b=2")},
		{"total", header + "a,1\nb,2\nTotal,3\n", Options{}, rows("a=1", "b=2", `bad f:4: "Total" is the sum of the rows above...`)},
		{"a member called Total", header + "a,1\nb,2\nTotal,4\n", Options{}, rows("a=1", "b=2", "Total=4")},
		{"point after a comma", "a,1.234\n", Options{}, rows("a=1.234")},
		{"point after a semicolon", "a;1.234\n", Options{}, rows(`bad f:1: the score "1.234" is ambiguous: give --decimal point for 1.234, or --decimal comma for 1234`)},
		{"point after a tab", "a\t1.234\n", Options{}, rows(`bad f:1: the score "1.234" is ambiguous...`)},
		{"resolved by flag", "a;1.234\n", Options{Decimal: "comma"}, rows("a=1234")},
		{"resolved by a row", "a;0,5\nb;1.234\nc;1.5\n", Options{}, rows("a=0.5", "b=1234", `bad f:3: the score "1.5" does not fit the decimal mark ','...`)},
	})
}

func TestJSONLines(t *testing.T) {
	lines := func(each ...string) string { return strings.Join(each, "\n") }
	run(t, []fileCase{
		{"numbers as written", `{"member":1.50,"score":"inf","id":12345678901234567890,"meta":{"a": "\n"},"time":1798848000}`, Options{Events: true},
			rows(`1.50=+Inf time:1798848000000 id:12345678901234567890 meta:{"a": "\n"}`)},
		{"numbers ignore the flag", lines(`{"member":"a","score":1.234}`, `{"member":"b","score":"1.234"}`), Options{Decimal: "comma"}, rows("a=1.234", "b=1234")},
		{"one key for two roles", `{"member":"a\\n","score":1}`, Options{Member: "member", Meta: "member"}, rows(`a\n=1 meta:a\n`)},
		{"no falling back", lines(`{"member":"a","name":"A","score":1}`, `{"name":"B","score":1}`), Options{}, rows("a=1", `bad f:2: there is no "member"...`)},
		{"key left out", lines(`{"member":"a","score":1}`, `{"member":"a","score":1,"m":"x"}`, `{"member":"b","score":2}`), Options{Meta: "m"},
			rows(`bad f:1: there is no "m" for --meta...`, "a=1 meta:x", "b=2")},
		{"bad rows", lines(`oops`, `{"member":"a","score":1`, `[1]`, `{"member":null,"score":1}`, `{"member":true,"score":1}`, `{"member":"a","score":1e999}`,
			`{"member":"\ud800","score":1}`, `{"member":"a","Member":"b","score":1}`, `{"member":"\uFFFD\ud83d\ude00","score":1}`), Options{},
			rows(`bad f:1: "oops" is not a JSON object`, "bad f:2: ...", `bad f:3: "[1]" is not a JSON object`, "bad f:4: the member is missing",
				`bad f:5: the member "true" is neither a string nor a number`, `bad f:6: the score "1e999" is beyond...`,
				`bad f:7: the member "\\ud800" is not text...`, `bad f:8: both "member" and "Member"...`, "\uFFFD😀=1")},
		{"two on a line", `{"member":"a","score":1}{"member":"b","score":2}`, Options{}, rows("bad f:1: ...")},
		{"numbered", `{"a":1}`, Options{Member: "1"}, rows("fatal f: --member 1: JSON has no numbered columns...")},
	})
}

func TestBadOptions(t *testing.T) {
	for flag, o := range map[string]Options{
		"--format": {Format: "xlsx"}, "--encoding": {Encoding: "klingon"}, "--separator": {Separator: `"`},
		"--decimal": {Decimal: "x"}, "--date-order": {DateOrder: "ydm"}, "--score": {Score: "0"},
	} {
		if _, err := NewReader("f", strings.NewReader(""), o); err == nil || !strings.HasPrefix(err.Error(), flag) {
			t.Errorf("%s: got %v", flag, err)
		}
	}
}

func TestLimits(t *testing.T) {
	const header = "member,score\n"
	long := strings.Repeat("x", 1<<20)
	for want, file := range map[string]string{
		"fatal f:2: the row is longer than 16 MiB":                              strings.Repeat(long, 17),
		"fatal f:2: the row is longer than 16 MiB: is a closing quote missing?": `"` + strings.Repeat(long+"\n", 17),
		"bad f:2: the row has more than 16384 cells":                            strings.Repeat(",", maxCells),
		long + "=1": long + ",1",
	} {
		if got := transcript(t, strings.NewReader(header+file), Options{}); len(got) != 1 || got[0] != want {
			t.Errorf("want %.80q, got %.80q", want, got)
		}
	}
}

func TestRowTruncatedByAnErrorIsNotRead(t *testing.T) {
	in := io.MultiReader(strings.NewReader("member,score\na,100\nb,10"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if diff := cmp.Diff(rows("a=100", "fatal f: unexpected EOF"), transcript(t, in, Options{})); diff != "" {
		t.Error(diff)
	}
}

// A tripwire fails the test if it is read.
type tripwire struct{ t *testing.T }

func (w tripwire) Read([]byte) (int, error) {
	w.t.Error("read past the row")
	return 0, io.EOF
}

func TestStreamWaitsForNoMoreThanARow(t *testing.T) {
	for _, file := range []string{"a,1\n", "a,1\r", "a;1\r\n", "title\nmember,score\na,1\n", `{"member":"a","score":1}` + "\n"} {
		r, err := NewReader("-", io.MultiReader(strings.NewReader(file), tripwire{t}), Options{Stream: true})
		if err != nil {
			t.Fatal(err)
		}
		if row, err := r.Read(); err != nil || show(row) != "a=1" || row.Line != max(1, strings.Count(file, "\n")) {
			t.Errorf("%q: got %+v, %v", file, row, err)
		}
	}
}

// FuzzReader checks that the result does not depend on how the bytes arrive.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{
		"title\r\nmember;score;time\r\n\"a\r\n\"\"\";1.234,5;2.1.2027 3:04 PM +01:00\r\n", "sep=|\na|1\n", "{\"a\":[1],\n\"b\":[{\"member\":1,\"score\":2},\n3]}", "\xff\xfea\x00,\x001\x00",
		"rank,member,score,meta,escaped\n1,'%00,-inf,'=,member meta\n", `{"member":"\u00e9","score":"1,5","time":"Jan 2, 2027","meta":{}}`,
	} {
		f.Add(seed, uint8(0))
	}
	options := []Options{{Events: true}, {Stream: true}, {Member: "2", Score: "1", Time: "3", Events: true}, {Header: true, Score: "2"}, {Format: "jsonl"}}
	f.Fuzz(func(t *testing.T, file string, which uint8) {
		o := options[int(which)%len(options)]
		whole, bytewise := transcript(t, strings.NewReader(file), o), transcript(t, iotest.OneByteReader(strings.NewReader(file)), o)
		if diff := cmp.Diff(whole, bytewise); diff != "" {
			t.Fatal(diff)
		}
	})
}
