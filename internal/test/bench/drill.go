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
	drillRow      = "18"
	drillPipeline = 32
	minDrillSize  = 2 // so that two sets can overlap in part

	// A sample takes about drillTime, or less if maxDrillCommands do.
	drillTime        = 100 * time.Millisecond
	maxDrillCommands = 64_000
)

var drillMean = atLeast(1.5, ownFigure)

// A drill repeats one command, with whatever others keep its data as it was.
// Connections interleave, so a drill adds something of its own before it takes
// anything away. Its figure is the server's CPU per command, over all of them.
//
// The text of a drill is commands with semicolons between, and these variables:
//
//	$m      a member of the dataset, the same throughout one repetition
//	$i, $j  the number of that member, and that plus 9
//	$any    another member each time
//	$new    a name that no other repetition uses
type drill struct {
	name string // as COMMAND LIST gives it
	text string

	setup     string // sent once beforehand
	listener  string // sent by one more connection, which then only reads
	tolerance tolerance
	without   string // a peer that lacks the command
}

// A family is the drills that share a dataset, and run on it in order.
type family struct {
	group  string // for --commands
	data   dataset
	items  string // what its size counts, or "" if it has none
	census string // a command that must still answer the size after each drill
	drills []drill
}

// drillRows returns a row for each size of each drill that is named, by itself or
// by its group. No names mean all.
func drillRows(names []string, sizes []int) (rows []row, err error) {
	unused := slices.Clone(names)
	for _, f := range families {
		var picked []drill
		for _, d := range f.drills {
			isNamed := func(name string) bool { return strings.EqualFold(name, d.name) || strings.EqualFold(name, f.group) }
			if len(names) == 0 || slices.ContainsFunc(names, isNamed) {
				picked, unused = append(picked, d), slices.DeleteFunc(unused, isNamed)
			}
		}
		rows = append(rows, f.rows(picked, sizes)...)
	}
	if len(unused) > 0 {
		var groups []string
		for _, f := range families {
			groups = append(groups, f.group)
		}
		return nil, fmt.Errorf("row %s has no command or group %q: the groups are %v", drillRow, unused[0], slices.Compact(groups))
	}
	return rows, nil
}

func (f family) rows(drills []drill, sizes []int) (rows []row) {
	if f.items == "" {
		sizes = []int{minDrillSize}
	}
	for _, size := range sizes {
		for i, d := range drills {
			title := strings.ToUpper(strings.ReplaceAll(d.name, "|", " "))
			if f.items != "" {
				title += fmt.Sprintf(", %d %s", size, f.items)
			}
			use := access(i == len(drills)-1) // the last counts as writing, which frees the server
			rows = append(rows, row{
				id: drillRow, title: title, unit: inSeconds, target: atLeast(1, speedup), without: d.without,
				measure: func(ctx context.Context, r *rig) (sample, error) { return f.measure(ctx, r.sized(size), d, use) },
			})
		}
	}
	return rows
}

func (f family) measure(ctx context.Context, r *rig, d drill, use access) (sample, error) {
	s, err := r.serve(ctx, f.data, use)
	if err != nil {
		return sample{}, err
	}
	result, err := d.run(ctx, s, r.members)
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
func (d drill) run(ctx context.Context, s *server, members int) (sample, error) {
	setup := parseCommands(d.setup)
	if err := s.send(ctx, len(setup), func(i int) []string { return setup[i] }); err != nil {
		return sample{}, fmt.Errorf("%s: %w", d.setup, err)
	}
	p, err := dial(s.Addr(), connections+1)
	if err != nil {
		return sample{}, err
	}
	defer p.close()
	if err := p[connections].listen(d.listener); err != nil {
		return sample{}, fmt.Errorf("%s: %w", d.listener, err)
	}

	const maxGrowth = 64
	next, length := d.operation(members), len(parseCommands(d.text))
	most := maxDrillCommands / length
	for n := 1; ; {
		batches := encodeTasks(n, drillPipeline/length, next)
		for i := range batches {
			batches[i].tolerance = d.tolerance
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
		if err != nil || took >= drillTime/2 || n == most {
			return sample{value: cpu / float64(n*length)}, err
		}
		n = min(n*int(min(drillTime/took, maxGrowth)), most)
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
// which would otherwise be charged to the next drill.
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

// operation fills in the drill's variables for one repetition after another. Each
// call overwrites what the last one returned.
func (d drill) operation(members int) operation {
	templates, commands := parseCommands(d.text), parseCommands(d.text)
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
		panic("a drill has no variable $" + name)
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
