package transfer

import (
	"context"
	"errors"
	"fmt"
)

// shownRows is how many bad rows an error lists.
const shownRows = 10

var errAbandoned = errors.New("the rest of the input is not wanted")

// checked reads the whole input. It yields batches for as long as every row is good,
// and ends with an error if any is not.
func (in *input) checked(ctx context.Context, label string) batches {
	return func(yield func(*batch, error) bool) {
		in.bar = NewProgress(in.Log, label, in.size())
		defer in.bar.Close()
		var problems []error
		open, bad := new(batch), 0
		err := in.read(ctx, in.target.check, func(r *row) error {
			if bad > 0 {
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
		}, func(err error) {
			if bad++; bad <= shownRows {
				problems = append(problems, err)
			}
		})
		if bad > shownRows {
			problems = append(problems, fmt.Errorf("and %s", count(bad-shownRows, "more bad row")))
		}
		switch err = errors.Join(append(problems, err)...); {
		case errors.Is(err, errAbandoned):
		case err != nil:
			yield(nil, err)
		case open.rows > 0:
			yield(open, nil)
		case in.Replace:
			yield(nil, errors.New("the input has no rows, and an empty input replaces nothing"))
		}
	}
}
