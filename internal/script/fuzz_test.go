package script

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/protocol"
)

// An impatientHost has no data, and soon stops a script.
type impatientHost struct{ polls int }

func (h *impatientHost) Poll() error {
	h.polls++
	if h.polls > 20 {
		return errors.New("ERR too long")
	}
	return nil
}

func (*impatientHost) MaxAllocation() int { return 1 << 20 }
func (*impatientHost) Call([][]byte, bool) ([]byte, error) {
	return []byte("*2\r\n:1\r\n$1\r\na\r\n"), nil
}
func (*impatientHost) Permits([][]byte) (bool, error) { return true, nil }
func (*impatientHost) Log(slog.Level, string)         {}

// run fails if the script has met a bug, and not a mere error.
func run(t *testing.T, e *Engine, source string, args ...[]byte) string {
	var w protocol.Writer
	s, err := e.compile(source, "")
	if err == nil {
		err = e.Run(s, new(impatientHost), 0, args, &w)
	}
	if err != nil && !strings.Contains(source, "fail") && !strings.Contains(source, "internal") {
		if text := err.Error(); strings.Contains(text, "internal error in Lua") || strings.Contains(text, "the compiler has failed") {
			t.Fatal(err)
		}
	}
	return string(w.Bytes())
}

func FuzzSource(f *testing.F) {
	for _, source := range []string{
		"#!lua flags=no-writes\nlocal a, b = 1, {2, k = 3, ...} a, b[a] = b, a return a",
		"for i = 1, 3 do local f = function(...) return i, arg end if i > 1 and not f() then break end end",
		"local t = setmetatable({}, {__index = redis.call}) repeat t[#t + 1] = ('x'):rep(2) .. 1 % 2 ^ 3 until t.x",
		"return coroutine.wrap(function(a) coroutine.yield(pcall(error, a)) end)(string.format('%5.1f', 1))",
	} {
		f.Add(source)
	}
	e := NewEngine("8.8.0")
	f.Fuzz(func(t *testing.T, source string) {
		run(t, e, source)
		if got := run(t, e, "return #KEYS + tonumber('2')"); got != ":2\r\n" {
			t.Fatalf("the next script gave %q", got)
		}
	})
}

func FuzzParsers(f *testing.F) {
	f.Add([]byte(`{"a":[1,"\u00e9",null]}`), []byte("^(%w+)[^%s]-%b()%f[a]%1$"))
	f.Add([]byte("\x82\xa1a\x91\xcb12345678\xd9\x01b\xd1\x01\x02"), []byte("!4>i3Bc0sd %-5.2s %#x"))
	e := NewEngine("8.8.0")
	f.Fuzz(func(t *testing.T, data, format []byte) {
		const source = `local data, format = ARGV[1], ARGV[2]
			pcall(cjson.decode, data) pcall(cmsgpack.unpack, data) pcall(struct.unpack, format, data) pcall(struct.pack, format, 1, data, 2)
			pcall(string.gsub, data, format, format) pcall(string.format, format, data, 1.5, -2) tonumber(data) tonumber(data, 16)
			return cjson.decode(cjson.encode(data)) == data and cmsgpack.unpack(cmsgpack.pack(data)) == data`
		if got := run(t, e, source, data, format); got != ":1\r\n" && got != "" {
			t.Fatalf("a string does not survive its encoding: %q", got)
		}
	})
}

func BenchmarkRun(b *testing.B) {
	for name, source := range map[string]string{
		"nothing":  "return 1",
		"commands": "redis.call('zincrby', ARGV[1], ARGV[1], 5) local rank = redis.call('zrevrank', ARGV[1], ARGV[1]) redis.call('expire', ARGV[1], 60) return rank",
		"tables":   "local t, n = {}, 0 for i = 1, 100 do t[i] = i * i % 7 end for _, v in ipairs(t) do n = n + v end return n",
	} {
		b.Run(name, func(b *testing.B) {
			e, host, w, args := NewEngine("8.8.0"), new(impatientHost), new(protocol.Writer), [][]byte{[]byte("argument")}
			s, err := e.compile(source, "")
			for b.Loop() && err == nil {
				w.Reset()
				err = e.Run(s, host, 0, args, w)
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
