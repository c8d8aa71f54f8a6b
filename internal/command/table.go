// Package command gives the commands on keys their meaning.
//
// One table describes all commands: name, arity, flags, where the keys are, syntax
// and summary. Dispatch, locking, COMMAND and the reference in the manual are
// all derived from it. Each family keeps its rows beside its handlers. The server
// adds those that work on connections, and on itself.
//
// A handler runs with its keys locked, and sees a [Call]. It parses every argument before
// it changes anything, and then either writes one reply or returns an error. Where two
// errors apply, it gives the one that Redis gives.
package command

import (
	"slices"
	"strings"
)

// A Handler runs a command. args[0] is its name.
type Handler func(c *Call, args [][]byte) error

// A Spec is a row of the command table.
type Spec struct {
	Name  string // in lower case; "client|id" for a subcommand
	Arity int    // the number of args, name included; -n means at least n
	Flags Flags
	Keys  keySpec
	Run   Handler
	// Probe, if set, says what the command will do to a member of its one key,
	// so that a pipeline's cache misses can be overlapped.
	Probe       prober
	Syntax      string // the arguments, in the notation of syntax.go
	Summary     string
	Subcommands []Spec // which have its flags too
	// Reader, if set, is the row for a write that only reads when it has its fewest
	// arguments.
	Reader *Spec

	// The table sets these.
	Group  *Group
	Number int // among all rows
}

// Flags say how a command is locked, and who may run it when.
type Flags uint32

// The flags.
const (
	Reads           Flags = 1 << iota // reads keys and writes none
	Writes                            // may change keys
	Grows                             // may need more memory
	MayGrow                           // like Grows, but its handler decides, by [Call.IsOutOfMemory]
	Blocks                            // may wait for another client
	AllKeys                           // works on whole databases, and locks everything
	Counts                            // counts keys with no lock, so inside MULTI it needs them all
	Unqueued                          // runs at once, even inside MULTI
	NoMulti                           // is refused inside MULTI
	Stores                            // replaces its first key, and only reads the others
	TakesViews                        // writes, and has its own rules for the views of boards
	BeforeAuth                        // is allowed before the client has given a password
	Admin                             // changes the server or shows other clients' commands, so is not for read-only clients
	Dangerous                         // harms every client, so needs the admin password if there is one
	Secret                            // has arguments that may hold a password, which the slow log must not show
	WhileSubscribed                   // is allowed on a RESP2 connection that has subscribed
	NeedsView                         // tells of the node's role, so waits out a change of that
	Publishes                         // reaches other clients, so is not for read-only ones
	Scripts                           // runs a script, which may lock more keys than it names
	NoScript                          // is refused inside a script, as the Unqueued and NoMulti ones are too
	Shares                            // reads one key, and may do so beside others; see [ErrShared]
	WhileBusy                         // is allowed while a script has run for too long
)

// A Group is a family of commands.
type Group struct {
	Title    string
	Name     string // in COMMAND DOCS
	Category string // in COMMAND INFO
	Rows     []Spec

	isGeneric bool // whether its commands seldom look inside a value
}

func keyGroups() []Group {
	return []Group{
		{Title: "Boards", Name: "board", Category: "@sortedset", Rows: slices.Concat(boardCommands, boardWriteCommands, boardReadCommands, groupCommands, competitionCommands, consumeCommands)},
		{Title: "Sorted sets", Name: "sorted-set", Category: "@sortedset", Rows: slices.Concat(zsetMemberCommands, zsetRangeCommands, zsetPopCommands, zsetMergeCommands)},
		{Title: "Sets", Name: "set", Category: "@set", Rows: slices.Concat(setCommands, setMergeCommands)},
		{Title: "Strings", Name: "string", Category: "@string", Rows: slices.Concat(stringCommands, counterCommands)},
		{Title: "Hashes", Name: "hash", Category: "@hash", Rows: slices.Clone(hashCommands)},
		{Title: "Lists", Name: "list", Category: "@list", Rows: slices.Concat(listCommands, listPopCommands)},
		{Title: "Keys", Name: "generic", Category: "@keyspace", Rows: slices.Concat(keyCommands, dumpCommands, expiryCommands, databaseCommands, objectCommands), isGeneric: true},
	}
}

// A Table is every command of a server. It never changes.
type Table struct {
	Groups []Group
	// Rows are the commands and subcommands, by name, which is also by number.
	Rows []*Spec

	topLevel []*Spec // the commands alone, by name
	// byShape groups those by a few bytes of their names, which leaves a lookup one or two to
	// compare. Folding a name's case to ask a map takes three times as long; see BenchmarkLookUp.
	byShape    [1024][]*Spec
	info, docs description
}

// NewTable returns the commands on keys, and the groups of more. COMMAND and MEMORY join
// the last of those.
func NewTable(more ...Group) *Table {
	t := &Table{Groups: append(keyGroups(), more...)}
	last := &t.Groups[len(t.Groups)-1]
	last.Rows = slices.Concat(last.Rows, memoryCommands, t.introspectionCommands())
	for i := range t.Groups {
		t.register(&t.Groups[i], t.Groups[i].Rows)
	}
	slices.SortFunc(t.Rows, func(a, b *Spec) int { return strings.Compare(a.Name, b.Name) })
	for number, s := range t.Rows {
		s.Number = number
		if s.Reader != nil {
			s.Reader = new(*s.Reader)
			s.Reader.Name, s.Reader.Keys, s.Reader.Group, s.Reader.Number = s.Name, s.Keys, s.Group, number
		}
		if !strings.Contains(s.Name, "|") {
			t.topLevel = append(t.topLevel, s)
			t.byShape[shapeOf(s.Name)] = append(t.byShape[shapeOf(s.Name)], s)
		}
	}
	t.info, t.docs = t.newDescription((*Spec).writeInfo), t.newDescription((*Spec).writeDocs)
	return t
}

func (t *Table) register(g *Group, rows []Spec) {
	for i := range rows {
		s := &rows[i]
		if s.Subcommands != nil {
			s.Subcommands = slices.Clone(s.Subcommands)
			for j := range s.Subcommands {
				s.Subcommands[j].Flags |= s.Flags
			}
			s.Subcommands = append(s.Subcommands, helpFor(s))
		}
		s.Group, t.Rows = g, append(t.Rows, s)
		t.register(g, s.Subcommands)
	}
}

// Title returns the name as people type it: "CLIENT ID".
func (s *Spec) Title() string { return strings.ToUpper(strings.ReplaceAll(s.Name, "|", " ")) }

// Accepts reports whether a command may have so many arguments, its name included.
func (s *Spec) Accepts(args int) bool { return args == s.Arity || s.Arity < 0 && args >= -s.Arity }
