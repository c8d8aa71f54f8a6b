package lua

import (
	"strconv"

	"github.com/yuin/gopher-lua/ast"
)

func (r *rewriter) list(expressions []ast.Expr) []ast.Expr {
	for i, e := range expressions {
		expressions[i] = r.expression(e)
	}
	return expressions
}

func (r *rewriter) expression(expression ast.Expr) ast.Expr {
	r.enter(expression)
	defer func() { r.depth-- }()
	site := 0
	operands := func(places ...*ast.Expr) {
		site = r.newSite(expression)
		for _, place := range places {
			r.sites[site].operands = append(r.sites[site].operands, r.variableOf(*place))
			*place = r.expression(*place)
		}
	}
	switch e := expression.(type) {
	case *ast.NumberExpr:
		f, _ := ScanNumber(e.Value) // to the library, 0010 is 8
		e.Value = strconv.FormatFloat(f, 'e', -1, 64)
	case *ast.IdentExpr:
		if r.kindOf(e.Value) == "global" {
			return r.global(r.newSite(e), e.Value)
		}
	case *ast.Comma3Expr:
		r.scope.usesDots = true
		operands()
	case *ast.AttrGetExpr:
		object, key := r.variableOf(e.Object), r.variableOf(e)
		_, isField := e.Key.(*ast.StringExpr)
		isLocal := r.isLocal(e.Object) // which only the library's own operator reads after the key
		operands(&e.Object, &e.Key)
		if object.kind == "global" && isField {
			return r.global(site, fieldOfGlobal(object.name, key.name))
		} else if !isLocal || isPlain(e.Key) { // a call is twice as quick as the library's way to a hook
			return callHook(site, hookIndex, e.Object, single(e.Key))
		}
	case *ast.LogicalOpExpr:
		operands(&e.Lhs, &e.Rhs)
	case *ast.RelationalOpExpr:
		operands(&e.Lhs, &e.Rhs)
	case *ast.UnaryMinusOpExpr:
		operands(&e.Expr)
	case *ast.UnaryNotOpExpr:
		operands(&e.Expr)
	case *ast.UnaryLenOpExpr:
		operands(&e.Expr)
	case *ast.ArithmeticOpExpr:
		isLeftLocal := r.isLocal(e.Lhs)
		operands(&e.Lhs, &e.Rhs)
		if isHooked(e.Operator) && isLeftLocal { // which Lua reads last
			return callHook(site, reversed(e.Operator), single(e.Rhs), e.Lhs)
		} else if isHooked(e.Operator) {
			return callHook(site, hookOf(e.Operator), e.Lhs, single(e.Rhs))
		}
	case *ast.StringConcatOpExpr:
		return r.concatenation(e)
	case *ast.TableExpr:
		return r.constructor(e)
	case *ast.FuncCallExpr:
		site = r.call(e)
	case *ast.FunctionExpr:
		operands()
		r.scope.closures++
		e.Stmts = r.function(e.ParList, e.Stmts)
	}
	return at(site, expression)
}

// isPlain is true of some expressions that call nothing.
func isPlain(e ast.Expr) bool {
	switch e.(type) {
	case *ast.IdentExpr, ast.ConstExpr:
		return true
	}
	return false
}

// isHooked picks out the operators that the library rounds in another way.
func isHooked(operator string) bool { return operator == "%" || operator == "^" }

// single keeps a last argument to one value.
func single(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		e.AdjustRet = true
	case *ast.Comma3Expr:
		e.AdjustRet = true
	}
	return e
}

func isMultiple(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		return !e.AdjustRet
	case *ast.Comma3Expr:
		return !e.AdjustRet
	}
	return false
}

func (r *rewriter) call(e *ast.FuncCallExpr) (site int) {
	if e.Func == nil {
		site = r.newSite(e, e.Receiver)
		r.sites[site].callee = variable{"method", e.Method}
		e.Receiver = r.expression(e.Receiver)
	} else {
		site = r.newSite(e)
		r.sites[site].callee = r.variableOf(e.Func)
		e.Func = r.expression(e.Func)
	}
	r.list(e.Args)
	return site
}

// concatenation makes one call of a whole chain.
func (r *rewriter) concatenation(e *ast.StringConcatOpExpr) ast.Expr {
	var parts []ast.Expr
	var last ast.Expr
	for link := e; link != nil; link, _ = last.(*ast.StringConcatOpExpr) {
		parts, last = append(parts, link.Lhs), link.Rhs
	}
	parts = append(parts, single(last))
	return callHook(r.newSite(e, parts...), hookConcat, r.list(parts)...)
}

// The letters that describe a constructor's fields to its hook.
const (
	fieldItem  = 'i'
	fieldKeyed = 'k'
)

// constructor has one of the library's tables gather the keys and values, since a call could not
// take so many. The results of a last call come after that.
func (r *rewriter) constructor(e *ast.TableExpr) ast.Expr {
	var shape []byte
	var gathered []*ast.Field
	var rest []ast.Expr
	gather := func(e ast.Expr) { gathered = append(gathered, &ast.Field{Value: single(r.expression(e))}) }
	site := r.newSite(e)
	for i, field := range e.Fields {
		switch {
		case field.Key != nil:
			shape = append(shape, fieldKeyed)
			gather(field.Key)
			gather(field.Value)
		case i == len(e.Fields)-1 && isMultiple(field.Value):
			rest = append(rest, r.expression(field.Value))
		default:
			shape = append(shape, fieldItem)
			gather(field.Value)
		}
	}
	args := []ast.Expr{&ast.StringExpr{Value: string(shape)}, &ast.NilExpr{}}
	if gathered != nil {
		args[1] = &ast.TableExpr{Fields: gathered}
	}
	return callHook(site, hookTable, append(args, rest...)...)
}
