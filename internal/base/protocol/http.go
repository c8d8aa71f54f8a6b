package protocol

import (
	"bytes"
	"errors"
)

// errHTTP ends a connection without a reply. A web page can make a browser send
// a request to a loopback port, and the lines of its body would otherwise run
// as inline commands.
var errHTTP = errors.New("client speaks HTTP")

// isHTTPCommand reports whether a command's name is really a piece of HTTP.
func isHTTPCommand(name []byte) bool {
	const lowerCase = 0x20
	switch len(name) {
	case len("post"):
		return name[1]|lowerCase == 'o' && bytes.EqualFold(name, []byte("post"))
	case len("host:"):
		return name[4] == ':' && bytes.EqualFold(name, []byte("host:"))
	}
	return false
}

// isHTTPRequestLine reports whether line is a method, a target and a version.
func isHTTPRequestLine(line []byte) bool {
	space := []byte(" ")
	_, rest, _ := bytes.Cut(line, space)
	_, version, _ := bytes.Cut(rest, space)
	return len(version) == len("HTTP/1.1") && bytes.HasPrefix(version, []byte("HTTP/"))
}
