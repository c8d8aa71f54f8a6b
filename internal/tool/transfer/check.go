package transfer

import (
	"context"
	"errors"
	"fmt"

	"github.com/rankd/rankd/internal/base/rowfile"
)

// shownRows is how many bad rows an error lists.
const shownRows = 10

var errAbandoned = errors.New("the rest of the input is not wanted")

// checked reads the whole input. It yields batches for as long as every row is good or
// may be skipped, and ends with an error if any is not.
func (in *input) checked(ctx context.Context, label string) batches {
	return func(yield func(*batch, error) bool) {
		in.bar = NewProgress(in.Log, label, in.size())
		defer in.bar.Close()
		bad := badRows{in: in}
		open, good := new(batch), 0
		err := in.read(ctx, in.target.check, func(r *row) error {
			good++
			if bad.refused > 0 {
				return nil
			}
			if open.isFull() || open.rows > 0 && open.file != r.file {
				next := &batch{}
				next.Buffer = make([]byte, 0, cap(open.Buffer))
				if !yield(open, nil) {
					return errAbandoned
				}
				open = next
			}
			open.add(r)
			return nil
		}, bad.add)
		switch err = errors.Join(bad.report(err == nil && good > 0), err); {
		case errors.Is(err, errAbandoned):
		case err != nil:
			yield(nil, err)
		case open.rows > 0:
			yield(open, nil)
		case bad.skipped > 0:
			yield(nil, errors.New("every row is bad"))
		case in.Replace:
			yield(nil, errors.New("the input has no rows, and an empty input replaces nothing"))
		}
	}
}

// badRows collects the bad rows of one reading of the input.
type badRows struct {
	in               *input
	skipped, refused int
	shown            []error
	unskippable      bool // whether --skip-bad would not help
}

func (b *badRows) add(err error) {
	rowErr, ok := errors.AsType[*rowfile.RowError](err)
	skippable := !ok || rowErr.Skippable()
	if b.in.SkipBad && skippable {
		b.skipped++
		if b.skipped > b.in.skipped { // or else an earlier reading has listed it
			b.in.skipped = b.skipped
			fmt.Fprintln(b.in.Log, err)
		}
		return
	}
	b.unskippable = b.unskippable || !skippable
	b.refused++
	if b.refused <= shownRows {
		b.shown = append(b.shown, err)
	}
}

// report returns an error that lists the refused rows, or nil if there are none.
func (b *badRows) report(restIsGood bool) error {
	lines := b.shown
	if b.refused > shownRows {
		lines = append(lines, fmt.Errorf("and %s", count(b.refused-shownRows, "more bad row")))
	}
	switch {
	case b.unskippable && b.in.SkipBad:
		lines = append(lines, errors.New("--skip-bad does not skip that, since the fault may reach other rows"))
	case b.refused > 0 && restIsGood && !b.unskippable:
		lines = append(lines, errors.New("to list the bad rows and import the rest, give --skip-bad"))
	}
	return errors.Join(lines...)
}
