package resptest

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// A Type is the first byte of a reply.
type Type byte

// The types of RESP2, then those that RESP3 adds.
const (
	Status  Type = '+'
	Error   Type = '-'
	Integer Type = ':'
	Bulk    Type = '$'
	Array   Type = '*'

	Null      Type = '_'
	Double    Type = ','
	BigNumber Type = '('
	Boolean   Type = '#'
	Verbatim  Type = '='
	Map       Type = '%'
	Set       Type = '~'
	Push      Type = '>'
)

// A Reply is one RESP value.
type Reply struct {
	Type  Type
	Nil   bool    // RESP3's null, or a RESP2 string or array of length -1
	Text  string  // a scalar's content, as it was formatted
	Elems []Reply // an aggregate's content; a map alternates keys and values
}

// ReadReply reads one reply. It refuses every encoding but the canonical one,
// so that two replies are equal exactly when their bytes were.
func ReadReply(r *bufio.Reader) (Reply, error) {
	line, err := r.ReadString('\n')
	if err != nil {
		return Reply{}, err
	}
	header, ok := strings.CutSuffix(line[1:], "\r\n")
	reply := Reply{Type: Type(line[0])}
	switch {
	case !ok:
	case reply.Type == Null && header == "", (reply.Type == Bulk || reply.Type == Array) && header == "-1":
		reply.Nil = true
		return reply, nil
	case reply.isLine():
		reply.Text = header
		return reply, nil
	case reply.isString(), reply.IsAggregate():
		if n, err := strconv.Atoi(header); err == nil && n >= 0 && strconv.Itoa(n) == header {
			err = reply.readBody(r, n)
			return reply, err
		}
	}
	return Reply{}, fmt.Errorf("malformed reply %q", line)
}

func (r *Reply) readBody(from *bufio.Reader, n int) error {
	if r.isString() {
		body := make([]byte, n+len("\r\n"))
		if _, err := io.ReadFull(from, body); err != nil {
			return err
		}
		if string(body[n:]) != "\r\n" {
			return fmt.Errorf("malformed reply: %q is not %d bytes and CRLF", body, n)
		}
		r.Text = string(body[:n])
		return nil
	}
	for range n * r.elemsPerEntry() {
		elem, err := ReadReply(from)
		if err != nil {
			return err
		}
		r.Elems = append(r.Elems, elem)
	}
	return nil
}

func (r Reply) isLine() bool {
	return r.Type == Status || r.Type == Error || r.Type == Integer || r.Type == Double || r.Type == Boolean || r.Type == BigNumber
}

func (r Reply) isString() bool { return r.Type == Bulk || r.Type == Verbatim }

// IsAggregate reports whether the reply is an array, map, set or push.
func (r Reply) IsAggregate() bool {
	return !r.Nil && (r.Type == Array || r.Type == Map || r.Type == Set || r.Type == Push)
}

func (r Reply) elemsPerEntry() int {
	if r.Type == Map {
		return 2
	}
	return 1
}

// Raw returns the bytes that the reply arrived as.
func (r Reply) Raw() []byte { return r.appendTo(nil) }

func (r Reply) appendTo(wire []byte) []byte {
	wire = append(wire, byte(r.Type))
	switch {
	case r.Nil && r.Type != Null:
		return append(wire, "-1\r\n"...)
	case r.isString():
		wire = fmt.Appendf(wire, "%d\r\n", len(r.Text))
	case r.IsAggregate():
		wire = fmt.Appendf(wire, "%d\r\n", len(r.Elems)/r.elemsPerEntry())
		for _, elem := range r.Elems {
			wire = elem.appendTo(wire)
		}
		return wire
	}
	return append(append(wire, r.Text...), "\r\n"...)
}

// Strings returns the text of every scalar in the reply, depth first, leaving
// out nulls. Members and scores come out alike in RESP2 and RESP3.
func (r Reply) Strings() []string {
	if !r.IsAggregate() && !r.Nil {
		return []string{r.Text}
	}
	var texts []string
	for _, elem := range r.Elems {
		texts = append(texts, elem.Strings()...)
	}
	return texts
}

// String returns the reply on one line, losing nothing:
//
//	+OK  -ERR why  :1  ,1.5  #t  _  $-1  *-1   as on the wire
//	"bulk"  ="txt:verbatim"                    quoted as in Go
//	[array]  ~[set]  >[push]  %[key value]     elements apart by spaces
func (r Reply) String() string {
	if quoted := strconv.Quote(r.Text); r.Type == Error && strings.TrimSpace(r.Text) == r.Text && quoted[1:len(quoted)-1] == r.Text {
		return "-" + r.Text // With nothing after it, a sentence needs no quotes.
	}
	return r.element()
}

func (r Reply) element() string {
	prefix := string(r.Type)
	if r.Type == Bulk || r.Type == Array {
		prefix = ""
	}
	switch {
	case r.Nil:
		return strings.TrimSpace(string(r.Raw()))
	case r.isString():
		return prefix + strconv.QuoteToASCII(r.Text)
	case r.IsAggregate():
		elems := make([]string, len(r.Elems))
		for i, elem := range r.Elems {
			elems[i] = elem.element()
		}
		return prefix + "[" + strings.Join(elems, " ") + "]"
	}
	return prefix + quoteUnlessPlain(r.Text)
}
