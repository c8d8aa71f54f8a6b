// Package command gives the commands their meaning.
//
// One table describes them all: name, arity, flags, where the keys are, syntax
// and summary. Dispatch, locking, COMMAND and the reference in the manual are
// all derived from it. Each family keeps its rows beside its handlers.
//
// A handler runs with its keys locked. It parses every argument before it changes
// anything, and then either writes one reply or returns an error. Where two
// errors apply, it gives the one that Redis gives.
package command

import (
	"slices"
	"strings"
)

// A handler runs a command. args[0] is its name.
type handler func(c *Client, args [][]byte) error

// A spec is a row of the command table.
type spec struct {
	name  string // in lower case; "client|id" for a subcommand
	arity int    // the number of args, name included; -n means at least n
	flags flags
	keys  keySpec
	run   handler
	// probe, if set, says what the command will do to a member of its one key,
	// so that a pipeline's cache misses can be overlapped.
	probe       prober
	syntax      string // the arguments, in the notation of syntax.go
	summary     string
	subcommands []spec
	// reader, if set, is the row for a write that only reads when it has its fewest
	// arguments.
	reader *spec

	group  *group
	number int // among all rows
}

type flags uint32

const (
	reads           flags = 1 << iota // reads keys and writes none
	writes                            // may change keys
	grows                             // may need more memory
	mayGrow                           // like grows, but its handler decides, by Client.isOutOfMemory
	blocks                            // may wait for another client
	allKeys                           // works on whole databases, and locks everything
	counts                            // counts keys with no lock, so inside MULTI it needs them all
	unqueued                          // runs at once, even inside MULTI
	noMulti                           // is refused inside MULTI
	stores                            // replaces its first key, and only reads the others
	takesViews                        // writes, and has its own rules for the views of boards
	beforeAuth                        // is allowed before the client has given a password
	admin                             // changes the server or shows other clients' commands, so is not for read-only clients
	secret                            // has arguments that may hold a password, which the slow log must not show
	whileSubscribed                   // is allowed on a RESP2 connection that has subscribed
	publishes                         // reaches other clients, so is not for read-only ones
	dangerous                         // harms every client, so needs the admin password if there is one
)

// A group is a family of commands.
type group struct {
	title    string
	name     string // in COMMAND DOCS
	category string // in COMMAND INFO
	rows     [][]spec
}

var (
	groups []*group
	// keyGroup is the one whose commands seldom look inside a value.
	keyGroup *group
	// table holds commands and subcommands, by name.
	table = map[string]*spec{}
	// topLevel lists the commands alone, by name.
	topLevel []*spec
)

// The table is filled here because COMMAND and EXEC refer back to it.
func init() {
	keyGroup = &group{"Keys", "generic", "@keyspace", [][]spec{keyCommands, expiryCommands, databaseCommands, objectCommands}}
	groups = []*group{
		{"Boards", "board", "@sortedset", [][]spec{boardCommands, boardWriteCommands, boardReadCommands}},
		{"Sorted sets", "sorted-set", "@sortedset", [][]spec{zsetMemberCommands, zsetRangeCommands, zsetPopCommands, zsetMergeCommands}},
		{"Sets", "set", "@set", [][]spec{setCommands, setMergeCommands}},
		{"Strings", "string", "@string", [][]spec{stringCommands, counterCommands}},
		{"Hashes", "hash", "@hash", [][]spec{hashCommands}},
		keyGroup,
		{"Transactions", "transactions", "@transaction", [][]spec{transactionCommands}},
		{"Pub/sub", "pubsub", "@pubsub", [][]spec{pubSubCommands}},
		{"Connection", "connection", "@connection", [][]spec{connectionCommands}},
		{"Server", "server", "", [][]spec{serverCommands, configCommands, clusterCommands, slowLogCommands, memoryCommands, persistenceCommands, introspectionCommands}},
	}
	for _, g := range groups {
		for _, rows := range g.rows {
			g.register(rows)
		}
	}
	topLevel = sortedSpecs((*spec).isTopLevel)
	indexCommands()
}

func (g *group) register(rows []spec) {
	for i := range rows {
		s := &rows[i]
		if s.subcommands != nil {
			s.subcommands = append(s.subcommands, helpFor(s))
		}
		s.group, s.number = g, len(table)
		table[s.name] = s
		if s.reader != nil {
			s.reader.name, s.reader.keys, s.reader.number = s.name, s.keys, s.number
		}
		g.register(s.subcommands)
	}
}

// sortedSpecs returns the rows for which keep is true, by name.
func sortedSpecs(keep func(*spec) bool) (specs []*spec) {
	for _, s := range table {
		if keep(s) {
			specs = append(specs, s)
		}
	}
	slices.SortFunc(specs, func(a, b *spec) int { return strings.Compare(a.name, b.name) })
	return specs
}

func (s *spec) isTopLevel() bool { return !strings.Contains(s.name, "|") }

// title returns the name as people type it: "CLIENT ID".
func (s *spec) title() string { return strings.ToUpper(strings.ReplaceAll(s.name, "|", " ")) }

func (s *spec) accepts(args int) bool { return args == s.arity || s.arity < 0 && args >= -s.arity }
