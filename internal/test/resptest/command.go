package resptest

import (
	"fmt"
	"strconv"
	"strings"
)

// A Command is a name followed by its arguments, each of arbitrary bytes.
type Command []string

// Words splits a line at its spaces. It knows no quoting.
func Words(line string) Command { return strings.Fields(line) }

// Lines makes a command of each line, by [Words].
func Lines(lines ...string) []Command {
	commands := make([]Command, len(lines))
	for i, line := range lines {
		commands[i] = Words(line)
	}
	return commands
}

// Transaction wraps the commands in MULTI and EXEC.
func Transaction(commands ...Command) []Command {
	return append(append([]Command{{"MULTI"}}, commands...), Command{"EXEC"})
}

// Name returns the command's name in upper case.
func (c Command) Name() string { return strings.ToUpper(c[0]) }

// String returns the command on one line, quoting only where it must.
func (c Command) String() string {
	words := make([]string, len(c))
	for i, arg := range c {
		words[i] = quoteUnlessPlain(arg)
	}
	return strings.Join(words, " ")
}

func (c Command) appendTo(wire []byte) []byte {
	wire = fmt.Appendf(wire, "*%d\r\n", len(c))
	for _, arg := range c {
		wire = fmt.Appendf(wire, "$%d\r\n%s\r\n", len(arg), arg)
	}
	return wire
}

func quoteUnlessPlain(s string) string {
	quoted := strconv.QuoteToASCII(s)
	if s == "" || strings.Contains(s, " ") || quoted[1:len(quoted)-1] != s {
		return quoted
	}
	return s
}

// Script returns an EVAL that runs the commands, and declares none of their keys. Its reply has
// the reply of each.
func Script(commands ...Command) Command {
	const source = `
		local replies, at = {}, 1
		while ARGV[at] do
			local last = at + ARGV[at]
			replies[#replies + 1], at = redis.pcall(unpack(ARGV, at + 1, last)), last + 1
		end
		return replies`
	eval := Command{"EVAL", source, "0"}
	for _, command := range commands {
		eval = append(append(eval, strconv.Itoa(len(command))), command...)
	}
	return eval
}
