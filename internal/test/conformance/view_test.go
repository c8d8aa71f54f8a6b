package conformance

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rankd/rankd/internal/test/resptest"
)

// A view prints the part of a reply that is specified. Two replies agree if
// they print alike.
type view func(reply resptest.Reply, args ...string) string

// views are the comparisons that a transcript can name.
var views = map[string]view{
	"exact":           exact,
	"unordered":       unordered,
	"unordered-pairs": unorderedPairs,
	"type":            typeOnly,
	"shape":           shape,
	"between":         between,
	"contains":        contains,
	"fields":          fields,
	"signatures":      signatures,
}

func exact(reply resptest.Reply, _ ...string) string { return reply.String() }

// unordered ignores the order within each innermost aggregate.
func unordered(reply resptest.Reply, _ ...string) string {
	if slices.ContainsFunc(reply.Elems, resptest.Reply.IsAggregate) {
		return withElems(reply, func(elem resptest.Reply) resptest.Reply { return sorted(elem, 1) }).String()
	}
	return sorted(reply, 1).String()
}

// unorderedPairs ignores the order of pairs, whether flat or nested.
func unorderedPairs(reply resptest.Reply, _ ...string) string {
	if slices.ContainsFunc(reply.Elems, resptest.Reply.IsAggregate) {
		return sorted(reply, 1).String()
	}
	return sorted(reply, 2).String()
}

// sorted orders an aggregate's elements in runs of the given width.
func sorted(reply resptest.Reply, width int) resptest.Reply {
	runs := slices.SortedFunc(slices.Chunk(reply.Elems, width), func(a, b []resptest.Reply) int {
		return slices.Compare(a[0].Strings(), b[0].Strings())
	})
	reply.Elems = slices.Concat(runs...)
	return reply
}

// typeOnly ignores everything but the outermost type.
func typeOnly(reply resptest.Reply, _ ...string) string {
	if reply.Nil || reply.Type == resptest.Error {
		return reply.String()
	}
	return string(reply.Type) + "..."
}

// shape keeps types, lengths and errors, and ignores the text of other scalars.
func shape(reply resptest.Reply, _ ...string) string { return blank(reply).String() }

func blank(reply resptest.Reply) resptest.Reply {
	if !reply.Nil && reply.Type != resptest.Error {
		reply.Text = "?"
	}
	return withElems(reply, blank)
}

// between accepts any integer from args[0] to args[1].
func between(reply resptest.Reply, args ...string) string {
	n, err := strconv.ParseInt(reply.Text, 10, 64)
	low, _ := strconv.ParseInt(args[0], 10, 64)
	high, _ := strconv.ParseInt(args[1], 10, 64)
	if err != nil || n < low || n > high {
		return reply.String()
	}
	return fmt.Sprintf("%c%d..%d", reply.Type, low, high)
}

// contains keeps the type, and which of args are among the reply's lines.
func contains(reply resptest.Reply, args ...string) string {
	lines := strings.Split(strings.Join(reply.Strings(), "\r\n"), "\r\n")
	found := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !slices.Contains(lines, arg) })
	return fmt.Sprintf("%s with %v", typeOnly(reply), resptest.Command(found))
}

// fields keeps a map's keys, the values of those in args, and the types of the
// other values.
func fields(reply resptest.Reply, args ...string) string {
	printed := []string{typeOnly(reply)}
	for field := range slices.Chunk(reply.Elems, 2) {
		key, value := field[0], field[len(field)-1]
		show := typeOnly
		if slices.Contains(args, key.Text) {
			show = exact
		}
		printed = append(printed, key.String(), show(value))
	}
	return strings.Join(printed, " ")
}

// signatures keeps, of each command that COMMAND INFO describes, the name, the
// arity and the key positions. Of the rest it keeps the types.
func signatures(reply resptest.Reply, _ ...string) string {
	return withElems(reply, func(info resptest.Reply) resptest.Reply {
		return withElems(info, func(field resptest.Reply) resptest.Reply {
			field.Elems = nil
			return field
		})
	}).String()
}

// withElems returns the reply with each of its elements changed.
func withElems(reply resptest.Reply, change func(resptest.Reply) resptest.Reply) resptest.Reply {
	reply.Elems = slices.Clone(reply.Elems)
	for i, elem := range reply.Elems {
		reply.Elems[i] = change(elem)
	}
	return reply
}
