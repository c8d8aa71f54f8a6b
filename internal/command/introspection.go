package command

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/rankd/rankd/internal/base/glob"
	"github.com/rankd/rankd/internal/base/protocol"
)

func (t *Table) introspectionCommands() []Spec {
	return []Spec{
		{Name: "command", Arity: -1, Run: t.commandInfo, Summary: "Describes every command.", Subcommands: []Spec{
			{Name: "command|count", Arity: 2, Run: t.commandCount,
				Summary: "Counts the commands."},
			{Name: "command|list", Arity: -2, Run: t.commandList,
				Syntax:  "[FILTERBY (MODULE name|ACLCAT category|PATTERN pattern)]",
				Summary: "Names the commands."},
			{Name: "command|info", Arity: -2, Run: t.commandInfo,
				Syntax:  "[command...]",
				Summary: "Gives the arity, flags and key positions of commands."},
			{Name: "command|docs", Arity: -2, Run: t.commandDocs,
				Syntax:  "[command...]",
				Summary: "Gives the summaries and arguments of commands."},
			{Name: "command|getkeys", Arity: -3, Run: t.commandGetKeys,
				Syntax:  "command [argument...]",
				Summary: "Picks out the keys of a command."},
		}},
	}
}

// helpFor returns the HELP subcommand of a command.
func helpFor(parent *Spec) Spec {
	return Spec{Name: parent.Name + "|help", Arity: 2, Summary: "Lists the subcommands.",
		Run: func(c *Call, _ [][]byte) error {
			c.Reply.Array(2 * len(parent.Subcommands))
			for _, sub := range parent.Subcommands {
				c.Reply.Simple(sub.Usage())
				c.Reply.Simple("    " + sub.Summary)
			}
			return nil
		}}
}

// Usage returns the title and the syntax.
func (s *Spec) Usage() string { return strings.TrimSpace(s.Title() + " " + s.Syntax) }

// A description is what COMMAND INFO or DOCS says of each row, by RESP version and
// then by the row's number. The table never changes, so each is encoded once.
type description [2]func() [][]byte

func (t *Table) newDescription(write func(*Spec, *protocol.Writer)) (d description) {
	for version := range d {
		d[version] = sync.OnceValue(func() [][]byte {
			encoded, w := make([][]byte, len(t.Rows)), protocol.Writer{RESP3: version == 1}
			for _, s := range t.Rows {
				write(s, &w)
				encoded[s.Number] = bytes.Clone(w.Bytes())
				w.Reset()
			}
			return encoded
		})
	}
	return d
}

func (d *description) write(w *protocol.Writer, s *Spec) { w.Raw(d[One(w.RESP3)]()[s.Number]) }

// appendAskedFor appends the rows that COMMAND INFO or DOCS names, nil where unknown.
func (t *Table) appendAskedFor(specs []*Spec, args [][]byte) []*Spec {
	if len(args) <= 2 {
		return append(specs, t.topLevel...)
	}
	for _, name := range args[2:] {
		specs = append(specs, t.Named(name))
	}
	return specs
}

func (t *Table) commandCount(c *Call, _ [][]byte) error { return c.Answer(len(t.topLevel)) }

func (t *Table) commandList(c *Call, args [][]byte) error {
	keep := func(*Spec) bool { return true }
	if len(args) > 2 {
		if len(args) != 5 || !Is(args[2], "filterby") {
			return ErrSyntax
		}
		switch filter, value := args[3], bytes.ToLower(args[4]); {
		case Is(filter, "module"):
			keep = func(*Spec) bool { return false }
		case Is(filter, "aclcat"):
			keep = func(s *Spec) bool { return slices.Contains(s.categories(), "@"+string(value)) }
		case Is(filter, "pattern"):
			if err := CheckPatterns(value); err != nil {
				return err
			}
			keep = func(s *Spec) bool { return glob.Match(value, []byte(s.Name)) }
		default:
			return ErrSyntax
		}
	}
	specs := slices.DeleteFunc(slices.Clone(t.Rows), func(s *Spec) bool { return !keep(s) })
	c.Reply.Array(len(specs))
	for _, s := range specs {
		c.Reply.BulkString(s.Name)
	}
	return nil
}

func (t *Table) commandGetKeys(c *Call, args [][]byte) error {
	s, err := t.Resolve(args[2:])
	switch {
	case s == nil:
		return Error("ERR Invalid command specified")
	case s.Keys == keySpec{}:
		return Error("ERR The command has no key arguments")
	case err != nil:
		return Error("ERR Invalid number of arguments specified for command")
	}
	keys, ok := s.Keys.extract(args[2:], nil)
	if !ok {
		return Error("ERR Invalid arguments specified for command")
	}
	c.Reply.Array(len(keys))
	for _, key := range keys {
		c.Reply.Bulk(key)
	}
	return nil
}

func (t *Table) commandInfo(c *Call, args [][]byte) error {
	specs := t.appendAskedFor(make([]*Spec, 0, 8), args)
	c.Reply.Array(len(specs))
	for _, s := range specs {
		if s == nil {
			c.Reply.Null()
		} else {
			t.info.write(c.Reply, s)
		}
	}
	return nil
}

func (s *Spec) flagNames() []string {
	return Holding(
		If(s.Flags&Blocks != 0, "blocking"),
		If(s.Flags&Grows != 0, "denyoom"),
		If(s.Keys.countAt != 0, "movablekeys"),
		If(s.Flags&NoMulti != 0, "no_multi"),
		If(s.Flags&Reads != 0, "readonly"),
		If(s.Flags&Writes != 0, "write"),
	)
}

func (s *Spec) categories() []string {
	names := Holding(
		If(s.Flags&Blocks != 0, "@blocking"),
		If(s.Flags&Reads != 0, "@read"),
		If(s.Flags&Writes != 0, "@write"),
		If(s.Group.Category != "", s.Group.Category),
	)
	slices.Sort(names)
	return names
}

func writeWords(w *protocol.Writer, words []string) {
	w.Set(len(words))
	for _, word := range words {
		w.Simple(word)
	}
}

func (s *Spec) writeInfo(w *protocol.Writer) {
	w.Array(10)
	w.BulkString(s.Name)
	w.Int(int64(s.Arity))
	writeWords(w, s.flagNames())
	w.Int(int64(s.Keys.first))
	w.Int(int64(s.Keys.last))
	w.Int(int64(min(s.Keys.first, 1) * s.Keys.step()))
	writeWords(w, s.categories())
	w.Set(0) // tips and key specifications, which serve cluster clients
	w.Set(0)
	if len(s.Subcommands) == 0 { // Redis's RESP3 has a set here only when it is empty
		w.Set(0)
		return
	}
	w.Array(len(s.Subcommands))
	for i := range s.Subcommands {
		s.Subcommands[i].writeInfo(w)
	}
}

func (t *Table) commandDocs(c *Call, args [][]byte) error {
	specs := slices.DeleteFunc(t.appendAskedFor(make([]*Spec, 0, 8), args), func(s *Spec) bool { return s == nil })
	c.Reply.Map(len(specs))
	for _, s := range specs {
		t.docs.write(c.Reply, s)
	}
	return nil
}

func (s *Spec) writeDocs(w *protocol.Writer) {
	arguments := parseSyntax(s.Syntax)
	w.BulkString(s.Name)
	w.Map(2 + min(len(arguments), 1) + min(len(s.Subcommands), 1))
	WriteField(w, "summary", s.Summary)
	WriteField(w, "group", s.Group.Name)
	writeArguments(w, arguments)
	if len(s.Subcommands) > 0 {
		w.BulkString("subcommands")
		w.Map(len(s.Subcommands))
		for i := range s.Subcommands {
			s.Subcommands[i].writeDocs(w)
		}
	}
}

// writeArguments writes the field "arguments", unless there are none.
func writeArguments(w *protocol.Writer, arguments []argument) {
	if len(arguments) == 0 {
		return
	}
	w.BulkString("arguments")
	w.Array(len(arguments))
	for _, a := range arguments {
		w.Map(3 + min(len(a.token), 1) + min(len(a.parts), 1))
		WriteField(w, "name", a.name)
		WriteField(w, "type", a.kind)
		if a.token != "" {
			WriteField(w, "token", a.token)
		}
		w.BulkString("flags")
		writeWords(w, Holding(If(a.multiple, "multiple"), If(a.optional, "optional")))
		writeArguments(w, a.parts)
	}
}
