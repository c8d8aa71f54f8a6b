package command

import (
	"encoding/binary"
	"encoding/hex"
	"slices"

	"github.com/rankd/rankd/internal/state"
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
	kind := ifEqual + comparisonKind(slices.IndexFunc(comparisonWords, func(word string) bool { return Is(options[0], word) }))
	if kind == noComparison || len(options) < 2 || m.kind != noComparison && m.kind != kind {
		return false
	}
	*m = comparison{kind, options[1]}
	return true
}

func (m *comparison) wantsMatch() bool { return m.kind == ifEqual || m.kind == ifDigestEqual }

func (m *comparison) holds(c *Call, s *state.String) (bool, error) {
	switch {
	case m.kind == ifEqual || m.kind == ifNotEqual:
		c.expectBytes(len(m.operand))
		return s.Text.Equal(m.operand) == m.wantsMatch(), nil
	case len(m.operand) != digestLen:
		return false, Errorf("ERR must be exactly %d hexadecimal characters", digestLen)
	}
	return Is(m.operand, digestOf(c, s)) == m.wantsMatch(), nil
}

const digestLen = 16

func digestOf(c *Call, s *state.String) string {
	c.expectBytes(s.Text.Len())
	return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, s.Hash().Sum64()))
}

func digest(c *Call, args [][]byte) error {
	s, err := readString(c, args[1])
	if err != nil {
		return err
	} else if s == nil {
		return c.Null()
	}
	c.Reply.BulkString(digestOf(c, s))
	return nil
}

func delex(c *Call, args [][]byte) error {
	switch {
	case len(args) == 2 && protectsBoard(c, args[1]):
		return errBoardWrite
	case len(args) == 2:
		return del(c, args)
	case len(args) != 4:
		return WrongArity(c.Spec.Name)
	}
	var m comparison
	s, err := readString(c, args[1])
	switch {
	case err != nil:
		return Error("ERR Key should be of string type if conditions are specified")
	case s == nil:
		return c.Answer(0)
	case !m.accept(args[2:]):
		return Error("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE")
	}
	holds, err := m.holds(c, s)
	if err != nil {
		return err
	}
	return c.AnswerBool(holds && c.Tx.Delete(args[1]))
}
