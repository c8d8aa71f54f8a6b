package protocol

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// encode returns a command as a multibulk.
func encode(args ...string) string {
	var w Writer
	w.Array(len(args))
	for _, arg := range args {
		w.BulkString(arg)
	}
	return string(w.Bytes())
}

// A framing is the commands in some input, and the error that ended them.
type framing struct {
	Commands [][]string
	Err      string
}

func commands(list ...[]string) framing { return framing{Commands: list} }

func failure(err error) framing { return framing{Err: err.Error()} }

// frameChunks frames data that arrives in reads of the given sizes, repeated.
func frameChunks(data string, limits Limits, sizes ...int) (result framing) {
	limits = limits.withDefaults()
	f, in, source := framer{limits: limits}, input{limit: limits.UnreadInput}, strings.NewReader(data)
	var b batch
	for i := 0; source.Len() > 0 || f.isFull(&b); i++ {
		b.reset()
		in.recycle(f.announced)
		_ = in.fill(io.LimitReader(source, int64(sizes[i%len(sizes)])))
		used, err := f.frame(&b, in.unread())
		in.consume(used)
		for _, command := range b.commands {
			var args []string
			for _, arg := range command {
				args = append(args, string(arg))
			}
			result.Commands = append(result.Commands, args)
		}
		if err != nil {
			result.Err = err.Error()
			break
		}
	}
	return result
}

var (
	ping        = []string{"PING"}
	smallLimits = Limits{ArgumentSize: 120, ArgumentCount: 12, InlineLength: 40}
)

var framerCases = map[string]struct {
	in   string
	want framing
}{
	"pipeline":             {encode("a", "", "b\r\n") + "PING\n", commands([]string{"a", "", "b\r\n"}, ping)},
	"nothing to run":       {"\r\n \n*0\r\n*-1\r\nPING\r\n", commands(ping)},
	"unfinished":           {"PING\n*2\r\n$1\r\na\r\n$1\r\nb\r", commands(ping)},
	"unchecked terminator": {"*1\rx$4\rxPINGxx", commands(ping)},
	"largest argument":     {encode(strings.Repeat("a", 120)), commands([]string{strings.Repeat("a", 120)})},
	"double quotes":        {`a"b c" "" "\x41\xZ\n\q\""` + "\n", commands([]string{"ab c", "", "AxZ\nq\""})},
	"single quotes":        {`'a\'b\n'` + "\n", commands([]string{`a'b\n`})},
	"odd white space":      {"\va\vb\r\f'c'\v\n", commands([]string{"a\vb", "c"})},
	"line starting with $": {"$4\r\nPING\r\n", commands([]string{"$4"}, ping)},

	"size that overflows":  {"*1\r\n$9223372036854775807\r\n", failure(errArgumentSize)},
	"count that overflows": {"*9223372036854775807\r\n", failure(errArgumentCount)},
	"negative size":        {"*1\r\n$-2\r\n", failure(errArgumentSize)},
	"padded size":          {"*1\r\n$04\r\n", failure(errArgumentSize)},
	"padded count":         {"*01\r\n", failure(errArgumentCount)},
	"argument too large":   {"*1\r\n$121\r\n", failure(errArgumentSize)},
	"too many arguments":   {"*13\r\n", failure(errArgumentCount)},
	"not a bulk string":    {"*1\r\n:4\r\n", failure(protocolError("expected '$', got ':'"))},
	"endless count":        {"*" + strings.Repeat("1", 40), failure(errLongCount)},
	"endless size":         {"*1\r\n$" + strings.Repeat("1", 40), failure(errLongSize)},
	"endless line":         {strings.Repeat("a", 41), failure(errLongInline)},
	"open quote":           {"a \"b\\\n", failure(errQuotes)},
	"text after a quote":   {"PING\n'a'b\nPING\n", framing{[][]string{ping}, errQuotes.Error()}},

	"HTTP request":       {"\r\nPUT /a'b HTTP/1.1\r\nPING\r\n", failure(errHTTP)},
	"HTTP POST":          {encode("pOsT") + "PING\r\n", failure(errHTTP)},
	"HTTP header":        {"PING\r\nHOST: a\r\nPING\r\n", framing{[][]string{ping}, errHTTP.Error()}},
	"HTTP as later data": {"PING\nSADD k HTTP/1.1\n", commands(ping, []string{"SADD", "k", "HTTP/1.1"})},
}

func TestFramer(t *testing.T) {
	for name, test := range framerCases {
		t.Run(name, func(t *testing.T) {
			for size := 1; size <= len(test.in); size++ {
				if diff := cmp.Diff(test.want, frameChunks(test.in, smallLimits, size)); diff != "" {
					t.Fatalf("in reads of %d bytes (-want +got):\n%s", size, diff)
				}
			}
		})
	}
}

func TestLargeCommandIsNotParsedAgainAtEachRead(t *testing.T) {
	const args, readSize = 200_002, 16 << 10
	data := []byte(encode(slices.Repeat([]string{"member"}, args)...))
	f := framer{limits: Limits{}.withDefaults()}
	var b batch

	// Whatever the framer has passed is hidden, so a second look would fail.
	hidden := bytes.Clone(data)
	for end := readSize; end < len(data); end += readSize {
		if used, err := f.frame(&b, hidden[:end]); used != 0 || err != nil || end-f.checked > len("$6\r\nmember\r\n") {
			t.Fatalf("after %d bytes: used %d, checked %d, error %v", end, used, f.checked, err)
		}
		clear(hidden[1:f.checked])
	}
	if used, err := f.frame(&b, data); used != len(data) || err != nil || len(b.commands[0]) != args {
		t.Fatalf("used %d of %d bytes, error %v", used, len(data), err)
	}
}

func TestAllocationFollowsTheBytesReceived(t *testing.T) {
	for name, test := range map[string]struct {
		in   string
		most uint64
	}{
		"announced size":       {"*1\r\n$536870912\r\nabc", 64 << 10},
		"announced count":      {"*16777216\r\n$1\r\na\r\n", 64 << 10},
		"64 KB inline command": {strings.Repeat("a ", 32_000) + "\r\n", 16 << 20},
	} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got := frameChunks(test.in, Limits{}, 16<<10)
			runtime.ReadMemStats(&after)
			if allocated := after.TotalAlloc - before.TotalAlloc; allocated > test.most || got.Err != "" {
				t.Errorf("allocated %d bytes, error %q", allocated, got.Err)
			}
		})
	}
}

func TestInputGivesBackALargeBuffer(t *testing.T) {
	in := input{limit: 1 << 30}
	for source := bytes.NewReader(make([]byte, 1<<20)); in.fill(source) == nil; {
		in.recycle(0)
	}
	in.consume(1<<20 - 3)
	in.recycle(0)
	if cap(in.buf) != maxReadSize || len(in.unread()) != 3 {
		t.Errorf("%d bytes unread in a buffer of %d", len(in.unread()), cap(in.buf))
	}
}

func FuzzFramer(f *testing.F) {
	for _, test := range framerCases {
		f.Add(test.in, uint8(0), uint8(6))
	}
	f.Fuzz(func(t *testing.T, data string, a, b uint8) {
		want := frameNaively(data)
		for _, sizes := range [][]int{{len(data)}, {int(a) + 1, int(b) + 1}} {
			if diff := cmp.Diff(want, frameChunks(data, smallLimits, sizes...)); diff != "" {
				t.Fatalf("in reads of %v bytes (-naive +framer):\n%s", sizes, diff)
			}
		}
	})
}

// frameNaively is the model for the framer: it sees all the input at once,
// under smallLimits, and shares no parsing code with it.
func frameNaively(data string) (result framing) {
	for data != "" {
		var args []string
		var err error
		if data[0] == '*' {
			args, data, err = naiveMultibulk(data)
		} else {
			args, data, err = naiveInline(data, result.Commands == nil)
		}
		if err == nil && len(args) > 0 && httpName.MatchString(args[0]) {
			err = errHTTP
		}
		switch {
		case errors.Is(err, errIncomplete):
			return result
		case err != nil:
			result.Err = err.Error()
			return result
		case len(args) > 0:
			result.Commands = append(result.Commands, args)
		}
	}
	return result
}

// naiveLine cuts a line whose ending starts with terminator and is width long.
func naiveLine(data, terminator string, width int, tooLong error) (line, rest string, err error) {
	line, _, _ = strings.Cut(data, terminator)
	switch {
	case len(line) > smallLimits.InlineLength:
		return "", "", tooLong
	case len(line)+width > len(data):
		return "", "", errIncomplete
	}
	return line, data[len(line)+width:], nil
}

func naiveInt(s string) (int, bool) {
	n, _ := strconv.Atoi(s)
	return n, strconv.Itoa(n) == s
}

func naiveMultibulk(data string) (args []string, rest string, err error) {
	line, rest, err := naiveLine(data, "\r", 2, errLongCount)
	if err != nil {
		return nil, "", err
	}
	count, ok := naiveInt(line[1:])
	if !ok || count > smallLimits.ArgumentCount {
		return nil, "", errArgumentCount
	}
	for range count {
		header := rest
		if line, rest, err = naiveLine(header, "\r", 2, errLongSize); err != nil {
			return nil, "", err
		}
		if header[0] != '$' {
			return nil, "", protocolError("expected '$', got '" + header[:1] + "'")
		}
		size, ok := naiveInt(line[1:])
		if !ok || size < 0 || size > smallLimits.ArgumentSize {
			return nil, "", errArgumentSize
		}
		if len(rest) < size+2 {
			return nil, "", errIncomplete
		}
		args, rest = append(args, rest[:size]), rest[size+2:]
	}
	return args, rest, nil
}

var (
	httpName     = regexp.MustCompile(`^([pP][oO][sS][tT]|[hH][oO][sS][tT]:)$`)
	inlineWord   = regexp.MustCompile(`^([^ \t\r"']*)(?:"((?:\\.|[^"\\])*)"(?:[\s\v]|$)|'((?:\\'|\\*[^'\\]|\\+\\')*)'(?:[\s\v]|$)|[ \t\r]|$)`)
	inlineEscape = regexp.MustCompile(`\\(x[[:xdigit:]]{2}|.)`)
)

func naiveInline(data string, first bool) (args []string, rest string, err error) {
	line, rest, err := naiveLine(data, "\n", 1, errLongInline)
	if err != nil {
		return nil, "", err
	}
	line = strings.TrimSuffix(line, "\r")
	if parts := strings.SplitN(line, " ", 3); first && len(parts) == 3 && len(parts[2]) == 8 && parts[2][:5] == "HTTP/" {
		return nil, "", errHTTP
	}
	for {
		line = strings.TrimLeft(line, " \t\r\v\f")
		if line == "" {
			return args, rest, nil
		}
		match := inlineWord.FindStringSubmatch(line)
		if match == nil {
			return nil, "", errQuotes
		}
		doubleQuoted := inlineEscape.ReplaceAllStringFunc(match[2], func(escape string) string {
			if s, err := strconv.Unquote(`"` + escape + `"`); err == nil && escape != `\f` && escape != `\v` {
				return s
			}
			return escape[1:]
		})
		args = append(args, match[1]+doubleQuoted+strings.ReplaceAll(match[3], `\'`, "'"))
		line = line[len(match[0]):]
	}
}

func BenchmarkFramer(b *testing.B) {
	const pipeline, args = 32, 4
	data := []byte(strings.Repeat(encode("ZINCRBY", "board", "1", "user:000000123456"), pipeline))
	f := framer{limits: Limits{}.withDefaults()}
	var batch batch
	b.ReportAllocs()
	for b.Loop() {
		if _, err := f.frame(&batch, data); err != nil {
			b.Fatal(err)
		}
		batch.reset()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*pipeline*args), "ns/arg")
}

func TestSteadyInputTakesOneRead(t *testing.T) {
	for _, size := range []int{10, minReadSize, 3000, maxReadSize - 1} {
		in, reads := input{limit: 1 << 30}, 0
		for range 3 {
			source := bytes.NewReader(make([]byte, size))
			for reads = 0; source.Len() > 0; reads++ {
				in.recycle(0)
				_ = in.fill(source)
				in.consume(len(in.unread()))
			}
			in.release()
		}
		if reads != 1 || in.buf != nil {
			t.Errorf("%d bytes took %d reads, and left a buffer of %d", size, reads, cap(in.buf))
		}
	}
}
