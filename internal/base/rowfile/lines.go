package rowfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	textencoding "golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	bufferSize    = 64 << 10
	byteOrderMark = "\uFEFF"
)

var errTooLong = fmt.Errorf("the row is longer than %d MiB", MaxRowSize>>20)

// A line is text up to and including an LF, a CRLF or a CR.
type line struct {
	text   []byte
	number int
}

// content is the line without white space around it, or the mark that a joined file brings along.
func (l line) content() []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(l.text, []byte(byteOrderMark)))
}

func endsLine(text []byte) bool {
	n := len(text)
	return n > 0 && (text[n-1] == '\n' || text[n-1] == '\r')
}

// lines turns a file's bytes into lines, and can look ahead.
type lines struct {
	text     *bufio.Reader // decoded
	scanner  *bufio.Scanner
	encoding string                // that the user named, unless it is UTF-8
	decoder  *textencoding.Decoder // of that
	isUTF16  bool                  // by its byte-order mark
	ahead    []line                // peeked at, and yet to be taken

	number   int  // of the last line scanned
	afterCR  bool // whether that line ended in a CR
	searched int  // how many bytes of the next line are known to hold no end
}

func newLines(r io.Reader, encoding string) (*lines, error) {
	l := new(lines)
	var decoder transform.Transformer = transform.Nop
	if encoding != "" {
		named, err := htmlindex.Get(encoding)
		if err != nil {
			return nil, fmt.Errorf("--encoding %q is unknown: give a name such as windows-1252, utf-16le, gbk or shift_jis", encoding)
		}
		if named != unicode.UTF8 { // whose decoder would hide bad bytes
			l.decoder, l.encoding = named.NewDecoder(), encoding
			decoder = l.decoder
		}
	}
	watcher := &markWatcher{Transformer: unicode.BOMOverride(decoder), isUTF16: &l.isUTF16}
	l.text = bufio.NewReaderSize(transform.NewReader(bufio.NewReaderSize(r, bufferSize), watcher), bufferSize)
	l.scanner = bufio.NewScanner(l.text)
	l.scanner.Buffer(make([]byte, bufferSize), MaxRowSize)
	l.scanner.Split(l.split)
	return l, nil
}

// A markWatcher notes a mark of UTF-16, which BOMOverride acts on without telling.
type markWatcher struct {
	transform.Transformer
	isUTF16 *bool
	begun   bool
}

func (w *markWatcher) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	if !w.begun && len(src) >= 2 {
		mark := string(src[:2])
		w.begun, *w.isUTF16 = true, mark == "\xff\xfe" || mark == "\xfe\xff"
	}
	return w.Transformer.Transform(dst, src, atEOF)
}

// head returns the text up to the end of the first line that is not blank, or as much of it as
// the buffer holds. It takes nothing, and must be called before any line is scanned.
func (l *lines) head() []byte {
	for n, blank := 1, true; ; n++ {
		text, err := l.text.Peek(n)
		if err != nil || !blank && endsLine(text) {
			return text // the decoder repeats its error to the next reader
		}
		blank = blank && text[n-1] <= ' '
	}
}

// next takes a line, which is valid until the next call. Its error is io.EOF or fatal.
func (l *lines) next() (line, error) {
	if len(l.ahead) == 0 {
		return l.scan()
	}
	first := l.ahead[0]
	l.ahead = l.ahead[1:]
	return first, nil
}

// peek returns the line that follows i others, and takes none.
func (l *lines) peek(i int) (line, error) {
	for len(l.ahead) <= i {
		next, err := l.scan()
		if err != nil {
			return line{}, err
		}
		l.ahead = append(l.ahead, line{bytes.Clone(next.text), next.number})
	}
	return l.ahead[i], nil
}

// drop takes n lines that were peeked at.
func (l *lines) drop(n int) { l.ahead = l.ahead[n:] }

func (l *lines) scan() (line, error) {
	scanned := l.scanner.Scan()
	if !scanned {
		return line{}, l.whyStopped()
	}
	text := l.scanner.Bytes()
	if !endsLine(text) && l.scanner.Err() != nil {
		return line{}, l.whyStopped() // half a row may read as a whole one
	}
	if !l.afterCR || text[0] != '\n' {
		l.number++
	}
	l.afterCR = text[len(text)-1] == '\r'
	return line{text, l.number}, nil
}

func (l *lines) whyStopped() error {
	switch err := l.scanner.Err(); {
	case err == nil:
		return io.EOF
	case errors.Is(err, bufio.ErrTooLong):
		return &fatalError{l.number + 1, errTooLong}
	default:
		return &fatalError{cause: err}
	}
}

// split is a bufio.SplitFunc. It does not wait to see what follows a CR, so the LF of a CRLF
// may come as a line of its own, which scan does not count.
func (l *lines) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	for i := l.searched; i < len(data); i++ {
		if c := data[i]; c <= '\r' && (c == '\n' || c == '\r') {
			if c == '\r' && i+1 < len(data) && data[i+1] == '\n' {
				i++
			}
			l.searched = 0
			return i + 1, data[:i+1], nil
		}
	}
	if atEOF && len(data) > 0 {
		l.searched = 0
		return len(data), data, nil
	}
	l.searched = len(data)
	return 0, nil, nil
}

// check refuses text that was read in the wrong encoding.
func (l *lines) check(text []byte) error {
	switch {
	case !utf8.Valid(text):
		return errors.New("the text is not UTF-8, so its encoding must be named: give --encoding with windows-1252 (Western), " +
			"windows-1251 (Cyrillic), gbk or big5 (Chinese), shift_jis (Japanese), euc-kr (Korean) or another, or save it as UTF-8")
	case bytes.IndexByte(text, 0) >= 0:
		return errors.New("the text has a NUL byte: if it is UTF-16, give --encoding utf-16le or utf-16be, or save it as UTF-8 text")
	case l.isUTF16 && bytes.ContainsRune(text, utf8.RuneError):
		return errors.New("the UTF-16 text has half a character, or U+FFFD in place of one: mend it, or save it as UTF-8 text")
	case l.encoding != "" && bytes.ContainsRune(text, utf8.RuneError): // a decoder's only sign of failure
		return fmt.Errorf("the text is not %s: check --encoding", l.encoding)
	}
	return nil
}
