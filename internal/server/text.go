package server

import (
	"strconv"
	"sync"
)

// A text is a report for people to read, such as INFO's. Monitors ask for those all
// day, so it is written without fmt, which would take most of their time.
type text []byte

var texts = sync.Pool{New: func() any { return new(text) }}

// newText returns an empty text, for answerText.
func newText() *text { return texts.Get().(*text) }

// answerText answers a text, which must not be used again.
func answerText(c *Client, t *text) error {
	c.Reply.VerbatimBytes(*t)
	*t = (*t)[:0]
	texts.Put(t)
	return nil
}

func (t *text) write(s string) { *t = append(*t, s...) }

// These write a label and then a value.

func (t *text) word(label, value string) { *t = append(append(*t, label...), value...) }

func (t *text) number(label string, value int64) {
	t.write(label)
	if uint64(value) < 10 { // as most are
		*t = append(*t, '0'+byte(value))
	} else {
		*t = strconv.AppendInt(*t, value, 10)
	}
}

func (t *text) decimal(label string, value float64, places int) {
	*t = strconv.AppendFloat(append(*t, label...), value, 'f', places, 64)
}
