package boardtest

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/rankd/rankd/internal/test/resptest"
)

// An expectation describes a reply in either protocol. It is nil, an int or int64,
// a string, a float64 for a score, a list, or one of the types below.
type (
	expectation = any
	list        = []expectation

	status  string
	fields  map[string]expectation    // a map; RESP2 flattens it
	scored  []event                   // members WITHSCORES
	refusal struct{}                  // any error
	suchAs  func(resptest.Reply) bool // whatever the function accepts
)

func matches(got resptest.Reply, want expectation, protocol resptest.Protocol) bool {
	typed := func(resp2, resp3 resptest.Type) bool {
		return !got.Nil && (protocol == resptest.RESP2 && got.Type == resp2 || protocol == resptest.RESP3 && got.Type == resp3)
	}
	switch want := want.(type) {
	case nil:
		return got.Nil && (got.Type == resptest.Null) == (protocol == resptest.RESP3)
	case int, int64:
		return got.Type == resptest.Integer && got.Text == fmt.Sprint(want)
	case string:
		return typed(resptest.Bulk, resptest.Bulk) && got.Text == want
	case status:
		return got.Type == resptest.Status && got.Text == string(want)
	case float64:
		return typed(resptest.Bulk, resptest.Double) && number(got) == want
	case list:
		return typed(resptest.Array, resptest.Array) &&
			slices.EqualFunc(got.Elems, want, func(g resptest.Reply, w expectation) bool { return matches(g, w, protocol) })
	case fields:
		same := typed(resptest.Array, resptest.Map) && len(got.Elems) == 2*len(want)
		for name, value := range want {
			same = same && matches(field(got, name), value, protocol)
		}
		return same
	case scored:
		var elems list
		for _, e := range want {
			if protocol == resptest.RESP2 {
				elems = append(elems, e.member, e.value)
			} else {
				elems = append(elems, list{e.member, e.value})
			}
		}
		return matches(got, elems, protocol)
	case refusal:
		return got.Type == resptest.Error
	case suchAs:
		return want(got)
	}
	panic(fmt.Sprintf("%T is no expectation", want))
}

// field returns a value from a map in either protocol, or the zero Reply.
func field(reply resptest.Reply, name string) resptest.Reply {
	for i := 0; i+1 < len(reply.Elems); i += 2 {
		if reply.Elems[i].Text == name {
			return reply.Elems[i+1]
		}
	}
	return resptest.Reply{}
}

// number reads a scalar. What is no number equals none.
func number(reply resptest.Reply) float64 {
	n, err := strconv.ParseFloat(reply.Text, 64)
	if err != nil {
		return math.NaN()
	}
	return n
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
