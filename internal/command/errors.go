package command

import (
	"bytes"
	"fmt"
)

// A replyError is the whole text of an error reply, from its code on.
type replyError string

func (e replyError) Error() string { return string(e) }

func errorf(format string, args ...any) error { return replyError(fmt.Sprintf(format, args...)) }

// Clients match on these texts, so they are Redis's to the letter.
const (
	errSyntax     replyError = "ERR syntax error"
	errWrongType  replyError = "WRONGTYPE Operation against a key holding the wrong kind of value"
	errNotInteger replyError = "ERR value is not an integer or out of range"
	errNotFloat   replyError = "ERR value is not a valid float"
	errNegative   replyError = "ERR value is out of range, must be positive"
	errNoKeyCount replyError = "ERR numkeys should be greater than 0"
	errLimit      replyError = "ERR LIMIT can't be negative"
)

func wrongArity(name string) error {
	return errorf("ERR wrong number of arguments for '%s' command", name)
}

// maxExcerpt bounds how much of a client's text an error repeats.
const maxExcerpt = 128

// untilNUL cuts text short as Redis's C formatting does.
func untilNUL(text []byte) []byte {
	text, _, _ = bytes.Cut(text, []byte{0})
	return text
}

func excerpt(text []byte) []byte { return untilNUL(text[:min(len(text), maxExcerpt)]) }

func unknownCommand(args [][]byte) error {
	if len(args) == 1 {
		return errorf("ERR unknown command '%s'", excerpt(args[0]))
	}
	var quoted []byte
	for i := 1; i < len(args) && len(quoted) < maxExcerpt; i++ {
		text := excerpt(args[i])
		quoted = fmt.Appendf(quoted, "'%s' ", text[:min(len(text), maxExcerpt-len(quoted))])
	}
	return errorf("ERR unknown command '%s', with args beginning with: %s", excerpt(args[0]), quoted)
}
