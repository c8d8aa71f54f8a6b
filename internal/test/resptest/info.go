package resptest

import (
	"strconv"
	"strings"
)

// Info returns every field of INFO, by name.
func (c *Client) Info() map[string]string {
	c.tb.Helper()
	return ParseInfo(c.Do("INFO", "everything").Text)
}

// ParseInfo returns the fields in the text of an INFO, by name.
func ParseInfo(text string) map[string]string {
	fields := map[string]string{}
	for line := range strings.SplitSeq(text, "\r\n") {
		if name, value, isField := strings.Cut(line, ":"); isField {
			fields[name] = value
		}
	}
	return fields
}

// Figure returns a field of INFO, which must be a number.
func (c *Client) Figure(name string) float64 {
	c.tb.Helper()
	n, err := strconv.ParseFloat(c.Info()[name], 64)
	if err != nil {
		c.tb.Fatalf("%s in INFO: %v", name, err)
	}
	return n
}
