package command

import (
	"bytes"
	"fmt"
)

// An Error is the whole text of an error reply, from its code on.
type Error string

func (e Error) Error() string { return string(e) }

// Errorf formats an [Error].
func Errorf(format string, args ...any) error { return Error(fmt.Sprintf(format, args...)) }

// Clients match on these texts, so they are Redis's to the letter.
const (
	ErrSyntax      Error = "ERR syntax error"
	errWrongType   Error = "WRONGTYPE Operation against a key holding the wrong kind of value"
	errNotInteger  Error = "ERR value is not an integer or out of range"
	errNotFloat    Error = "ERR value is not a valid float"
	errNegative    Error = "ERR value is out of range, must be positive"
	errNoKeyCount  Error = "ERR numkeys should be greater than 0"
	ErrOutOfMemory Error = "OOM command not allowed when used memory > 'maxmemory'."
	ErrBusy        Error = "BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE."
	errLimit       Error = "ERR LIMIT can't be negative"
)

// WrongArity is Redis's error for too many or too few arguments.
func WrongArity(name string) error {
	return Errorf("ERR wrong number of arguments for '%s' command", name)
}

// MaxExcerpt bounds how much of a client's text an error repeats.
const MaxExcerpt = 128

// untilNUL cuts text short as Redis's C formatting does.
func untilNUL(text []byte) []byte {
	text, _, _ = bytes.Cut(text, []byte{0})
	return text
}

// Excerpt returns as much of a client's text as an error may repeat.
func Excerpt(text []byte) []byte { return untilNUL(text[:min(len(text), MaxExcerpt)]) }

func unknownCommand(args [][]byte) error {
	if len(args) == 1 {
		return Errorf("ERR unknown command '%s'", Excerpt(args[0]))
	}
	var quoted []byte
	for i := 1; i < len(args) && len(quoted) < MaxExcerpt; i++ {
		text := Excerpt(args[i])
		quoted = fmt.Appendf(quoted, "'%s' ", text[:min(len(text), MaxExcerpt-len(quoted))])
	}
	return Errorf("ERR unknown command '%s', with args beginning with: %s", Excerpt(args[0]), quoted)
}
