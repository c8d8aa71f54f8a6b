package board

import (
	"iter"
	"slices"
	"strings"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/paged"
)

// topicOffsets say how far a board has counted a topic. The text is the consumer's
// own, with the topic's ID and an offset for each partition, and is only ever compared.
type topicOffsets struct{ topic, text string }

// An offsetList is in the order of its topics. It is never modified, so clones share it.
type offsetList []topicOffsets

func (l offsetList) find(topic []byte) (i int, found bool) {
	return slices.BinarySearchFunc(l, string(topic), func(o topicOffsets, topic string) int { return strings.Compare(o.topic, topic) })
}

// with returns a list in which a topic has some offsets, or none if they are empty.
func (l offsetList) with(topic, text []byte) offsetList {
	i, found := l.find(topic)
	before, after := l[:i], l[i:]
	if found {
		after = after[1:]
	}
	if len(text) == 0 {
		return slices.Concat(before, after)
	}
	return slices.Concat(before, offsetList{{string(topic), string(text)}}, after)
}

func (l offsetList) size() int {
	size := paged.SliceSize(l)
	for _, o := range l {
		size += len(o.topic) + len(o.text)
	}
	return size
}

// Offsets returns those of a topic, or "".
func (b *Board) Offsets(topic []byte) string {
	if i, found := b.rare.offsets.find(topic); found {
		return b.rare.offsets[i].text
	}
	return ""
}

// Topics returns how many topics have offsets, and yields each with those.
func (b *Board) Topics() (n int, all iter.Seq2[string, string]) {
	list := b.rare.offsets
	return len(list), func(yield func(topic, offsets string) bool) {
		for _, o := range list {
			if !yield(o.topic, o.text) {
				return
			}
		}
	}
}

// SetOffsets stores those of a topic, or forgets the topic if they are empty. It is also the operation.
func (b *Board) SetOffsets(topic, offsets []byte) {
	b.note(opOffsets, topic, offsets)
	b.editRare().offsets = b.rare.offsets.with(topic, offsets)
}

func (b *Board) encodeOffsets(e *codec.Encoder, item itemWriter) {
	for _, o := range b.rare.offsets {
		if item(itemOffsets, []byte(o.topic)) {
			e.Bytes([]byte(o.text))
		}
	}
}

func (b *Board) decodeOffsets(d *codec.Decoder) {
	if topic, offsets := slices.Clone(d.Bytes()), d.Bytes(); d.Err == nil {
		b.editRare().offsets = b.rare.offsets.with(topic, offsets)
	}
}
