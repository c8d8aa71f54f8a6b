package command

import (
	"encoding/binary"
	"encoding/hex"
	"slices"

	"github.com/zeebo/xxh3"
)

// A comparison is a condition on the string that a key holds.
type comparison struct {
	kind    comparisonKind
	operand []byte
}

type comparisonKind int

const (
	noComparison comparisonKind = iota
	ifEqual
	ifNotEqual
	ifDigestEqual
	ifDigestNotEqual
)

var comparisonWords = []string{"ifeq", "ifne", "ifdeq", "ifdne"}

// accept takes a comparison from the start of options. It may repeat but not change.
func (m *comparison) accept(options [][]byte) bool {
	kind := ifEqual + comparisonKind(slices.IndexFunc(comparisonWords, func(word string) bool { return is(options[0], word) }))
	if kind == noComparison || len(options) < 2 || m.kind != noComparison && m.kind != kind {
		return false
	}
	*m = comparison{kind, options[1]}
	return true
}

func (m *comparison) wantsMatch() bool { return m.kind == ifEqual || m.kind == ifDigestEqual }

func (m *comparison) holds(c *Client, s *stringValue) (bool, error) {
	switch {
	case m.kind == ifEqual || m.kind == ifNotEqual:
		c.expectBytes(len(m.operand))
		return s.text.Equal(m.operand) == m.wantsMatch(), nil
	case len(m.operand) != digestLen:
		return false, errorf("ERR must be exactly %d hexadecimal characters", digestLen)
	}
	return is(m.operand, c.digestOf(s)) == m.wantsMatch(), nil
}

const digestLen = 16

func (c *Client) digestOf(s *stringValue) string {
	c.expectBytes(s.text.Len())
	var h xxh3.Hasher
	for piece := range s.text.Pieces(0, s.text.Len()) {
		_, _ = h.Write(piece) // never fails
	}
	return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, h.Sum64()))
}

func digest(c *Client, args [][]byte) error {
	s, err := c.readString(args[1])
	if err != nil {
		return err
	} else if s == nil {
		return c.null()
	}
	c.reply.BulkString(c.digestOf(s))
	return nil
}

func delex(c *Client, args [][]byte) error {
	switch {
	case len(args) == 2 && c.protectsBoard(args[1]):
		return errBoardWrite
	case len(args) == 2:
		return del(c, args)
	case len(args) != 4:
		return wrongArity(c.spec.name)
	}
	var m comparison
	s, err := c.readString(args[1])
	switch {
	case err != nil:
		return replyError("ERR Key should be of string type if conditions are specified")
	case s == nil:
		return c.answer(0)
	case !m.accept(args[2:]):
		return replyError("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE")
	}
	holds, err := m.holds(c, s)
	if err != nil {
		return err
	}
	return c.answerBool(holds && c.Tx.Delete(args[1]))
}
