package library

import (
	"math"

	"github.com/rankd/rankd/internal/script/lua"
)

// Redis's MessagePack has no binary or extension types, and packs what is nested too deep as nil.
// A general library would pick other encodings for numbers.
var messagePackFuncs = map[string]lua.Func{
	"pack":         packMessages,
	"unpack":       func(m *lua.Machine) int { return unpackMessages(m, 0, 0) },
	"unpack_one":   func(m *lua.Machine) int { return unpackMessages(m, 1, m.OptionalInt(2, 0)) },
	"unpack_limit": func(m *lua.Machine) int { return unpackMessages(m, m.IntArg(2), m.OptionalInt(3, 0)) },
}

func newMessagePack(m *lua.Machine) *lua.Table {
	return identify(m.NewLibrary(messagePackFuncs), "cmsgpack", "lua-cmsgpack 0.4.0")
}

// The first bytes of values. A "fix" one has a number added, and the other sizes of a kind
// follow its smallest.
const (
	tagFixMap, tagFixArray, tagFixString, tagNegative = 0x80, 0x90, 0xa0, 0xe0

	tagNil, tagFalse, tagTrue        = 0xc0, 0xc2, 0xc3
	tagFloat32, tagFloat64           = 0xca, 0xcb
	tagUint8, tagInt8                = 0xcc, 0xd0
	tagString8, tagArray16, tagMap16 = 0xd9, 0xdc, 0xde

	maxPackDepth, maxUnpackDepth = 16, 1000
)

type packer struct{ buffer }

func packMessages(m *lua.Machine) int {
	if m.ArgCount() == 0 {
		m.BadArg(0, "MessagePack pack needs input.")
	}
	p := packer{buffer{m: m}}
	for i := range m.ArgCount() {
		p.pack(m.Arg(i+1), 0)
	}
	return p.result()
}

func (p *packer) tagged(tag byte, n uint64, size int) {
	p.add(string([]byte{tag}))
	p.addInteger(n, size, true)
}

// sized takes the first size, from that of tag, in which a number fits.
func (p *packer) sized(tag byte, size int, n, magnitude uint64) {
	for ; size < 8 && magnitude>>(8*size) != 0; size *= 2 {
		tag++
	}
	p.tagged(tag, n, size)
}

func (p *packer) header(fixTag byte, fixLimit int, tag byte, size, length int) {
	if length < fixLimit {
		p.tagged(fixTag+byte(length), 0, 0)
	} else {
		p.sized(tag, size, uint64(length), uint64(length))
	}
}

func (p *packer) pack(value lua.Value, depth int) {
	switch v := value.(type) {
	case lua.String:
		p.header(tagFixString, 32, tagString8, 1, len(v))
		p.add(string(v))
	case lua.Number:
		p.packNumber(float64(v))
	case lua.Bool:
		p.tagged(map[lua.Bool]byte{false: tagFalse, true: tagTrue}[v], 0, 0)
	case *lua.Table:
		if depth == maxPackDepth {
			p.tagged(tagNil, 0, 0)
		} else {
			p.packTable(v, depth+1)
		}
	default:
		p.tagged(tagNil, 0, 0)
	}
}

func (p *packer) packNumber(f float64) {
	switch n := lua.ToInt64(f); {
	case float64(n) != f && float64(float32(f)) == f:
		p.tagged(tagFloat32, uint64(math.Float32bits(float32(f))), 4)
	case float64(n) != f:
		p.tagged(tagFloat64, math.Float64bits(f), 8)
	case -32 <= n && n <= math.MaxInt8:
		p.tagged(byte(n), 0, 0)
	case n > 0:
		p.sized(tagUint8, 1, uint64(n), uint64(n))
	default:
		p.sized(tagInt8, 1, uint64(n), uint64(^n)<<1)
	}
}

func (p *packer) packTable(t *lua.Table, depth int) {
	count, isArray := t.Count(), true
	for i := 0; isArray && i < count; i++ {
		isArray = t.At(i+1) != lua.Nil
	}
	if !isArray {
		p.header(tagFixMap, 16, tagMap16, 2, count)
		for key, value := range t.All {
			p.pack(key, depth)
			p.pack(value, depth)
		}
		return
	}
	p.header(tagFixArray, 16, tagArray16, 2, count)
	for i := range count {
		p.pack(t.At(i+1), depth)
	}
}

type unpacker struct {
	m    *lua.Machine
	rest string
}

func unpackMessages(m *lua.Machine, limit, offset int64) int {
	data, takesAll := m.StringArg(1), limit == 0 && offset == 0
	switch {
	case limit < 0 || offset < 0:
		m.Fail("Invalid request to unpack with offset of %d and limit of %d.", offset, len(data))
	case offset > int64(len(data)):
		m.Fail("Start offset %d greater than input length %d.", offset, len(data))
	}
	u := unpacker{m, data[offset:]}
	var values []lua.Value
	for u.rest != "" && (takesAll || int64(len(values)) < limit) {
		m.CheckResults(len(values)+1, "stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)")
		values = append(values, u.unpack(0))
	}
	switch {
	case takesAll:
		return m.Return(values...)
	case u.rest == "":
		return m.Return(lua.Number(-1)) + m.Return(values...)
	}
	return m.Return(lua.Number(len(data)-len(u.rest))) + m.Return(values...)
}

func (u *unpacker) need(size uint64) {
	if size > uint64(len(u.rest)) {
		u.m.Fail("Missing bytes in input.")
	}
}

func (u *unpacker) take(size uint64) (text string) {
	u.need(size)
	text, u.rest = u.rest[:size], u.rest[size:]
	return text
}

func (u *unpacker) number(size int) uint64 { return readInteger(u.take(uint64(size)), true) }

func (u *unpacker) unpack(depth int) lua.Value {
	u.m.Step(1)
	if depth > maxUnpackDepth {
		u.m.Fail("stack overflow (the data is nested over %d deep)", maxUnpackDepth)
	}
	switch tag := u.number(1); {
	case tag < tagFixMap || tag >= tagNegative:
		return lua.Number(int8(tag))
	case tag < tagFixArray:
		return u.unpackMap(tag-tagFixMap, depth)
	case tag < tagFixString:
		return u.unpackArray(tag-tagFixArray, depth)
	case tag < tagNil:
		return lua.String(u.take(tag - tagFixString))
	case tag == tagNil:
		return lua.Nil
	case tag == tagFalse || tag == tagTrue:
		return lua.Bool(tag == tagTrue)
	case tag == tagFloat32:
		return lua.Number(math.Float32frombits(uint32(u.number(4))))
	case tag == tagFloat64:
		return lua.Number(math.Float64frombits(u.number(8)))
	case tagUint8 <= tag && tag < tagInt8:
		return lua.Number(int64(u.number(1 << (tag - tagUint8))))
	case tagInt8 <= tag && tag < tagInt8+4:
		size := 1 << (tag - tagInt8)
		return lua.Number(extendSign(u.number(size), size))
	case tag >= tagMap16:
		return u.unpackMap(u.number(2<<(tag-tagMap16)), depth)
	case tag >= tagArray16:
		return u.unpackArray(u.number(2<<(tag-tagArray16)), depth)
	case tag >= tagString8:
		return lua.String(u.take(u.number(1 << (tag - tagString8))))
	}
	u.m.Fail("Bad data format in input.")
	return nil
}

func (u *unpacker) unpackArray(length uint64, depth int) lua.Value {
	t := new(lua.Table)
	for i := range int(length) {
		t.SetAt(i+1, u.unpack(depth+1))
	}
	return t
}

func (u *unpacker) unpackMap(length uint64, depth int) lua.Value {
	t := new(lua.Table)
	for range length {
		u.m.RawSet(t, u.unpack(depth+1), u.unpack(depth+1))
	}
	return t
}
