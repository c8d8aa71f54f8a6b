package command

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/rankd/rankd/internal/glob"
)

var configCommands = []spec{
	{name: "config", arity: -2, summary: "Works on settings.", subcommands: []spec{
		{name: "config|get", arity: -3, run: configGet,
			syntax:  "pattern...",
			summary: "Gives the settings whose names match."},
		// A client may try to set a password, which is refused but must stay hidden.
		{name: "config|set", arity: -4, flags: admin | secret, run: configSet,
			syntax:  "(name value)...",
			summary: "Changes settings until the server stops: all of them, or none."},
		{name: "config|resetstat", arity: 2, flags: admin | counts, run: resetStats,
			summary: "Starts the counts in INFO from zero."},
	}},
}

func configGet(c *Client, args [][]byte) error {
	if err := checkPatterns(args[2:]...); err != nil {
		return err
	}
	settings := c.server.settings
	spelling := map[string]string{}
	for _, pattern := range args[2:] {
		folded := bytes.ToLower(pattern)
		for name := range settings {
			switch _, seen := spelling[name]; {
			case seen:
			case is(pattern, name): // Redis answers in the client's letter case
				spelling[name] = string(pattern)
			case glob.Match(folded, []byte(name)):
				spelling[name] = name
			}
		}
	}
	c.reply.Map(len(spelling))
	for _, name := range slices.Sorted(maps.Keys(spelling)) {
		writeField(c.reply, spelling[name], settings[name].value())
	}
	return nil
}

func configSet(c *Client, args [][]byte) error {
	if len(args)%2 != 0 {
		return errSyntax
	}
	failed := func(name []byte, why any) error {
		return errorf("ERR CONFIG SET failed (possibly related to argument '%s') - %v", excerpt(name), why)
	}

	// Redis faults a name before any value.
	settings := c.server.settings
	var names []string
	for pair := range slices.Chunk(args[2:], 2) {
		name := strings.ToLower(string(pair[0]))
		switch _, isKnown := settings[name]; {
		case name == "requirepass":
			return failed(pair[0], errImmutable)
		case !isKnown:
			return errorf("ERR Unknown option or number of arguments for CONFIG SET - '%s'", excerpt(pair[0]))
		case slices.Contains(names, name):
			return failed(pair[0], "duplicate parameter")
		}
		names = append(names, name)
	}

	changes := make([]func(), len(names))
	for i, name := range names {
		var err error
		if changes[i], err = settings[name].prepare(args[3+2*i]); err != nil {
			return failed([]byte(name), err)
		}
	}
	for i, name := range names {
		old := settings[name].value()
		if changes[i](); settings[name].value() != old {
			c.engine.Logger().Info("configured", "setting", name, "value", string(args[3+2*i]), "client", c.ID)
		}
	}
	return c.ok()
}
