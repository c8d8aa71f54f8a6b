// Package library has the modules that Redis gives to scripts: bit, cjson, cmsgpack and struct.
package library

import "github.com/rankd/rankd/internal/script/lua"

// Open defines the modules. Call reset before each run, so that no script's settings reach the next.
func Open(m *lua.Machine) (reset func()) {
	settings := new(defaultJSON)
	m.Define("bit", m.NewLibrary(bitFuncs))
	m.Define("cjson", settings.newModule(m))
	m.Define("cmsgpack", newMessagePack(m))
	m.Define("struct", m.NewLibrary(structFuncs))
	return func() { *settings = defaultJSON }
}

// identify gives a module the name and version that it has in Redis, which scripts may test.
func identify(module *lua.Table, name, version string) *lua.Table {
	module.Set(lua.String("_NAME"), lua.String(name))
	module.Set(lua.String("_VERSION"), lua.String(version))
	return module
}

// A buffer gathers a string within the limits of a run.
type buffer struct {
	m     *lua.Machine
	bytes []byte
}

func (b *buffer) add(text string) { b.bytes = b.m.Append(b.bytes, text) }

func (b *buffer) result() int { return b.m.Return(lua.String(b.bytes)) }

// addInteger writes the low bytes of n, with zeros past the eighth.
func (b *buffer) addInteger(n uint64, size int, isBigEndian bool) {
	for i := range size {
		if isBigEndian {
			i = size - 1 - i
		}
		b.bytes = append(b.bytes, byte(n>>(8*i)))
	}
}

// readInteger takes the low eight bytes.
func readInteger(text string, isBigEndian bool) (n uint64) {
	for i := range len(text) {
		if !isBigEndian {
			i = len(text) - 1 - i
		}
		n = n<<8 | uint64(text[i])
	}
	return n
}

// extendSign takes an integer of so many bytes.
func extendSign(n uint64, size int) int64 {
	spare := 64 - 8*min(size, 8)
	return int64(n<<spare) >> spare
}
