// Package lua runs Lua 5.1 as Redis has it, on gopher-lua's parser, compiler and virtual machine.
//
// That library gives other answers than Lua in many small ways, and a script must never get
// another answer in silence. So it is left only what it does faithfully: control flow, variables,
// calls, and the four basic operations on numbers. The rest is here:
//
//   - A pass over the syntax tree (rewrite.go) avoids what the library miscompiles, and turns some
//     operators into calls.
//   - A [Table] is not the library's type, so the machine hands each operation on one to a hook
//     (operators.go). So it does for any operand that is not a number.
//   - The standard functions are our own. None reaches a file or the process.
//
// An error is a panic, which ends a thread of the machine for good. Each protected call has a
// thread of its own, because the library cannot unwind part of one without harming upvalues.
package lua
