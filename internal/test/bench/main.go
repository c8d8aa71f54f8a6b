// Bench measures rankd beside Redis and Valkey and prints a Markdown table.
// docs/benchmark-method.md describes the method.
//
// A contender is a server under test, and the peers are the contenders other
// than rankd. A row is one line of the table: a title, a target, and a function
// that takes one sample of one contender. A round samples every row on every
// contender, and the table shows the median of the rounds. A rig gives a row
// its contender's servers, each loaded with a dataset.
//
// Only one server runs at a time, on a core that the client never uses. Every
// contender gets the same seeded commands, and the same number of them: a fixed
// duration would leave a faster server with different data. A row checks that
// its commands did what its title says, and fails the run if they did not.
//
// To add a row, add an entry to the table in rows.go. Row 18 is made of cases,
// one for each command: see case.go.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"

	"github.com/alecthomas/kong"
)

// minMembers gives every connection work in the shortest row.
const minMembers = 10_000

type options struct {
	Rows     []string `help:"Rows to measure, by number or name (default: all but growth, transfer-growth, tail, scale and groups)." placeholder:"1,3,growth"`
	Commands []string `help:"Commands or groups of row 18 to measure. Without --rows, no other row runs." placeholder:"zrem,client|id,hash"`
	Sizes    []int    `help:"Sizes to measure row 18 at (default: 10, 1000 and --members). Without --rows, no other row runs." placeholder:"10,1000"`
	Rounds   int      `help:"Rounds to take the median of." default:"3"`
	Members  int      `help:"Members in a large set; all other sizes and counts scale with it." default:"1000000"`
	Servers  []string `help:"Servers to measure: ${enum}." enum:"rankd,redis,valkey" default:"rankd,redis,valkey"`
	Chart    string   `help:"Draw the headline rows in an SVG file." type:"path" placeholder:"PATH"`
	Binary   string   `help:"A rankd binary to run instead of building ./cmd/rankd." type:"existingfile" placeholder:"PATH"`
}

// Validate is called by kong.
func (o options) Validate() error {
	if o.Rounds < 1 {
		return errors.New("--rounds must be at least 1")
	}
	if o.Members < minMembers {
		return fmt.Errorf("--members must be at least %d", minMembers)
	}
	if len(o.Sizes) > 0 && slices.Min(o.Sizes) < minCaseSize {
		return fmt.Errorf("--sizes must be at least %d", minCaseSize)
	}
	return nil
}

// rows returns the rows that the options pick.
func (o options) rows() ([]row, error) {
	if o.Rows == nil && (o.Commands != nil || o.Sizes != nil) {
		o.Rows = []string{caseRow}
	}
	if o.Sizes == nil {
		o.Sizes = []int{10, 1000, o.Members}
	}
	cases, err := caseRows(o.Commands, o.Sizes)
	if err != nil {
		return nil, err
	}
	return pick(slices.Concat(allRows, boardRows, untunedRows(), spreadRows(), tailRows, scaleRows(), groupRows, cases), o.Rows)
}

func main() {
	log.SetFlags(0)
	var opts options
	cli := kong.Parse(&opts, kong.Description("Measure rankd beside Redis and Valkey."))
	cli.FatalIfErrorf(run(opts))
}

func run(opts options) error {
	if runtime.GOOS != "linux" {
		return errors.New("the benchmark runs only on Linux")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	rows, err := opts.rows()
	if err != nil {
		return err
	}
	buildDir, err := os.MkdirTemp("", "rankd-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(buildDir)
	contenders, err := findContenders(ctx, opts, buildDir)
	if err != nil {
		return err
	}

	hardware := describeHardware() // before pinning hides the other cores
	cores, err := chooseCores()
	if err != nil {
		return err
	}
	if err := pinSelf(cores.client); err != nil {
		return err
	}

	results := make([]result, len(rows))
	for i, row := range rows {
		results[i] = result{row, map[string][]sample{}}
	}
	for round := 1; round <= opts.Rounds; round++ {
		log.Printf("round %d of %d", round, opts.Rounds)
		if err := runRound(ctx, results, contenders, cores, opts.Members); err != nil {
			return err
		}
	}
	if _, err := fmt.Print(preamble(contenders, hardware, opts), report(results, opts.Servers)); err != nil || opts.Chart == "" {
		return err
	}
	return os.WriteFile(opts.Chart, chart(results), 0o644)
}

// runRound adds a sample of each contender to each result. The contenders take
// turns within a row, so that a drift in the machine's speed hits all alike.
func runRound(ctx context.Context, results []result, contenders []contender, cores cores, members int) error {
	rigs := make([]*rig, len(contenders))
	for i, c := range contenders {
		rigs[i] = newRig(c, cores, members)
		defer rigs[i].close()
	}
	for _, res := range results {
		for _, r := range rigs {
			if res.rankdOnly && r.name != rankd || res.without == r.name {
				continue
			}
			s, err := res.measure(ctx, r)
			if err = errors.Join(err, r.rest()); err != nil {
				return fmt.Errorf("row %s (%s) on %s: %w", res.id, res.title, r.name, err)
			}
			log.Printf("  %-6s  %s. %s: %s", r.name, res.id, res.title, s.format(res.unit))
			res.samples[r.name] = append(res.samples[r.name], s)
		}
	}
	return nil
}
