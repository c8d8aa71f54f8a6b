package script

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/script/lua"
)

// A replyReader turns the server's own replies into values, which share their bytes.
type replyReader struct {
	m    *lua.Machine
	rest string
}

func readReply(m *lua.Machine, reply []byte) lua.Value {
	if reply[0] == ':' { // as most are, and it needs no copy
		n, _ := protocol.ParseInt(reply[1 : len(reply)-len("\r\n")])
		return lua.Number(n)
	}
	return (&replyReader{m, string(reply)}).value()
}

func (r *replyReader) take(size int) (text string) {
	text, r.rest = r.rest[:size], r.rest[size+len("\r\n"):]
	return text
}

func (r *replyReader) value() lua.Value {
	line := r.take(strings.IndexByte(r.rest, '\r'))
	kind, text := line[0], line[1:]
	r.m.Step(1)
	switch kind {
	case '+':
		return lua.NewRecord("ok", lua.String(text))
	case '-':
		t := lua.NewRecord("err", lua.String(text))
		t.Set(lua.String("ignore_error_stats_update"), lua.Bool(true))
		return t
	case '_':
		return lua.Nil
	case ',':
		f, _ := lua.ScanNumber(text)
		return lua.NewRecord("double", lua.Number(f))
	}
	switch n, _ := strconv.Atoi(text); {
	case kind == ':':
		return lua.Number(n)
	case n < 0:
		return lua.Bool(false)
	case kind == '$':
		r.m.Allocate(n)
		return lua.String(r.take(n))
	case kind == '=':
		format, text, _ := strings.Cut(r.take(n), ":")
		t := lua.NewRecord("string", lua.String(text))
		t.Set(lua.String("format"), lua.String(format))
		return lua.NewRecord("verbatim_string", t)
	case kind == '%':
		return lua.NewRecord("map", r.entries(n, r.value))
	case kind == '~':
		return lua.NewRecord("set", r.entries(n, func() lua.Value { return lua.Bool(true) }))
	default:
		const slotSize = 16
		r.m.Allocate(n * slotSize)
		t := lua.NewTable(n, 0)
		for i := range n {
			t.SetAt(i+1, r.value())
		}
		return t
	}
}

func (r *replyReader) entries(count int, value func() lua.Value) *lua.Table {
	t := new(lua.Table)
	for range count {
		r.m.RawSet(t, r.value(), value())
	}
	return t
}

const maxReplyDepth = 1000

// A resultWriter turns a script's result into a reply. Tables that hold each other twice over
// can stand for a reply of any size, so that has limits too.
type resultWriter struct {
	w     *protocol.Writer
	host  lua.Host
	resp3 bool // the script's choice, which decides only what a boolean becomes
	start int
	err   error
}

func writeResult(w *protocol.Writer, result lua.Value, host lua.Host, resp3 bool) error {
	start := w.Mark()
	out := resultWriter{w: w, host: host, resp3: resp3, start: start.Len}
	out.value(result, 0)
	if out.err != nil {
		w.Truncate(start)
	}
	return out.err
}

func (out *resultWriter) value(value lua.Value, depth int) {
	switch {
	case out.err != nil:
		return
	case depth > maxReplyDepth:
		out.err = errors.New("ERR reached lua stack limit")
		return
	case depth > 0 && out.w.Full() && out.w.Len()-out.start > out.host.MaxAllocation():
		out.err = fmt.Errorf("ERR a script's reply may take at most %d bytes", out.host.MaxAllocation())
		return
	}
	switch v := value.(type) {
	case lua.String:
		out.w.BulkString(string(v))
	case lua.Number:
		out.w.Int(lua.ToInt64(float64(v)))
	case lua.Bool:
		out.boolean(bool(v))
	case *lua.Table:
		out.table(v, depth+1)
	default:
		out.w.Null()
	}
}

func (out *resultWriter) boolean(holds bool) {
	switch w := out.w; {
	case out.resp3 && w.RESP3:
		w.Raw(fmt.Appendf(nil, "#%.1s\r\n", strconv.FormatBool(holds)))
	case holds:
		w.Int(1)
	case out.resp3:
		w.Int(0)
	default:
		w.Null()
	}
}

func field[T lua.Value](t *lua.Table, name lua.String) (value T, found bool) {
	value, found = t.Get(name).(T)
	return value, found
}

func (out *resultWriter) table(t *lua.Table, depth int) {
	if t.HasFields() && (out.scalar(t) || out.collection(t, depth)) {
		return
	}
	length := 0
	for t.At(length+1) != lua.Nil {
		length++
	}
	out.w.Array(length)
	for i := range length {
		out.value(t.At(i+1), depth)
	}
}

var lineEnds = strings.NewReplacer("\r", " ", "\n", " ")

// scalar writes a table that stands for one, and reports whether this does.
func (out *resultWriter) scalar(t *lua.Table) bool {
	w := out.w
	if text, found := field[lua.String](t, "err"); found {
		w.Error(strings.TrimRight(lua.UntilNUL(string(text)), "\r\n"))
		return true
	}
	if text, found := field[lua.String](t, "ok"); found {
		w.Simple(lua.UntilNUL(string(text)))
		return true
	}
	if f, found := field[lua.Number](t, "double"); found {
		w.Double(float64(f))
		return true
	}
	if digits, found := field[lua.String](t, "big_number"); found {
		text := lineEnds.Replace(string(digits))
		out.either(text, "("+text)
		return true
	}
	if verbatim, found := field[*lua.Table](t, "verbatim_string"); found {
		format, hasFormat := field[lua.String](verbatim, "format")
		if text, hasText := field[lua.String](verbatim, "string"); hasFormat && hasText {
			out.either(string(text), fmt.Sprintf("=%d\r\n%s:%s", len("txt:")+len(text), (lua.UntilNUL(string(format)) + "   ")[:3], string(text)))
			return true
		}
	}
	return false
}

// either writes a type that only RESP3 has, or a string in its place.
func (out *resultWriter) either(text, encoded string) {
	if out.w.RESP3 {
		out.w.Raw([]byte(encoded + "\r\n"))
	} else {
		out.w.BulkString(text)
	}
}

// collection is scalar for a map or a set.
func (out *resultWriter) collection(t *lua.Table, depth int) bool {
	entries, isMap := field[*lua.Table](t, "map")
	if !isMap {
		entries, _ = field[*lua.Table](t, "set")
	}
	if entries == nil {
		return false
	}
	if isMap {
		out.w.Map(entries.Count())
	} else {
		out.w.Set(entries.Count())
	}
	for key, value := range entries.All {
		out.value(key, depth)
		if isMap {
			out.value(value, depth)
		}
	}
	return true
}
