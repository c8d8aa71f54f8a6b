package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/rankd/rankd/internal/base/rowfile"
)

// ImportOptions say how rows are applied. The tags make the fields into kong flags.
type ImportOptions struct {
	Replace bool `help:"Swap the rows in for all that the sorted set or period holds, in one step."`
	Top     *int `placeholder:"N" help:"Keep only the best N members of all the files."`
	Follow  bool `help:"Apply rows as they arrive, and skip bad ones."`
	SkipBad bool `help:"List the bad rows, and import the rest."`
	Add     bool `help:"Add the scores of an export to a board, as events of the present."`
	Plain   bool `help:"Make a plain sorted set, even if the key has an @ or the rows have times or IDs."`
	Asc     bool `help:"For --top in a plain sorted set: lower scores are better."`

	ScoreRule `embed:""`

	File rowfile.Options `embed:"" group:"Flags for files"`

	Stdin io.Reader `kong:"-"` // the file named "-"
	Log   io.Writer `kong:"-"` // for bad rows, and a progress bar if it is a terminal
}

// Imported is the account of an import.
type Imported struct {
	Key     string // with a relative period resolved to its date
	Applied int    // rows
	Ignored int    // rows that a board passed over, as duplicates, for a banned member, or as beaten meanwhile
	Skipped int    // bad rows
	// Of the rows that repeat a member:
	Overwrote int // were applied over an earlier one
	Beaten    int // were left out for a better one, by GT or LT
}

func (i Imported) String() string {
	text := fmt.Sprintf("Imported %s into %q.", count(i.Applied, "row"), i.Key)
	if i.Ignored > 0 {
		text += fmt.Sprintf(" Ignored %d as duplicate or banned.", i.Ignored)
	}
	if i.Overwrote > 0 {
		text += fmt.Sprintf(" %s repeated a member, and the last score won: --gt keeps the highest, and --lt the lowest.", count(i.Overwrote, "row"))
	}
	if i.Beaten > 0 {
		text += fmt.Sprintf(" Left out %s whose member had a score at least as good.", count(i.Beaten, "row"))
	}
	if i.Skipped > 0 {
		text += fmt.Sprintf(" Skipped %s.", count(i.Skipped, "bad row"))
	}
	return text
}

// Import applies the rows of some files to a sorted set, a board or one period.
// Unless it follows a stream or is told to skip them, it applies none if any is bad.
// It follows a replica set to its next leader. An error says what was applied.
func Import(ctx context.Context, client *Client, key string, paths []string, o ImportOptions) (Imported, error) {
	switch {
	case o.Top != nil && *o.Top < 1:
		return Imported{}, errors.New("--top takes a number from 1 up")
	case o.Follow && (o.Replace || o.Top != nil):
		return Imported{}, errors.New("--follow cannot go with --replace or --top, which need the whole input first")
	case (o.XX || o.Incr) && (o.Replace || o.Top != nil):
		return Imported{}, errors.New("--xx and --incr work on the scores that the key has, so they cannot go with --replace or --top")
	}
	if err := o.check(); err != nil {
		return Imported{}, err
	}
	client.follows.Store(true)
	t, err := findTarget(ctx, client.Client, key, &o)
	if err != nil {
		return Imported{}, err
	}
	if err := cmp.Or(o.checkTarget(t), t.takeExtras(&o.File)); err != nil {
		return Imported{}, err
	}
	switch {
	case o.Add && t.kind != events:
		return Imported{}, fmt.Errorf("--add is for a whole board, and %q is not one", key)
	case t.keep != keepLast && t.kind == events:
		return Imported{}, fmt.Errorf("--gt and --lt cannot choose among a board's events, which all count: name one period, as in %q", key+"@day")
	case t.keep != keepLast && t.kind == results && o.Follow:
		return Imported{}, errors.New("--follow takes --gt and --lt only for a plain sorted set")
	}
	in := &input{ImportOptions: &o, paths: paths, target: t}
	s := &sender{client: client}
	var repeats int
	if o.Follow {
		in.skipped, err = follow(ctx, in, s)
	} else {
		repeats, err = importWhole(ctx, in, s)
	}
	imported := Imported{Key: t.key, Applied: s.applied, Ignored: s.ignored, Skipped: in.skipped}
	if t.keep == keepLast {
		imported.Overwrote = repeats
	} else {
		imported.Beaten = repeats
	}
	return imported, err
}

// overlapFrom is the size of input, in bytes, whose check is long enough to be worth
// overlapping with the server's work.
const overlapFrom = 1 << 20

// importWhole returns how many rows repeat a member.
func importWhole(ctx context.Context, in *input, s *sender) (repeats int, err error) {
	t, o := in.target, in.ImportOptions
	// No one sees a stage, so rows can go there before the last has been checked. A
	// stream is too slow for that, and could not be read again.
	if t.kind == members && (o.Replace || t.isNew) && o.Top == nil && o.ScoreRule == (ScoreRule{}) && in.size() >= overlapFrom {
		err := s.stage(ctx, t, in.checked(ctx, "Importing"), o.Replace)
		if !errors.Is(err, errUnstaged) {
			return s.applied - s.staged, err
		}
		*s = sender{client: s.client}
	}

	kept, err := newSpool()
	if err != nil {
		return 0, err
	}
	defer kept.file.Close()
	if err := kept.fill(in.checked(ctx, "Checking")); err != nil {
		return 0, unapplied(err)
	}
	source, rows := batches(kept.batches), kept.rows
	if t.kind != events && !o.Incr {
		losers, err := findRepeats(ctx, source, rows, t.keep)
		if err != nil {
			return 0, unapplied(err)
		}
		repeats = losers.count
		if t.keep != keepLast {
			source, rows = losers.without(source), rows-repeats
		}
	}
	if o.Top != nil {
		best, err := top(ctx, s.client.Client, t, source, min(*o.Top, rows))
		if err != nil {
			return 0, unapplied(err)
		}
		source, rows = batchesOf(best), len(best)
	}
	s.bar = NewProgress(o.Log, "Applying", int64(rows))
	defer s.bar.Close()
	if o.Replace {
		return repeats, s.stage(ctx, t, source, true)
	}
	if t.kind == results && t.keep != keepLast {
		source = t.improving(ctx, s.client.Client, source, &repeats)
	}
	err = s.account(s.sendAll(ctx, source, t.encode))
	return repeats, err
}

func unapplied(err error) error { return fmt.Errorf("%w\nnothing was applied", err) }
