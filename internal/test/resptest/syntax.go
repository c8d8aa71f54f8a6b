package resptest

import (
	"fmt"
	"regexp"
)

// A production appends random arguments to a command.
type production func(g *Generator, c Command) Command

var syntaxToken = regexp.MustCompile(`[][()|]|\.\.\.|[^][()|. ]+`)

// compile turns a command's syntax, written much as a manual would, into a
// production:
//
//	WORD     itself
//	<name>   an argument drawn by terminals[name]
//	(a | b)  one of the alternatives
//	[a | b]  one of the alternatives or, half the time, nothing
//	a...     a, one to four times
func compile(syntax string) production {
	p := parser{tokens: syntaxToken.FindAllString("("+syntax+")", -1)}
	return p.term()
}

type parser struct{ tokens []string }

func (p *parser) take() string {
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

func (p *parser) accept(token string) bool {
	if len(p.tokens) == 0 || p.tokens[0] != token {
		return false
	}
	p.take()
	return true
}

func (p *parser) term() production {
	atom := p.atom()
	if !p.accept("...") {
		return atom
	}
	return func(g *Generator, c Command) Command {
		for range 1 + g.rand.IntN(4) {
			c = atom(g, c)
		}
		return c
	}
}

func (p *parser) atom() production {
	switch token := p.take(); token[0] {
	case '(':
		return p.alternatives(")")
	case '[':
		choice := p.alternatives("]")
		return func(g *Generator, c Command) Command {
			if g.oneIn(2) {
				return c
			}
			return choice(g, c)
		}
	case '<':
		terminal, ok := terminals[token[1:len(token)-1]]
		if !ok {
			panic(fmt.Sprintf("resptest: unknown terminal %s", token))
		}
		return terminal
	default:
		return func(_ *Generator, c Command) Command { return append(c, token) }
	}
}

func (p *parser) alternatives(closer string) production {
	sequences := [][]production{nil}
	for !p.accept(closer) {
		if p.accept("|") {
			sequences = append(sequences, nil)
		}
		last := len(sequences) - 1
		sequences[last] = append(sequences[last], p.term())
	}
	return func(g *Generator, c Command) Command {
		for _, term := range pick(g, sequences...) {
			c = term(g, c)
		}
		return c
	}
}
