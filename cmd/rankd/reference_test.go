package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/rankd/rankd/internal/test/manual"
)

const flagsIntroduction = `<!-- Generated from the flags: go test ./cmd/rankd -run Reference -update -->

# Flags

These are the commands and flags of 'rankd', as '--help' gives them. There is no configuration file.
A flag wins over its environment variable. A few [settings](settings.md) can change while the server runs.

SIGTERM and SIGINT stop the server cleanly. SIGHUP makes it read its password and TLS files again.

## Connecting

Commands that talk to a server share these flags.

`

// flagTable has a column for the environment only if some flag needs it.
func flagTable(flags []*kong.Flag) string {
	hasVariables := slices.ContainsFunc(flags, func(flag *kong.Flag) bool { return len(flag.Envs) > 0 })
	row := func(flag, variable, meaning string) string {
		if hasVariables {
			return manual.Row(flag, variable, meaning)
		}
		return manual.Row(flag, meaning)
	}
	var table strings.Builder
	table.WriteString(row("Flag", "Variable", "Meaning") + row("---", "---", "---"))
	for _, flag := range flags {
		usage, variable, meaning := "`--"+flag.Name+"`", "", flag.Help
		switch {
		case flag.Required:
			meaning += " Required."
		case flag.HasDefault:
			meaning += " Default: `" + flag.Default + "`."
		}
		if flag.PlaceHolder != "" {
			usage += " `" + flag.PlaceHolder + "`"
		}
		if len(flag.Envs) > 0 {
			variable = "`" + flag.Envs[0] + "`"
		}
		table.WriteString(row(usage, variable, meaning))
	}
	return table.String()
}

func TestReferenceOfFlags(t *testing.T) {
	shared := kong.Must(new(serverFlags), kong.NoDefaultHelp()).Model.Flags
	isShared := func(flag *kong.Flag) bool {
		return slices.ContainsFunc(shared, func(s *kong.Flag) bool { return s.Name == flag.Name && s.Help == flag.Help })
	}

	var page strings.Builder
	page.WriteString(strings.ReplaceAll(flagsIntroduction, "'", "`") + flagTable(shared))
	for _, command := range kong.Must(new(commands), parserOptions()...).Model.Leaves(true) {
		page.WriteString("\n## " + command.FullPath() + "\n\n" + command.Help + "\n")
		var flags []*kong.Flag
		for node := command; node.Parent != nil; node = node.Parent {
			flags = append(flags, node.Flags...)
		}
		if slices.ContainsFunc(flags, isShared) {
			page.WriteString("It takes the [flags for connecting](#connecting).\n")
		}
		if len(command.Positional) > 0 {
			page.WriteString("\n" + manual.Row("Argument", "Meaning") + manual.Row("---", "---"))
		}
		for _, argument := range command.Positional {
			page.WriteString(manual.Row("`"+argument.Summary()+"`", argument.Help))
		}
		flags = slices.DeleteFunc(flags, isShared)
		if len(flags) > 0 {
			page.WriteString("\n" + flagTable(flags))
		}
	}
	manual.ExpectPage(t, "../../docs/flags.md", page.String())
}
