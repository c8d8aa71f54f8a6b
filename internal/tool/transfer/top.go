package transfer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/value/board"
)

// top returns the rows that a whole import would leave as its best n, in their order.
func top(ctx context.Context, client *redis.Client, t *target, source batches, n int) ([]*row, error) {
	s := selector{ascending: t.ascending, spare: spareMembers, banned: map[string]bool{}}
	if t.kind == results {
		banned, err := client.Do(ctx, "RANK.BANNED", t.boardName).StringSlice()
		if err != nil {
			return nil, err
		}
		for _, member := range banned {
			s.banned[member] = true
		}
		s.tiesByPosition = t.server.definition.Ties != board.ByMember
	}
	best, err := s.best(ctx, source, n)
	if err == nil && len(best) == 0 && n > 0 {
		return nil, errors.New("every member of the input is banned, so --top has none to keep")
	}
	if err == nil && t.kind == results {
		err = restoreMeta(best, source)
	}
	slices.SortFunc(best, byPosition)
	return best, err
}

// A selector finds the best members when each member's last row is the one that
// counts. A heap will not do: a later row can lower a member that had pushed
// another out.
//
// A pass keeps the members whose latest row is better than a threshold, and raises
// that whenever they are too many. At the end it has exactly those whose last row is
// better than the threshold. Only if later rows have left too few does another pass
// follow, over what lies at the threshold and below.
type selector struct {
	ascending      bool
	spare          int // how many more members than are wanted a pass keeps
	banned         map[string]bool
	tiesByPosition bool // and not by member
}

// spareMembers makes a second pass rare, and bounds the number of passes.
const spareMembers = 1 << 15

func byPosition(a, b *row) int { return a.position - b.position }

// compare puts the better row first, with ties as the target will have them.
func (s selector) compare(a, b *row) int {
	order := cmp.Compare(a.Score, b.Score)
	if order == 0 && s.tiesByPosition {
		return byPosition(a, b)
	} else if order == 0 {
		order = bytes.Compare(a.Member, b.Member)
	}
	if s.ascending {
		return order
	}
	return -order
}

// best returns the last rows of the best n members, the best first.
func (s selector) best(ctx context.Context, source batches, n int) (best []*row, err error) {
	var from *row
	for len(best) < n {
		var found []*row
		if found, from, err = s.pass(ctx, source, from, n-len(best)+s.spare); err != nil {
			return nil, err
		}
		best = append(best, found...)
		if from == nil {
			break
		}
	}
	return best[:min(n, len(best))], nil
}

// pass returns in order the last rows that are no better than from, and better than
// threshold. Either bound may be nil.
func (s selector) pass(ctx context.Context, source batches, from *row, keep int) (found []*row, threshold *row, err error) {
	kept, position := map[string]*row{}, 0
	for b, err := range source {
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, nil, err
		}
		for r := range b.all {
			r.position, position = position, position+1
			if s.banned[string(r.Member)] || from != nil && s.compare(&r, from) < 0 || threshold != nil && s.compare(&r, threshold) >= 0 {
				delete(kept, string(r.Member))
				continue
			}
			kept[string(r.Member)] = new(r.clone())
			if len(kept) > 2*keep {
				worse := slices.SortedFunc(maps.Values(kept), s.compare)[keep:]
				threshold = worse[0]
				for _, r := range worse {
					delete(kept, string(r.Member))
				}
			}
		}
	}
	return slices.SortedFunc(maps.Values(kept), s.compare), threshold, nil
}

// restoreMeta gives each row the last metadata that its member has in any row.
func restoreMeta(rows []*row, source batches) error {
	byMember := make(map[string]*row, len(rows))
	for _, r := range rows {
		byMember[string(r.Member)] = r
	}
	for b, err := range source {
		if err != nil {
			return err
		}
		for r := range b.all {
			if chosen := byMember[string(r.Member)]; chosen != nil && len(r.Meta) > 0 {
				chosen.Meta = bytes.Clone(r.Meta)
			}
		}
	}
	return nil
}

// batchesOf packs rows in their order.
func batchesOf(rows []*row) batches {
	return func(yield func(*batch, error) bool) {
		for rest := rows; len(rest) > 0; {
			b := &batch{file: rest[0].file}
			for ; len(rest) > 0 && rest[0].file == b.file && !b.isFull(); rest = rest[1:] {
				b.add(rest[0])
			}
			if !yield(b, nil) {
				return
			}
		}
	}
}
