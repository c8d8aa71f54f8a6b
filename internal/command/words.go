package command

import "github.com/rankd/rankd/internal/base/protocol"

// A Condition is a word that may apply.
type Condition struct {
	word  string
	holds bool
}

// If returns a word that applies if holds is set.
func If(holds bool, word string) Condition { return Condition{word, holds} }

// Holding returns the words that apply, in the order given.
func Holding(conditions ...Condition) (words []string) {
	for _, c := range conditions {
		if c.holds {
			words = append(words, c.word)
		}
	}
	return words
}

// WriteStrings writes an array.
func WriteStrings(w *protocol.Writer, list []string) {
	w.Array(len(list))
	for _, s := range list {
		w.BulkString(s)
	}
}

// WriteField writes a name and its value, for a map.
func WriteField(w *protocol.Writer, name, value string) {
	w.BulkString(name)
	w.BulkString(value)
}
