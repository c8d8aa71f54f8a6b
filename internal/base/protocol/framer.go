package protocol

import (
	"bytes"
	"errors"
	"slices"
)

// A Command is a name and its arguments. It is never empty. Its bytes belong to
// the connection, and are valid until the Handle call that got it returns.
type Command = [][]byte

// A protocolError is malformed input, in Redis's words. The client is told, and
// then disconnected.
type protocolError string

func (e protocolError) Error() string { return "ERR Protocol error: " + string(e) }

const (
	errArgumentCount protocolError = "invalid multibulk length"
	errArgumentSize  protocolError = "invalid bulk length"
	errLongCount     protocolError = "too big mbulk count string"
	errLongSize      protocolError = "too big bulk count string"
	errLongInline    protocolError = "too big inline request"
	errQuotes        protocolError = "unbalanced quotes in request"
)

// errIncomplete says that a command needs more input.
var errIncomplete = errors.New("incomplete command")

// A batch ends at either bound, so that its bookkeeping stays in the cache.
const (
	maxBatchCommands  = 1024
	maxBatchArguments = 16 * maxBatchCommands
)

// A batch is a run of commands whose argument lists share one array.
type batch struct {
	commands []Command
	args     [][]byte
}

// reset empties the batch and lets go of the input that it pointed into.
func (b *batch) reset() {
	clear(b.commands)
	clear(b.args)
	b.commands, b.args = b.commands[:0], b.args[:0]
	if cap(b.args) > 2*maxBatchArguments {
		b.args = nil
	}
}

// A framer splits input into commands.
//
// A command that arrives whole is sliced in one pass. Of one that does not, the
// framer remembers only how far it has checked; it checks the rest as it comes,
// and slices the arguments when the last is there. So a partial command costs
// nothing beyond its bytes, and those may move between calls.
type framer struct {
	limits  Limits
	started bool // a command has been framed
	// untrusted makes each batch one command, since that may lift the limits for
	// the next.
	untrusted bool

	checked int // bytes of the partial command that need no second look
	missing int // its arguments after those bytes, if it is a multibulk
	// announced is its size up to the end of the argument that is arriving, or 0.
	announced int
}

func (f *framer) isFull(b *batch) bool {
	return len(b.commands) >= maxBatchCommands || len(b.args) >= maxBatchArguments || f.untrusted && len(b.commands) > 0
}

// tooLarge returns the error for a length past its limit.
func (f *framer) tooLarge(what string) error {
	if f.untrusted {
		return protocolError("unauthenticated " + what + " length")
	}
	return protocolError("invalid " + what + " length")
}

// frame adds the complete commands at the front of in to b until b is full, and
// returns the number of bytes they took. The next call must start with the
// bytes that were left. The commands point into in, which frame may overwrite.
// After an error, b holds the commands that came before it.
func (f *framer) frame(b *batch, in []byte) (used int, err error) {
	f.announced = 0
	for used < len(in) && !f.isFull(b) {
		first := len(b.args)
		var n int
		if in[used] == '*' {
			n, err = f.multibulk(b, in[used:])
		} else {
			n, err = f.inline(b, in[used:])
		}
		if err != nil {
			b.args = slices.Delete(b.args, first, len(b.args))
			break
		}
		used += n
		if command := slices.Clip(b.args[first:]); len(command) > 0 {
			if isHTTPCommand(command[0]) {
				return used, errHTTP
			}
			b.commands = append(b.commands, command)
			f.started = true
		}
	}
	if errors.Is(err, errIncomplete) {
		return used, nil
	}
	return used, err
}

// multibulk adds the arguments of the command at the front of in to b, and
// returns the command's length.
func (f *framer) multibulk(b *batch, in []byte) (int, error) {
	resumed := f.missing > 0
	if resumed {
		if _, err := f.bulks(nil, in, f.checked, f.missing); err != nil {
			return 0, err
		}
		f.checked, f.missing = 0, 0
	}

	count, at := shortHeader(in)
	if at == 0 {
		line, err := f.headerLine(in, errLongCount)
		if err != nil {
			return 0, err
		}
		var ok bool
		count, ok = ParseInt(line[1:])
		if !ok {
			return 0, errArgumentCount
		}
		at = len(line) + 2
	}
	switch {
	case count > int64(f.limits.ArgumentCount):
		return 0, f.tooLarge("multibulk")
	case count <= 0:
		return at, nil
	case resumed: // only now is the count known to be honest
		b.args = slices.Grow(b.args, int(count))
	}
	return f.bulks(b, in, at, int(count))
}

// bulks walks count bulk strings from in[at], adding them to b unless it is
// nil, and returns where they end. If in ends first it records its progress.
// Like Redis, it skips the two bytes after a string without looking at them.
func (f *framer) bulks(b *batch, in []byte, at, count int) (int, error) {
	for ; count > 0; count-- {
		rest := in[at:]
		size, start := shortHeader(rest)
		if start == 0 || rest[0] != '$' {
			var err error
			if size, start, err = f.bulkHeader(rest); err != nil {
				f.checked, f.missing = at, count
				return 0, err
			}
		}
		if size > int64(f.limits.ArgumentSize) {
			return 0, f.tooLarge("bulk")
		}
		if size > int64(len(rest)-start-2) {
			f.checked, f.missing, f.announced = at, count, at+start+int(size)
			return 0, errIncomplete
		}
		end := start + int(size)
		if b != nil {
			b.args = append(b.args, rest[start:end:end])
		}
		at += end + 2
	}
	return at, nil
}

// shortHeader reads a header of one or two digits, as nearly all are, and
// returns its number and its length. The length is zero for anything else.
func shortHeader(in []byte) (n int64, length int) {
	if len(in) < len("$10\r\n") {
		return 0, 0
	}
	first, second := in[1]-'0', in[2]-'0'
	if in[2] == '\r' && first <= 9 {
		return int64(first), 4
	}
	if in[3] == '\r' && first-1 <= 8 && second <= 9 {
		return int64(10*first + second), 5
	}
	return 0, 0
}

// bulkHeader reads any header of a bulk string, and returns the size that it
// announces and its own length.
func (f *framer) bulkHeader(in []byte) (size int64, length int, err error) {
	line, err := f.headerLine(in, errLongSize)
	if err != nil {
		return 0, 0, err
	}
	if in[0] != '$' {
		return 0, 0, protocolError("expected '$', got '" + string(in[:1]) + "'")
	}
	size, ok := ParseInt(line[1:])
	if !ok || size < 0 {
		return 0, 0, errArgumentSize
	}
	return size, len(line) + 2, nil
}

// headerLine returns the bytes before the first CR, once one more byte follows.
func (f *framer) headerLine(in []byte, tooLong error) ([]byte, error) {
	end, err := f.lineEnd(in, 0, '\r', tooLong)
	if err == nil && end+1 == len(in) {
		err = errIncomplete
	}
	return in[:end], err
}

// lineEnd finds the terminator of the line at the front of in, given that it is
// not before from.
func (f *framer) lineEnd(in []byte, from int, terminator byte, tooLong error) (int, error) {
	i := bytes.IndexByte(in[from:], terminator)
	switch {
	case i >= 0 && from+i <= f.limits.InlineLength:
		return from + i, nil
	case len(in) > f.limits.InlineLength:
		return 0, tooLong
	}
	return 0, errIncomplete
}

// inline adds the words of the line at the front of in to b, and returns the
// line's length.
func (f *framer) inline(b *batch, in []byte) (int, error) {
	end, err := f.lineEnd(in, f.checked, '\n', errLongInline)
	if err != nil {
		f.checked = len(in)
		return 0, err
	}
	f.checked = 0

	line := bytes.TrimSuffix(in[:end], []byte("\r"))
	if !f.started && isHTTPRequestLine(line) {
		return 0, errHTTP
	}
	b.args, err = appendWords(b.args, line)
	return end + 1, err
}
