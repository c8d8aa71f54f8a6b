package protocol

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"
)

// appendWords splits an inline command by Redis's quoting rules. Unquoting only
// ever shortens a word, so it is done in place, overwriting line.
func appendWords(words [][]byte, line []byte) ([][]byte, error) {
	for {
		line = bytes.TrimLeft(line, whitespace)
		if len(line) == 0 {
			return words, nil
		}
		end := bytes.IndexAny(line, " \t\r\"'")
		if end < 0 {
			end = len(line)
		}
		word, rest := line[:end], line[end:]
		if len(rest) > 0 && (rest[0] == '"' || rest[0] == '\'') {
			var ok bool
			word, rest, ok = appendQuoted(word, rest)
			if !ok {
				return words, errQuotes
			}
		}
		words, line = append(words, slices.Clip(word)), rest
	}
}

// appendQuoted appends to word the quoted text at the front of in, and returns
// what follows it. The closing quote must end the word.
func appendQuoted(word, in []byte) (unquoted, rest []byte, ok bool) {
	quote, in := in[0], in[1:]
	for len(in) > 0 {
		c, n := in[0], 1
		switch {
		case c == quote:
			return word, in[1:], len(in) == 1 || strings.IndexByte(whitespace, in[1]) >= 0
		case c == '\\' && len(in) > 1 && (quote == '"' || in[1] == quote):
			c, n = unescape(in)
		}
		word, in = append(word, c), in[n:]
	}
	return nil, nil, false
}

// unescape decodes the backslash sequence at the front of in.
func unescape(in []byte) (c byte, length int) {
	if in[1] == 'x' && len(in) >= 4 {
		var decoded [1]byte
		if _, err := hex.Decode(decoded[:], in[2:4]); err == nil {
			return decoded[0], 4
		}
	}
	if i := strings.IndexByte("nrtba", in[1]); i >= 0 {
		return "\n\r\t\b\a"[i], 2
	}
	return in[1], 2
}
