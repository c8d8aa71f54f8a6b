package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/rowfile"
)

// ImportOptions say how rows are applied. The tags make the fields into kong flags.
type ImportOptions struct {
	Replace bool `help:"Swap the rows in for all that the sorted set or period holds, in one step."`
	Top     *int `placeholder:"N" help:"Keep only the best N members of all the files."`
	Follow  bool `help:"Apply rows as they arrive, and skip bad ones."`
	Plain   bool `help:"Make a plain sorted set, even if the key has an @ or the rows have times or IDs."`
	Asc     bool `help:"For --top in a plain sorted set: lower scores are better."`

	File rowfile.Options `embed:"" group:"Flags for files"`

	Stdin io.Reader `kong:"-"` // the file named "-"
	Log   io.Writer `kong:"-"` // for bad rows, and a progress bar if it is a terminal
}

// Imported is the account of an import.
type Imported struct {
	Key     string // with a relative period resolved to its date
	Applied int    // rows
	Ignored int    // rows that a board passed over, as duplicates or for a banned member
	Skipped int    // bad rows of a stream
}

func (i Imported) String() string {
	text := fmt.Sprintf("Imported %s into %q.", count(i.Applied, "row"), i.Key)
	if i.Ignored > 0 {
		text += fmt.Sprintf(" Ignored %d as duplicate or banned.", i.Ignored)
	}
	if i.Skipped > 0 {
		text += fmt.Sprintf(" Skipped %s.", count(i.Skipped, "bad row"))
	}
	return text
}

// Import applies the rows of some files to a sorted set, a board or one period.
// Unless it follows a stream, it applies none if any is bad. An error says what
// was applied.
func Import(ctx context.Context, client *redis.Client, key string, paths []string, o ImportOptions) (Imported, error) {
	switch {
	case o.Top != nil && *o.Top < 1:
		return Imported{}, errors.New("--top takes a number from 1 up")
	case o.Follow && (o.Replace || o.Top != nil):
		return Imported{}, errors.New("--follow cannot go with --replace or --top, which need the whole input first")
	}
	t, err := findTarget(ctx, client, key, &o)
	if err != nil {
		return Imported{}, err
	}
	in, s := &input{paths: paths, stdin: o.Stdin, format: o.File, target: t}, &sender{client: client}
	skipped := 0
	if o.Follow {
		skipped, err = follow(ctx, in, s, o.Log)
	} else {
		err = importWhole(ctx, in, s, &o)
	}
	return Imported{t.key, s.applied, s.ignored, skipped}, err
}

func importWhole(ctx context.Context, in *input, s *sender, o *ImportOptions) error {
	checked, err := newSpool()
	if err != nil {
		return err
	}
	defer checked.file.Close()
	if err := checkAll(ctx, in, checked, o.Log); err != nil {
		return fmt.Errorf("%w\nnothing was applied", err)
	}
	if o.Replace && checked.rows == 0 {
		return errors.New("the input has no rows, so nothing was replaced")
	}

	source, rows := batches(checked.batches), checked.rows
	if o.Top != nil {
		best, err := selector{in.target.ascending, spareMembers}.best(ctx, source, min(*o.Top, rows))
		if err != nil {
			return fmt.Errorf("%w\nnothing was applied", err)
		}
		source, rows = batchesOf(best, checked.extents), len(best)
	}
	s.bar = NewProgress(o.Log, "Applying", int64(rows))
	defer s.bar.Close()
	if o.Replace {
		return s.replace(ctx, in.target, source)
	}
	return s.account(s.sendAll(ctx, source, in.target.encode))
}

// shownRows is how many bad rows an error lists.
const shownRows = 10

// checkAll reads the whole input into a spool, and fails if any row is bad.
func checkAll(ctx context.Context, in *input, checked *spool, log io.Writer) error {
	in.bar = NewProgress(log, "Checking", in.size())
	defer in.bar.Close()
	var problems []error
	bad := 0
	err := in.read(ctx, in.target.check, checked.add, func(err error) {
		if bad++; bad <= shownRows {
			problems = append(problems, err)
		}
	})
	if bad > shownRows {
		problems = append(problems, fmt.Errorf("and %s", count(bad-shownRows, "more bad row")))
	}
	return errors.Join(append(problems, err, checked.flush())...)
}
