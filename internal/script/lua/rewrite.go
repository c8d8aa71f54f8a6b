package lua

import (
	"fmt"
	"slices"
	"strconv"

	vm "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// A rewriter changes a syntax tree into one that the library runs as Lua would. Each comment
// here that says "the library" names a fault of version 1.1.2, which script-language.txt, a
// transcript, has a case for.
//
// The names that it brings in have parentheses, so no script can use them.
type rewriter struct {
	env                *vm.LTable
	scope              *scope
	sites              []site
	depth, expressions int
}

// A scope is the function that is being rewritten.
type scope struct {
	outer    *scope
	locals   []string
	closures int
	// An old-style function takes its extra arguments from a table called arg.
	usesArg, usesDots bool
}

// kindOf tells a local from an upvalue and a global.
func (r *rewriter) kindOf(name string) string {
	kind := "local"
	for s := r.scope; s != nil; s, kind = s.outer, "upvalue" {
		if slices.Contains(s.locals, name) {
			s.usesArg = s.usesArg || name == "arg"
			return kind
		}
	}
	return "global"
}

func (r *rewriter) isLocal(e ast.Expr) bool {
	name, ok := e.(*ast.IdentExpr)
	return ok && r.kindOf(name.Value) == "local"
}

func (r *rewriter) declare(names ...string) { r.scope.locals = append(r.scope.locals, names...) }

func (r *rewriter) enter(node ast.PositionHolder) {
	r.depth++
	r.expressions++
	switch {
	case r.depth > maxNesting:
		panic(syntaxError{node.Line(), "chunk has too many syntax levels"})
	case r.expressions > maxExpressions:
		panic(syntaxError{node.Line(), fmt.Sprintf("a script may have at most %d statements and expressions", maxExpressions)})
	}
}

// newSite takes operands that have yet to be rewritten.
func (r *rewriter) newSite(node ast.PositionHolder, operands ...ast.Expr) int {
	s := site{line: node.Line()}
	for _, operand := range operands {
		s.operands = append(s.operands, r.variableOf(operand))
	}
	r.sites = append(r.sites, s)
	return len(r.sites) - 1
}

func (r *rewriter) variableOf(e ast.Expr) variable {
	switch e := e.(type) {
	case *ast.IdentExpr:
		return variable{r.kindOf(e.Value), e.Value}
	case *ast.AttrGetExpr:
		if key, ok := e.Key.(*ast.StringExpr); ok {
			return variable{"field", key.Value}
		}
		return variable{"field", "?"}
	}
	return variable{}
}

func at[N ast.PositionHolder](site int, node N) N {
	node.SetLine(site)
	node.SetLastLine(site)
	return node
}

func named(name string) ast.Expr { return &ast.IdentExpr{Value: name} }

// linked returns a global that exists.
func linked(name string) ast.Expr { return &ast.StringExpr{Value: linkMark + name} }

func (r *rewriter) global(site int, name string) ast.Expr {
	if r.env.RawGetString(name) != Nil {
		return linked(name)
	}
	return at(site, named(name))
}

func local(name string, value ...ast.Expr) ast.Stmt {
	return &ast.LocalAssignStmt{Names: []string{name}, Exprs: value}
}

// callHook takes one result.
func callHook(site int, hook string, args ...ast.Expr) *ast.FuncCallExpr {
	return at(site, &ast.FuncCallExpr{Func: linked(hook), Args: args, AdjustRet: true})
}

// function rewrites a body. A chunk has no parameters.
func (r *rewriter) function(parameters *ast.ParList, body []ast.Stmt) []ast.Stmt {
	s := &scope{outer: r.scope}
	r.scope = s
	defer func() { r.scope = s.outer }()
	if parameters == nil {
		return r.block(body)
	}
	r.declare(parameters.Names...)
	if parameters.HasVargs {
		r.declare("arg")
	}
	body = r.block(body)
	if parameters.HasVargs && s.usesArg && !s.usesDots {
		return slices.Insert(body, 0, local("arg", callHook(0, hookArg, &ast.Comma3Expr{})))
	}
	return body
}

// block rewrites statements, which see some more names.
func (r *rewriter) block(statements []ast.Stmt, names ...string) []ast.Stmt {
	defer r.endScope(len(r.scope.locals))
	r.declare(names...)
	return r.statements(statements)
}

func (r *rewriter) endScope(locals int) { r.scope.locals = r.scope.locals[:locals] }

func (r *rewriter) statements(statements []ast.Stmt) []ast.Stmt {
	for i, s := range statements {
		r.enter(s)
		statements[i] = r.statement(s)
		r.depth--
	}
	return statements
}

// loop completes a body, given how many closures its function had before that.
func (r *rewriter) loop(body []ast.Stmt, closuresBefore int) []ast.Stmt {
	// The library goes astray at a jump back to a jump, so a loop starts with something else.
	start := []ast.Stmt{local("(loop)")}
	if r.scope.closures > closuresBefore {
		// Its break closes upvalues only if one of the loop's own locals has been captured by then.
		capture := &ast.FunctionExpr{ParList: new(ast.ParList), Stmts: []ast.Stmt{local("(loop)", named("(loop)"))}}
		start = append(start, &ast.DoBlockStmt{Stmts: []ast.Stmt{local("(capture)", capture)}})
	}
	return append(start, body...)
}

func (r *rewriter) statement(statement ast.Stmt) ast.Stmt {
	site, closures := r.newSite(statement), r.scope.closures
	switch s := statement.(type) {
	case *ast.AssignStmt:
		return r.assignment(s)
	case *ast.LocalAssignStmt:
		r.localAssignment(s)
	case *ast.FuncDefStmt:
		return r.assignment(asAssignment(s))
	case *ast.FuncCallStmt:
		s.Expr = r.expression(s.Expr)
	case *ast.ReturnStmt:
		r.list(s.Exprs)
	case *ast.DoBlockStmt:
		s.Stmts = r.block(s.Stmts)
	case *ast.IfStmt:
		s.Condition = r.expression(s.Condition)
		s.Then, s.Else = r.block(s.Then), r.block(s.Else)
	case *ast.WhileStmt:
		// The condition might start with a jump, so it moves into the body.
		test := &ast.IfStmt{Condition: r.expression(s.Condition), Then: r.block(s.Stmts), Else: []ast.Stmt{&ast.BreakStmt{}}}
		s.Condition, s.Stmts = &ast.TrueExpr{}, r.loop([]ast.Stmt{at(site, test)}, closures)
	case *ast.RepeatStmt:
		defer r.endScope(len(r.scope.locals))
		s.Stmts = r.statements(s.Stmts)
		s.Condition = r.expression(s.Condition)
		s.Stmts = r.loop(s.Stmts, closures)
	case *ast.NumberForStmt:
		s.Init, s.Limit, s.Step = r.bound(site, s.Init, "initial value"), r.bound(site, s.Limit, "limit"), r.bound(site, s.Step, "step")
		s.Stmts = r.loop(r.block(s.Stmts, s.Name), closures)
	case *ast.GenericForStmt:
		r.list(s.Exprs)
		if call, ok := s.Exprs[0].(*ast.FuncCallExpr); !ok || call.AdjustRet || len(s.Exprs) > 1 {
			// Only from a call does the library fill all three of the loop's variables.
			s.Exprs = []ast.Expr{at(site, &ast.FuncCallExpr{Func: linked(hookSame), Args: s.Exprs})}
		}
		s.Stmts = r.loop(r.block(s.Stmts, s.Names...), closures)
	case *ast.BreakStmt:
	default:
		panic(syntaxError{s.Line(), "Lua 5.1 has no goto"})
	}
	return at(site, statement)
}

// bound rewrites a bound of a numeric loop, which may be a string in Lua.
func (r *rewriter) bound(site int, e ast.Expr, role string) ast.Expr {
	if e == nil {
		return nil
	}
	e = r.expression(e)
	if _, isNumber := e.(*ast.NumberExpr); isNumber {
		return e
	}
	return callHook(site, hookBound, e, &ast.StringExpr{Value: role})
}

func (r *rewriter) localAssignment(s *ast.LocalAssignStmt) {
	if s.LastLine() != 0 { // as the parser sets it only for "local function"
		r.declare(s.Names...)
		r.list(s.Exprs)
		return
	}
	r.list(s.Exprs)
	r.declare(s.Names...)
	for len(s.Names) < len(s.Exprs) {
		s.Names = append(s.Names, "(unused)")
	}
	if len(s.Exprs) == 1 {
		if _, isFunction := s.Exprs[0].(*ast.FunctionExpr); isFunction { // which the library would let see the new name
			s.Exprs[0] = callHook(0, hookSame, s.Exprs[0])
		}
	}
}

func asAssignment(s *ast.FuncDefStmt) *ast.AssignStmt {
	target := s.Name.Func
	if target == nil {
		target = at(s.Line(), &ast.AttrGetExpr{Object: s.Name.Receiver, Key: &ast.StringExpr{Value: s.Name.Method}})
		s.Func.ParList.Names = slices.Insert(s.Func.ParList.Names, 0, "self")
	}
	return at(s.Line(), &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{s.Func}})
}

// assignment goes by way of new locals. The library computes straight into its targets, and so
// overwrites what it has yet to read: in a, b = b, a, and also in a = f(a) and a = (b or c) and a.
func (r *rewriter) assignment(s *ast.AssignStmt) ast.Stmt {
	if len(s.Lhs) == 1 && len(s.Rhs) == 1 && r.isLocal(s.Lhs[0]) && isComputedInOneStep(s.Rhs[0]) {
		r.list(s.Rhs)
		return at(0, s)
	}
	var steps []ast.Stmt
	// Lua reads a local only as it stores, unless that is a target too.
	keep := func(e ast.Expr) ast.Expr {
		isTarget := func(target ast.Expr) bool { return r.isLocal(target) && r.variableOf(target) == r.variableOf(e) }
		if _, isConstant := e.(ast.ConstExpr); isConstant || r.isLocal(e) && !slices.ContainsFunc(s.Lhs, isTarget) {
			return r.expression(e)
		}
		name := "(target " + strconv.Itoa(len(steps)) + ")"
		steps = append(steps, local(name, r.expression(e)))
		return named(name)
	}
	valueName := func(i int) string { return "(value " + strconv.Itoa(i) + ")" }
	stores := make([]ast.Stmt, len(s.Lhs))
	for i, target := range s.Lhs {
		store := func(site int, object, key ast.Expr) ast.Stmt {
			return &ast.FuncCallStmt{Expr: callHook(site, hookAssign, object, key, named(valueName(i)))}
		}
		switch v := r.variableOf(target); v.kind {
		case "field":
			t := target.(*ast.AttrGetExpr)
			stores[i] = store(r.newSite(t, t.Object), keep(t.Object), keep(t.Key))
		case "global":
			stores[i] = store(r.newSite(target), linked(hookGlobals), &ast.StringExpr{Value: v.name})
		default:
			stores[i] = &ast.AssignStmt{Lhs: []ast.Expr{named(v.name)}, Rhs: []ast.Expr{named(valueName(i))}}
		}
	}
	values := &ast.LocalAssignStmt{Exprs: r.list(s.Rhs)}
	for i := range max(len(s.Lhs), len(s.Rhs)) {
		values.Names = append(values.Names, valueName(i))
	}
	slices.Reverse(stores)
	return &ast.DoBlockStmt{Stmts: append(append(steps, values), stores...)}
}

func isComputedInOneStep(e ast.Expr) bool {
	arithmetic, ok := e.(*ast.ArithmeticOpExpr)
	return ok && !isHooked(arithmetic.Operator) || isPlain(e)
}
