package server

import (
	"errors"

	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/script"
	"github.com/rankd/rankd/internal/server/auth"
)

const evaluates = command.Scripts | command.MayGrow | command.NoScript

var scriptCommands = []command.Spec{
	{Name: "eval", Arity: -3, Flags: evaluates, Keys: command.ScriptKeys, Run: eval(bySource, false),
		Syntax:  "script numkeys [key...] [arg...]",
		Summary: "Runs a Lua script, as one atomic step."},
	{Name: "evalsha", Arity: -3, Flags: evaluates, Keys: command.ScriptKeys, Run: eval(byHash, false),
		Syntax:  "sha1 numkeys [key...] [arg...]",
		Summary: "Runs a script that the server has seen."},
	{Name: "eval_ro", Arity: -3, Flags: evaluates, Keys: command.ScriptKeys, Run: eval(bySource, true),
		Syntax:  "script numkeys [key...] [arg...]",
		Summary: "Is EVAL for a script that may only read."},
	{Name: "evalsha_ro", Arity: -3, Flags: evaluates, Keys: command.ScriptKeys, Run: eval(byHash, true),
		Syntax:  "sha1 numkeys [key...] [arg...]",
		Summary: "Is EVALSHA for a script that may only read."},
	{Name: "script", Arity: -2, Summary: "Works on scripts.", Subcommands: []command.Spec{
		{Name: "script|load", Arity: 3, Flags: command.MayGrow | command.NoScript, Run: onClient(loadScript),
			Syntax:  "script",
			Summary: "Keeps a script for EVALSHA, and gives its hash."},
		{Name: "script|exists", Arity: -3, Flags: command.NoScript, Run: onClient(findScripts),
			Syntax:  "sha1...",
			Summary: "Tells which scripts the server has."},
		{Name: "script|flush", Arity: -2, Flags: command.Admin | command.NoScript, Run: onClient(flushScripts),
			Syntax:  "[ASYNC|SYNC]",
			Summary: "Forgets every script."},
		{Name: "script|kill", Arity: 2, Flags: command.Admin | command.NoScript | command.WhileBusy, Run: onClient(killScript),
			Summary: "Stops the script that is running, unless it has written."},
	}},
}

const hashLength = 40

const errNoScript command.Error = "NOSCRIPT No matching script. Please use EVAL."

// A scriptFinder takes the first argument of EVAL or EVALSHA.
type scriptFinder func(c *Client, arg []byte) (*script.Script, error)

func bySource(c *Client, source []byte) (*script.Script, error) {
	return c.server.runner.engine.Load(source, false, c.expectLongWork)
}

func byHash(c *Client, sha []byte) (*script.Script, error) {
	if s := c.server.runner.engine.Cache.Find(sha); s != nil {
		return s, nil
	}
	return nil, errNoScript
}

func (c *Client) expectLongWork() { c.ExpectWork(command.LongWork) }

func eval(find scriptFinder, onlyReads bool) command.Handler {
	return onClient(func(c *Client, args [][]byte) error {
		keys, err := command.ParseInt(args[2])
		switch rest := args[3:]; {
		case command.Is(args[0][:min(len(args[0]), len("evalsha"))], "evalsha") && len(args[1]) != hashLength:
			return errNoScript
		case err != nil:
			return err
		case keys > int64(len(rest)):
			return command.Error("ERR Number of keys can't be greater than number of args")
		case keys < 0:
			return command.Error("ERR Number of keys can't be negative")
		}
		s, err := find(c, args[1])
		if err != nil {
			return err
		}
		if s.HasFlags && !s.NoWrites {
			if err := admitWritingScript(c, s, onlyReads); err != nil {
				return err
			}
		}
		return c.server.runner.run(c, s, onlyReads || s.NoWrites, args, int(keys))
	})
}

// admitWritingScript refuses a script that says it writes before it starts, not at its first write.
func admitWritingScript(c *Client, s *script.Script, onlyReads bool) error {
	switch {
	case c.isOnFollower():
		return command.Error("READONLY Can't run script with write flag on readonly replica")
	case onlyReads:
		return command.Error("ERR Can not execute a script with write flag using *_ro command.")
	case c.IsOutOfMemory && !s.AllowsOOM:
		return command.ErrOutOfMemory
	}
	return nil
}

// loadScript keeps no script for good that could crowd out data.
func loadScript(c *Client, args [][]byte) error {
	s, err := c.server.runner.engine.Load(args[2], c.Role != auth.Reader && !c.IsOutOfMemory, c.expectLongWork)
	if err != nil {
		return err
	}
	c.Reply.BulkString(s.SHA)
	return nil
}

func findScripts(c *Client, args [][]byte) error {
	c.Reply.Array(len(args[2:]))
	for _, sha := range args[2:] {
		_ = c.AnswerBool(c.server.runner.engine.Cache.Find(sha) != nil)
	}
	return nil
}

func flushScripts(c *Client, args [][]byte) error {
	if len(args) > 3 || len(args) == 3 && !command.Is(args[2], "sync") && !command.Is(args[2], "async") {
		return errors.New("ERR SCRIPT FLUSH only support SYNC|ASYNC option")
	}
	c.server.runner.engine.Cache.Flush()
	return c.OK()
}

func killScript(c *Client, _ [][]byte) error {
	if err := c.server.runner.kill(); err != nil {
		return err
	}
	return c.OK()
}
