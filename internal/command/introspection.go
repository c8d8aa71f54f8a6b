package command

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/rankd/rankd/internal/base/glob"
	"github.com/rankd/rankd/protocol"
)

var introspectionCommands = []spec{
	{name: "command", arity: -1, run: commandInfo, summary: "Describes every command.", subcommands: []spec{
		{name: "command|count", arity: 2, run: commandCount,
			summary: "Counts the commands."},
		{name: "command|list", arity: -2, run: commandList,
			syntax:  "[FILTERBY (MODULE name|ACLCAT category|PATTERN pattern)]",
			summary: "Names the commands."},
		{name: "command|info", arity: -2, run: commandInfo,
			syntax:  "[command...]",
			summary: "Gives the arity, flags and key positions of commands."},
		{name: "command|docs", arity: -2, run: commandDocs,
			syntax:  "[command...]",
			summary: "Gives the summaries and arguments of commands."},
		{name: "command|getkeys", arity: -3, run: commandGetKeys,
			syntax:  "command [argument...]",
			summary: "Picks out the keys of a command."},
	}},
}

// helpFor returns the HELP subcommand of a command.
func helpFor(parent *spec) spec {
	return spec{name: parent.name + "|help", arity: 2, summary: "Lists the subcommands.",
		run: func(c *Client, _ [][]byte) error {
			c.reply.Array(2 * len(parent.subcommands))
			for _, sub := range parent.subcommands {
				c.reply.Simple(sub.usage())
				c.reply.Simple("    " + sub.summary)
			}
			return nil
		}}
}

func (s *spec) usage() string { return strings.TrimSpace(s.title() + " " + s.syntax) }

// A description is what COMMAND INFO or DOCS says of each row, by RESP version and
// then by the row's number. The table never changes, so each is encoded once.
type description [2]func() [][]byte

var (
	infoDescription = newDescription((*spec).writeInfo)
	docsDescription = newDescription((*spec).writeDocs)
)

func newDescription(write func(*spec, *protocol.Writer)) (d description) {
	for version := range d {
		d[version] = sync.OnceValue(func() [][]byte {
			encoded, w := make([][]byte, len(table)), protocol.Writer{RESP3: version == 1}
			for _, s := range table {
				write(s, &w)
				encoded[s.number] = bytes.Clone(w.Bytes())
				w.Reset()
			}
			return encoded
		})
	}
	return d
}

func (d *description) write(w *protocol.Writer, s *spec) { w.Raw(d[one(w.RESP3)]()[s.number]) }

// appendAskedFor appends the rows that COMMAND INFO or DOCS names, nil where unknown.
func appendAskedFor(specs []*spec, args [][]byte) []*spec {
	if len(args) <= 2 {
		return append(specs, topLevel...)
	}
	for _, name := range args[2:] {
		specs = append(specs, named(name))
	}
	return specs
}

func commandCount(c *Client, _ [][]byte) error { return c.answer(len(topLevel)) }

func commandList(c *Client, args [][]byte) error {
	keep := func(*spec) bool { return true }
	if len(args) > 2 {
		if len(args) != 5 || !is(args[2], "filterby") {
			return errSyntax
		}
		switch filter, value := args[3], bytes.ToLower(args[4]); {
		case is(filter, "module"):
			keep = func(*spec) bool { return false }
		case is(filter, "aclcat"):
			keep = func(s *spec) bool { return slices.Contains(s.categories(), "@"+string(value)) }
		case is(filter, "pattern"):
			if err := checkPatterns(value); err != nil {
				return err
			}
			keep = func(s *spec) bool { return glob.Match(value, []byte(s.name)) }
		default:
			return errSyntax
		}
	}
	specs := sortedSpecs(keep)
	c.reply.Array(len(specs))
	for _, s := range specs {
		c.reply.BulkString(s.name)
	}
	return nil
}

func commandGetKeys(c *Client, args [][]byte) error {
	s, err := resolve(args[2:])
	switch {
	case s == nil:
		return replyError("ERR Invalid command specified")
	case s.keys == keySpec{}:
		return replyError("ERR The command has no key arguments")
	case err != nil:
		return replyError("ERR Invalid number of arguments specified for command")
	}
	keys, ok := s.keys.extract(args[2:], nil)
	if !ok {
		return replyError("ERR Invalid arguments specified for command")
	}
	c.reply.Array(len(keys))
	for _, key := range keys {
		c.reply.Bulk(key)
	}
	return nil
}

func commandInfo(c *Client, args [][]byte) error {
	specs := appendAskedFor(make([]*spec, 0, 8), args)
	c.reply.Array(len(specs))
	for _, s := range specs {
		if s == nil {
			c.reply.Null()
		} else {
			infoDescription.write(c.reply, s)
		}
	}
	return nil
}

func (s *spec) flagNames() []string {
	return holding([]condition{
		{"blocking", s.flags&blocks != 0},
		{"denyoom", s.flags&grows != 0},
		{"movablekeys", s.keys.countAt != 0},
		{"no_multi", s.flags&noMulti != 0},
		{"readonly", s.flags&reads != 0},
		{"write", s.flags&writes != 0},
	})
}

func (s *spec) categories() []string {
	names := holding([]condition{
		{"@blocking", s.flags&blocks != 0},
		{"@read", s.flags&reads != 0},
		{"@write", s.flags&writes != 0},
		{s.group.category, s.group.category != ""},
	})
	slices.Sort(names)
	return names
}

func writeWords(w *protocol.Writer, words []string) {
	w.Set(len(words))
	for _, word := range words {
		w.Simple(word)
	}
}

func (s *spec) writeInfo(w *protocol.Writer) {
	w.Array(10)
	w.BulkString(s.name)
	w.Int(int64(s.arity))
	writeWords(w, s.flagNames())
	w.Int(int64(s.keys.first))
	w.Int(int64(s.keys.last))
	w.Int(int64(min(s.keys.first, 1) * s.keys.step()))
	writeWords(w, s.categories())
	w.Set(0) // tips and key specifications, which serve cluster clients
	w.Set(0)
	if len(s.subcommands) == 0 { // Redis's RESP3 has a set here only when it is empty
		w.Set(0)
		return
	}
	w.Array(len(s.subcommands))
	for i := range s.subcommands {
		s.subcommands[i].writeInfo(w)
	}
}

func commandDocs(c *Client, args [][]byte) error {
	specs := slices.DeleteFunc(appendAskedFor(make([]*spec, 0, 8), args), func(s *spec) bool { return s == nil })
	c.reply.Map(len(specs))
	for _, s := range specs {
		docsDescription.write(c.reply, s)
	}
	return nil
}

func (s *spec) writeDocs(w *protocol.Writer) {
	arguments := parseSyntax(s.syntax)
	w.BulkString(s.name)
	w.Map(2 + min(len(arguments), 1) + min(len(s.subcommands), 1))
	writeField(w, "summary", s.summary)
	writeField(w, "group", s.group.name)
	writeArguments(w, arguments)
	if len(s.subcommands) > 0 {
		w.BulkString("subcommands")
		w.Map(len(s.subcommands))
		for i := range s.subcommands {
			s.subcommands[i].writeDocs(w)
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
		writeField(w, "name", a.name)
		writeField(w, "type", a.kind)
		if a.token != "" {
			writeField(w, "token", a.token)
		}
		w.BulkString("flags")
		writeWords(w, holding([]condition{{"multiple", a.multiple}, {"optional", a.optional}}))
		writeArguments(w, a.parts)
	}
}
