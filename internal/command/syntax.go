package command

import (
	"regexp"
	"strings"
)

// The table gives a command's arguments once, for the manual and for the hints
// of redis-cli alike:
//
//	WORD   a literal        [x]  optional       a|b   one of
//	word   a value          (x)  a group        x...  one or more

// An argument is a node of that syntax, as COMMAND DOCS describes it.
type argument struct {
	name, kind, token  string
	optional, multiple bool
	parts              []argument
}

var syntaxToken = regexp.MustCompile(`\.\.\.|[][()|]|[\w:-]+`)

type syntaxParser struct{ tokens []string }

func parseSyntax(syntax string) []argument {
	p := syntaxParser{syntaxToken.FindAllString(syntax, -1)}
	return p.sequence()
}

func (p *syntaxParser) accept(token string) bool {
	found := len(p.tokens) > 0 && p.tokens[0] == token
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *syntaxParser) sequence() (arguments []argument) {
	for len(p.tokens) > 0 && !strings.ContainsAny(p.tokens[0], "])|") {
		a := p.element()
		a.multiple = p.accept("...") || a.multiple
		arguments = append(arguments, a)
	}
	return arguments
}

func (p *syntaxParser) element() argument {
	word := p.tokens[0]
	p.tokens = p.tokens[1:]
	switch {
	case word == "[" || word == "(":
		choices := []argument{combine("block", p.sequence())}
		for p.accept("|") {
			choices = append(choices, combine("block", p.sequence()))
		}
		p.tokens = p.tokens[1:] // the closing bracket
		a := combine("oneof", choices)
		a.optional = word == "["
		return a
	case word == strings.ToUpper(word):
		return argument{name: strings.ToLower(word), kind: "pure-token", token: word}
	}
	return argument{name: word, kind: "string"}
}

func combine(kind string, parts []argument) argument {
	if len(parts) == 1 {
		return parts[0]
	}
	return argument{name: parts[0].name + "-" + kind, kind: kind, parts: parts}
}

// FewestArguments returns the least number of words that fit a row's syntax, its name included.
func (s *Spec) FewestArguments() int {
	return len(strings.Fields(s.Title())) + fewest(parseSyntax(s.Syntax))
}

func fewest(arguments []argument) (n int) {
	for _, a := range arguments {
		switch {
		case a.optional:
		case a.kind == "block":
			n += fewest(a.parts)
		case a.kind == "oneof":
			n += fewest(a.parts[:1])
		default:
			n++
		}
	}
	return n
}
