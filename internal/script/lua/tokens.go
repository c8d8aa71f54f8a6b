package lua

import (
	"bufio"
	"fmt"
	"regexp"
	"strings"

	"github.com/yuin/gopher-lua/parse"
)

// checkTokens panics at what Lua refuses, and the library would accept with no trace in the syntax
// tree. It leaves other errors to the parser.
func checkTokens(source string) {
	unread := strings.NewReader(source)
	buffer := bufio.NewReader(unread) // which the scanner adopts, so it tells how far that has come
	scanner, lexer := parse.NewScanner(buffer, ""), new(parse.Lexer)
	var calls callFinder
	for {
		previousLine := scanner.Pos.Line
		token, err := scanner.Scan(lexer)
		if err != nil || token.Type == parse.EOF {
			return
		}
		switch line := token.Pos.Line; token.Type {
		case parse.TNumber:
			checkNumber(line, token.Str)
		case parse.TString:
			checkEscapes(line, quotedAtEnd(source[:len(source)-unread.Len()-buffer.Buffered()]))
		case '(':
			if line != previousLine && calls.isCallable && !calls.beginsField {
				panic(syntaxError{line, "ambiguous syntax (function call x new statement) near '('"})
			}
		}
		calls.take(token.Type)
	}
}

var numeral = regexp.MustCompile(`^[\w.+-]*`)

func checkNumber(line int, text string) {
	if _, length := ScanNumber(text); length == len(text) {
		return
	}
	// The library takes whatever follows an exponent's mark for a digit, even the end of the source.
	panic(syntaxError{line, "malformed number near '" + numeral.FindString(text) + "'"})
}

// quotedAtEnd returns the string that source ends with, as written, or "" if that is in long brackets.
func quotedAtEnd(source string) string {
	start := len(source) - 1
	quote := source[start]
	if quote == ']' {
		return ""
	}
	for {
		start = strings.LastIndexByte(source[:start], quote)
		if !strings.HasSuffix(source[:start], `\`) {
			return source[start:]
		}
	}
}

var escape = regexp.MustCompile(`(?s)\\(\d{3}|.)`)

func checkEscapes(line int, quoted string) {
	for _, span := range escape.FindAllStringIndex(quoted, -1) {
		if code := quoted[span[0]+1 : span[1]]; len(code) == 3 && isDigit(code[0]) && code > "255" {
			panic(syntaxError{line, fmt.Sprintf("escape sequence too large near '%.80s'", quoted[:span[0]])})
		}
	}
}

// A callFinder follows tokens, to tell where a parenthesis would begin the arguments of a call.
type callFinder struct {
	isCallable bool // whether the tokens end with something that can be called
	// beginsField is for a name that begins a field of a table. Lua has then read ahead, and
	// misses a new line.
	beginsField bool
	previous    int
	declaration int // "local" or "function", while its names last
	open        []bracket
}

type bracket struct{ isTable, endsCallable bool }

func (f *callFinder) take(token int) {
	wasCallable, declaration, last := f.isCallable, f.declaration, len(f.open)-1
	f.isCallable, f.beginsField, f.declaration = false, false, 0
	switch token {
	case parse.TLocal, parse.TFunction:
		f.declaration = token
	case ',', '.', ':':
		f.declaration = declaration
	case parse.TIdent:
		if f.previous != parse.TIdent { // or else it begins a statement
			f.declaration = declaration
		}
		f.isCallable = f.declaration == 0
		f.beginsField = last >= 0 && f.open[last].isTable && (f.previous == '{' || f.previous == ',' || f.previous == ';')
	case parse.TString: // an argument, after a function
		f.isCallable = wasCallable
	case '{':
		f.open = append(f.open, bracket{isTable: true, endsCallable: wasCallable})
	case '(', '[':
		f.open = append(f.open, bracket{endsCallable: declaration != parse.TFunction})
	case ')', ']', '}':
		if last >= 0 {
			f.isCallable, f.open = f.open[last].endsCallable, f.open[:last]
		}
	}
	f.previous = token
}
