package lua

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	vm "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

// Limits of a chunk. The library's compiler takes time by the square of the constants, and its
// instructions cannot address much more than this.
const (
	MaxSource      = 1 << 20
	maxExpressions = 20_000
	maxNesting     = 1000
	maxUpvalues    = 255
)

// A Chunk is compiled source, for the machine that compiled it. It never changes.
type Chunk struct {
	Name  string
	proto *vm.FunctionProto
	// sites are what the compiled code has in place of line numbers.
	sites []site
}

// A site is a place where an error may arise, and what its message needs.
type site struct {
	line     int
	operands []variable
	callee   variable
}

// A variable is where a value came from, such as the local x. The zero value is anywhere else.
type variable struct{ kind, name string }

// A syntaxError is also what the rewriter panics with.
type syntaxError struct {
	line int
	text string
}

// chunksMade tells chunks apart, since the machine knows a function's chunk only by a string.
var chunksMade atomic.Int64

// Compile returns an error in the form "name:line: cause". Once all globals are defined, it may
// be called by any goroutine, also during a run.
func (m *Machine) Compile(source, name string) (chunk *Chunk, err error) {
	if len(source) > MaxSource {
		return nil, fmt.Errorf("%s:1: a script may have at most %d bytes", name, MaxSource)
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case syntaxError:
			err = fmt.Errorf("%s:%d: %s", name, cause.line, cause.text)
		default:
			err = fmt.Errorf("%s:1: the compiler has failed: %v", name, cause)
		}
	}()
	checkTokens(source)
	tree, err := parse.Parse(strings.NewReader(source), name)
	if failure, ok := errors.AsType[*parse.Error](err); ok {
		line, token := failure.Pos.Line, failure.Token
		if line == parse.EOF {
			line, token = strings.Count(source, "\n")+1, "<eof>"
		}
		panic(syntaxError{line, fmt.Sprintf("%s near '%.80s'", failure.Message, token)})
	} else if err != nil {
		panic(err)
	}
	r := rewriter{env: m.env, sites: []site{{line: 1}}}
	proto, err := vm.Compile(r.function(nil, tree), strconv.FormatInt(chunksMade.Add(1), 10))
	if failure, ok := errors.AsType[*vm.CompileError](err); ok {
		panic(syntaxError{r.sites[min(failure.Line, len(r.sites)-1)].line, failure.Message})
	}
	m.link(proto)
	return &Chunk{name, proto, r.sites}, nil
}

// linkMark begins a string that stands for the value of a global. No script can guess it.
var linkMark = rand.Text()

// link puts in the globals as constants, which spares a lookup at each use.
func (m *Machine) link(proto *vm.FunctionProto) {
	for i, constant := range proto.Constants {
		if text, isString := constant.(String); isString && strings.HasPrefix(string(text), linkMark) {
			proto.Constants[i] = m.env.RawGetString(string(text[len(linkMark):]))
		}
	}
	if len(proto.DbgUpvalues) > maxUpvalues {
		panic(syntaxError{1, "a function has too many upvalues"})
	}
	proto.IsVarArg &^= vm.VarArgNeedsArg                                                                    // which the rewriter provides
	proto.Code, proto.DbgSourcePositions = slices.Clone(proto.Code), slices.Clone(proto.DbgSourcePositions) // from 12 KB each
	for _, inner := range proto.FunctionPrototypes {
		m.link(inner)
	}
}
