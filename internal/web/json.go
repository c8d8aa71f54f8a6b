package web

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rankd/rankd/internal/base/protocol"
)

// A name is bytes in the two forms that a page needs. JSON's strings hold only Unicode.
type name struct {
	Text string `json:"text"` // to show
	URL  string `json:"url"`  // to ask for it again
}

func nameOf(raw []byte) name {
	return name{displayed(raw), strings.ReplaceAll(url.QueryEscape(string(raw)), "+", "%20")}
}

// optionalName keeps nil as null.
func optionalName(raw []byte) *name {
	if raw == nil {
		return nil
	}
	return new(nameOf(raw))
}

// displayed escapes the bytes that cannot be seen.
func displayed(raw []byte) string {
	text := make([]byte, 0, len(raw))
	for len(raw) > 0 {
		r, size := utf8.DecodeRune(raw)
		if unicode.IsControl(r) || r == utf8.RuneError && size == 1 {
			for _, c := range raw[:size] {
				text = fmt.Appendf(text, `\x%02x`, c)
			}
		} else {
			text = append(text, raw[:size]...)
		}
		raw = raw[size:]
	}
	return string(text)
}

// A score is a number, or a string for an infinity, which JSON lacks.
type score float64

func (s score) MarshalJSON() ([]byte, error) {
	text := protocol.AppendDouble(nil, float64(s))
	if math.IsInf(float64(s), 0) {
		return fmt.Appendf(nil, "%q", text), nil
	}
	return text, nil
}

// jsonOptions let an error quote a name that is not UTF-8, keep a reply from reading as HTML,
// and sort the keys of a map.
var jsonOptions = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.EscapeForHTML(true), json.Deterministic(true))

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body, jsonOptions) // fails only if the client has gone
}
