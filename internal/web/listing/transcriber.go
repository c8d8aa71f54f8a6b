package listing

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/base/rowfile"
)

// A Refusal is a server's error in place of a listing.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// A Detail is the one that a member has now, and the score that it belongs to.
type Detail struct {
	Text  []byte
	Score float64
}

// A Transcriber is written a listing's reply in RESP2, in pieces of any size, and
// writes its rows.
type Transcriber struct {
	Listing
	Out *rowfile.Writer
	// Meta returns the metadata of each of some members, if the listing has any. It may
	// stop short after the first, and is then asked for the rest.
	Meta func(members [][]byte) ([][]byte, error)
	// Details is like Meta, for details.
	Details func(members [][]byte) ([]Detail, error)
	// Begin, if set, is told the number of rows before the first, and may refuse them.
	Begin func(rows int) error
	// Progress, if set, is told how many more rows have been written.
	Progress func(rows int)

	unread      []byte
	isOpen      bool // whether the array's first line has been read
	rows, total int

	// The entries of the latest Write:
	members [][]byte
	scores  []float64
}

// errMore means that a value has yet to arrive whole.
var errMore = errors.New("the server's reply broke off")

func (t *Transcriber) Write(p []byte) (int, error) {
	t.unread = append(t.unread, p...)
	t.members, t.scores = t.members[:0], t.scores[:0]
	rest, err := t.open(t.unread)
	for err == nil {
		rest, err = t.readEntry(rest)
	}
	if errors.Is(err, errMore) {
		err = t.writeEntries()
	}
	t.unread = append(t.unread[:0], rest...)
	return len(p), err
}

// Finish flushes the rows and counts them. It fails unless the reply was whole.
func (t *Transcriber) Finish() (rows int, err error) {
	if !t.isOpen || t.rows != t.total {
		return 0, errMore
	}
	return t.rows, t.Out.Flush()
}

// open takes the array's first line, unless it has been. Like readEntry, it takes nothing if it fails.
func (t *Transcriber) open(reply []byte) (rest []byte, err error) {
	if t.isOpen {
		return reply, nil
	}
	if t.total, rest, err = cutLength(reply, '*'); err != nil {
		return reply, err
	}
	t.isOpen = true
	if t.Scored {
		t.total /= 2
	}
	if t.Begin != nil {
		err = t.Begin(t.total)
	}
	return rest, err
}

func (t *Transcriber) readEntry(reply []byte) (rest []byte, err error) {
	member, rest, err := cutBulk(reply)
	text := []byte("0")
	if err == nil && t.Scored {
		text, rest, err = cutBulk(rest)
	}
	if err != nil {
		return reply, err
	}
	score, ok := protocol.ParseDouble(text)
	if !ok {
		return reply, fmt.Errorf("the server sent %.64q as a score", text)
	}
	t.members, t.scores = append(t.members, member), append(t.scores, score)
	return rest, nil
}

func (t *Transcriber) writeEntries() (err error) {
	var metas lookahead[[]byte]
	var details lookahead[Detail]
	for i, member := range t.members {
		rank, meta, detail := 1, []byte(nil), Detail{}
		if t.Scored {
			rank += t.rows
		}
		if t.Notes != rowfile.NoNotes {
			meta, err = metas.next(t.Meta, t.members[i:])
		}
		if t.Notes == rowfile.WithMetaAndDetail && err == nil {
			detail, err = details.next(t.Details, t.members[i:])
		}
		if err != nil {
			return err
		}
		if detail.Score != t.scores[i] { // it has changed since the listing began
			detail.Text = nil
		}
		if err := t.Out.Write(rank, member, t.scores[i], meta, detail.Text); err != nil {
			return err
		}
		t.rows++
	}
	if t.Progress != nil {
		t.Progress(len(t.members))
	}
	return nil
}

// A lookahead holds what has been read for the members that are yet to be written.
type lookahead[T any] []T

// next returns the value of the first member.
func (l *lookahead[T]) next(read func([][]byte) ([]T, error), members [][]byte) (value T, err error) {
	if len(*l) == 0 {
		if *l, err = read(members); err != nil {
			return value, err
		}
	}
	value, *l = (*l)[0], (*l)[1:]
	return value, nil
}

const lineEnd = "\r\n"

// cutLength takes the line that opens an array or a string.
func cutLength(reply []byte, mark byte) (n int, rest []byte, err error) {
	end := bytes.IndexByte(reply, '\n')
	if end < 0 {
		return 0, nil, errMore
	}
	text := bytes.TrimSuffix(reply[min(1, end):end], []byte("\r"))
	switch length, ok := protocol.ParseInt(text); {
	case reply[0] == '-':
		return 0, nil, Refusal(text)
	case reply[0] != mark || !ok || length < 0:
		return 0, nil, fmt.Errorf("the server answered %.200q", reply[:end])
	default:
		return int(length), reply[end+1:], nil
	}
}

func cutBulk(reply []byte) (text, rest []byte, err error) {
	n, rest, err := cutLength(reply, '$')
	if err != nil {
		return nil, nil, err
	}
	if len(rest)-len(lineEnd) < n {
		return nil, nil, errMore
	}
	return rest[:n], rest[n+len(lineEnd):], nil
}
