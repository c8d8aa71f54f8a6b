package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
)

const (
	caseRow      = "18"
	casePipeline = 32
	minCaseSize  = 2 // so that two sets can overlap in part

	// A sample takes about caseTime, or less if maxCaseCommands do.
	caseTime        = 100 * time.Millisecond
	maxCaseCommands = 64_000
)

var caseMean = atLeast(2, ownFigure)

// A benchCase repeats one command, with whatever others keep its data as it was.
// Connections interleave, so a case adds something of its own before it takes
// anything away. Its figure is the server's CPU per command, over all of them.
//
// The text of a case is commands with semicolons between, and these variables:
//
//	$m      a member of the dataset, the same throughout one repetition
//	$i, $j  the number of that member, and that plus 9
//	$any    another member each time
//	$new    a name that no other repetition uses
type benchCase struct {
	name string // as COMMAND LIST gives it
	text string

	setup     string // sent once beforehand
	listener  string // sent by one more connection, which then only reads
	tolerance tolerance
	without   string // a peer that lacks the command
}

// A family is the cases that share a dataset, and run on it in order.
type family struct {
	group  string // for --commands
	data   dataset
	items  string // what its size counts, or "" if it has none
	census string // a command that must still answer the size after each case
	cases  []benchCase
}

// caseRows returns a row for each size of each case that is named, by itself or
// by its group. No names mean all.
func caseRows(names []string, sizes []int) (rows []row, err error) {
	unused := slices.Clone(names)
	for _, f := range families {
		var picked []benchCase
		for _, bc := range f.cases {
			isNamed := func(name string) bool { return strings.EqualFold(name, bc.name) || strings.EqualFold(name, f.group) }
			if len(names) == 0 || slices.ContainsFunc(names, isNamed) {
				picked, unused = append(picked, bc), slices.DeleteFunc(unused, isNamed)
			}
		}
		rows = append(rows, f.rows(picked, sizes)...)
	}
	if len(unused) > 0 {
		var groups []string
		for _, f := range families {
			groups = append(groups, f.group)
		}
		return nil, fmt.Errorf("row %s has no command or group %q: the groups are %v", caseRow, unused[0], slices.Compact(groups))
	}
	return rows, nil
}

func (f family) rows(cases []benchCase, sizes []int) (rows []row) {
	if f.items == "" {
		sizes = []int{minCaseSize}
	}
	for _, size := range sizes {
		for i, bc := range cases {
			title := strings.ToUpper(strings.ReplaceAll(bc.name, "|", " "))
			if f.items != "" {
				title += fmt.Sprintf(", %d %s", size, f.items)
			}
			use := access(i == len(cases)-1) // the last counts as writing, which frees the server
			rows = append(rows, row{
				id: caseRow, title: title, unit: inSeconds, target: atLeast(1, speedup), without: bc.without,
				measure: func(ctx context.Context, r *rig) (sample, error) { return f.measure(ctx, r.sized(size), bc, use) },
			})
		}
	}
	return rows
}

func (f family) measure(ctx context.Context, r *rig, bc benchCase, use access) (sample, error) {
	s, err := r.serve(ctx, f.data, use)
	if err != nil {
		return sample{}, err
	}
	result, err := bc.run(ctx, s, r.members)
	if err != nil || f.census == "" {
		return result, err
	}
	var census []any
	for word := range strings.FieldsSeq(f.census) {
		census = append(census, word)
	}
	return result, s.expect(ctx, r.members, census...)
}

// run takes ever larger samples until one is long enough. The rest are its warm-up.
func (bc benchCase) run(ctx context.Context, s *server, members int) (sample, error) {
	setup := parseCommands(bc.setup)
	if err := s.send(ctx, len(setup), func(i int) []string { return setup[i] }); err != nil {
		return sample{}, fmt.Errorf("%s: %w", bc.setup, err)
	}
	p, err := dial(s.Addr(), connections+1)
	if err != nil {
		return sample{}, err
	}
	defer p.close()
	if err := p[connections].listen(bc.listener); err != nil {
		return sample{}, fmt.Errorf("%s: %w", bc.listener, err)
	}

	const maxGrowth = 64
	next, length := bc.operation(members), len(parseCommands(bc.text))
	most := maxCaseCommands / length
	for n := 1; ; {
		batches := encodeTasks(n, casePipeline/length, next)
		for i := range batches {
			batches[i].tolerance = bc.tolerance
		}
		var took time.Duration
		cpu, err := s.cpuDuring(func() error {
			pace, err := p[:connections].generate(ctx, batches)
			if err != nil {
				return err
			}
			took = time.Duration(float64(n*length) / pace.value * float64(time.Second))
			return s.awaitIdle(ctx)
		})
		if err != nil || took >= caseTime/2 || n == most {
			return sample{value: cpu / float64(n*length)}, err
		}
		n = min(n*int(min(caseTime/took, maxGrowth)), most)
	}
}

// listen sends a command, if there is one, and discards all that follows its reply
// until the connection is closed.
func (c connection) listen(command string) error {
	if command == "" {
		return nil
	}
	var b batch
	b.add(strings.Fields(command))
	if err := c.ask(b); err != nil {
		return err
	}
	go io.Copy(io.Discard, c) //nolint:errcheck // being closed is how it ends
	return nil
}

// awaitIdle lets the server finish what it has put off, such as freeing memory,
// which would otherwise be charged to the next case.
func (s *server) awaitIdle(ctx context.Context) error {
	const glance, glances = time.Millisecond, 2000
	for range glances {
		cpu, err := s.cpuDuring(func() error { return peer.Pause(ctx, glance) })
		if err != nil || cpu < glance.Seconds()/4 {
			return err
		}
	}
	return nil
}

func parseCommands(text string) (commands [][]string) {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' }) {
		commands = append(commands, strings.Fields(line))
	}
	return commands
}

// operation fills in the case's variables for one repetition after another. Each
// call overwrites what the last one returned.
func (bc benchCase) operation(members int) operation {
	templates, commands := parseCommands(bc.text), parseCommands(bc.text)
	rng := seeded(commandSeed)
	var id, repetition int
	variable := func(name string) string {
		switch name {
		case "m":
			return member(id)
		case "i":
			return strconv.Itoa(id)
		case "j":
			return strconv.Itoa(id + 9)
		case "any":
			return member(rng.IntN(members))
		case "new":
			return member(2*members + repetition)
		}
		panic("a case has no variable $" + name)
	}
	return func() [][]string {
		id, repetition = rng.IntN(members), repetition+1
		for i, words := range templates {
			for j, word := range words {
				commands[i][j] = os.Expand(word, variable)
			}
		}
		return commands
	}
}
