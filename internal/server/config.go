package server

import (
	"bytes"
	"slices"

	"github.com/rankd/rankd/internal/base/glob"
	"github.com/rankd/rankd/internal/command"
)

var configCommands = []command.Spec{
	{Name: "config", Arity: -2, Flags: command.NoScript, Summary: "Works on settings.", Subcommands: []command.Spec{
		{Name: "config|get", Arity: -3, Run: onClient(configGet),
			Syntax:  "pattern...",
			Summary: "Gives the settings whose names match."},
		// A client may try to set a password, which is refused but must stay hidden.
		{Name: "config|set", Arity: -4, Flags: command.Admin | command.Dangerous | command.Secret, Run: onClient(configSet),
			Syntax:  "(name value)...",
			Summary: "Changes settings until the server stops: all of them, or none."},
		{Name: "config|resetstat", Arity: 2, Flags: command.Admin | command.Dangerous | command.Counts, Run: onClient(resetStats),
			Summary: "Starts the counts in INFO from zero."},
	}},
}

func configGet(c *Client, args [][]byte) error {
	if err := command.CheckPatterns(args[2:]...); err != nil {
		return err
	}
	type match struct {
		setting  int
		spelling []byte // the client's, if it gave the whole name: Redis answers in its letter case
	}
	settings, matches := c.server.settings, make([]match, 0, 4)
	add := func(m match) {
		if !slices.ContainsFunc(matches, func(other match) bool { return other.setting == m.setting }) {
			matches = append(matches, m)
		}
	}
	for _, pattern := range args[2:] {
		if i := findSetting(settings, pattern); i >= 0 {
			add(match{i, pattern})
			continue
		}
		folded := bytes.ToLower(pattern)
		for i := range settings {
			if glob.Match(folded, []byte(settings[i].name)) {
				add(match{setting: i})
			}
		}
	}
	slices.SortFunc(matches, func(a, b match) int { return a.setting - b.setting })
	c.Reply.Map(len(matches))
	for _, m := range matches {
		if m.spelling != nil {
			c.Reply.Bulk(m.spelling)
		} else {
			c.Reply.BulkString(settings[m.setting].name)
		}
		c.Reply.BulkString(settings[m.setting].value())
	}
	return nil
}

func configSet(c *Client, args [][]byte) error {
	if len(args)%2 != 0 {
		return command.ErrSyntax
	}
	failed := func(name []byte, why any) error {
		return command.Errorf("ERR CONFIG SET failed (possibly related to argument '%s') - %v", command.Excerpt(name), why)
	}

	// Redis faults a name before any value.
	var chosen []*namedSetting
	for pair := range slices.Chunk(args[2:], 2) {
		switch i := findSetting(c.server.settings, pair[0]); {
		case command.Is(pair[0], "requirepass"):
			return failed(pair[0], errImmutable)
		case i < 0:
			return command.Errorf("ERR Unknown option or number of arguments for CONFIG SET - '%s'", command.Excerpt(pair[0]))
		case slices.Contains(chosen, &c.server.settings[i]):
			return failed(pair[0], "duplicate parameter")
		default:
			chosen = append(chosen, &c.server.settings[i])
		}
	}

	changes := make([]func(), len(chosen))
	for i, s := range chosen {
		var err error
		if changes[i], err = s.prepare(args[3+2*i]); err != nil {
			return failed([]byte(s.name), err)
		}
	}
	for i, s := range chosen {
		old := s.value()
		changes[i]()
		if s.value() != old {
			c.server.Logger.Info("configured", "setting", s.name, "value", string(args[3+2*i]), "client", c.ID)
		}
	}
	return c.OK()
}
