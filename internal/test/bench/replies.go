package main

import (
	"bufio"
	"errors"
	"fmt"
	"strconv"
)

var errMiss = errors.New("a command found nothing")

// A tolerance says which empty replies are not misses.
type tolerance int

const (
	noBlanks tolerance = iota
	nulls
	allBlanks
)

// skipReplies reads past n RESP2 replies without allocating. An error, a null
// or an empty array fails it: each is cheaper than the work being measured.
// Within an array, a null is only a field without a value.
func skipReplies(r *bufio.Reader, n int) error { return skipValues(r, n, noBlanks) }

func skipValues(r *bufio.Reader, n int, t tolerance) error {
	for range n {
		line, err := r.ReadSlice('\n')
		if err != nil {
			return err
		}
		if len(line) < len("+\r\n") {
			return fmt.Errorf("malformed reply %q", line)
		}
		kind, text := line[0], line[1:len(line)-len("\r\n")]
		switch kind {
		case '+', ':':
		case '$', '*':
			size, err := strconv.Atoi(string(text))
			switch {
			case err != nil:
				return fmt.Errorf("malformed reply %q", line)
			case kind == '*' && size > 0:
				if err := skipValues(r, size, max(t, nulls)); err != nil {
					return err
				}
			case kind == '$' && size >= 0:
				if _, err := r.Discard(size + len("\r\n")); err != nil {
					return err
				}
			case t == noBlanks, t == nulls && size == 0:
				return errMiss
			}
		default:
			return fmt.Errorf("the server replied %c%s", kind, text)
		}
	}
	return nil
}
