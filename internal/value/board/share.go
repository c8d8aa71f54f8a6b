package board

import (
	"bytes"
	"sync/atomic"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/intern"
)

// definitions are those that boards have, by how they are stored.
var definitions intern.Table[Definition]

// shared returns the one copy that all boards with this definition have.
func (d *Definition) shared() *Definition {
	if d.encoded != nil {
		return d
	}
	var e codec.Encoder
	encodeList(&e, d.Words(), func(word string, e *codec.Encoder) { e.Bytes([]byte(word)) })
	return decodeDefinition(codec.NewDecoder(e.Buffer))
}

func (d *Definition) encode(e *codec.Encoder) { e.Buffer = append(e.Buffer, d.encoded...) }

// decodeDefinition returns one that is shared.
func decodeDefinition(d *codec.Decoder) *Definition {
	e := codec.Encoder{Buffer: make([]byte, 0, 512)}
	words := d.Below(16 * MaxViews)
	e.Uint(uint64(words))
	for range words {
		e.Bytes(d.Bytes())
	}
	var def *Definition
	if d.Err == nil {
		def = definitions.Get(e.Buffer, func() *Definition { return parseStored(bytes.Clone(e.Buffer)) })
	}
	if def == nil {
		d.Fail()
		return undefined
	}
	return def
}

// parseStored returns nil for what is no definition.
func parseStored(encoded []byte) *Definition {
	def, err := parse(decodeList(codec.NewDecoder(encoded), func(d *codec.Decoder) string { return string(d.Bytes()) }), true)
	if err != nil {
		return nil
	}
	def.encoded, def.latestRollOver = encoded, new(atomic.Pointer[rollOver])
	return def
}
