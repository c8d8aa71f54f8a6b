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

// top returns the rows that a whole import would leave as its best n, in the order of their lines.
func top(ctx context.Context, client *redis.Client, t *target, kept *spool, n int) ([]*row, error) {
	s, byLine := selector{ascending: t.ascending, spare: spareMembers, banned: map[string]bool{}}, lineOrder(kept.extents)
	if t.kind == results {
		banned, err := client.Do(ctx, "RANK.BANNED", t.boardName).StringSlice()
		if err != nil {
			return nil, err
		}
		for _, member := range banned {
			s.banned[member] = true
		}
		if t.server.definition.Ties != board.ByMember {
			s.byLine = byLine
		}
	}
	best, err := s.best(ctx, kept.batches, min(n, kept.rows))
	if err == nil && len(best) == 0 && kept.rows > 0 {
		return nil, errors.New("every member of the input is banned, so --top has none to keep")
	}
	if err == nil && t.kind == results {
		err = restoreMeta(best, kept.batches)
	}
	slices.SortFunc(best, byLine)
	return best, err
}

// A selector finds the best members when each member's last row is the one that
// counts. A heap will not do: a later row can lower a member that had pushed
// another out.
//
// A pass keeps the members whose latest row is better than a cut, and raises the cut
// whenever they are too many. At the end it has exactly those whose last row is
// better than the cut. Only if later rows have left too few does another pass
// follow, over what lies at the cut and below.
type selector struct {
	ascending bool
	spare     int // how many more members than are wanted a pass keeps
	banned    map[string]bool
	// byLine, if set, orders ties instead of their members.
	byLine func(a, b *row) int
}

// spareMembers makes a second pass rare, and bounds the number of passes.
const spareMembers = 1 << 15

// compare puts the better row first, with ties as the target will have them.
func (s selector) compare(a, b *row) int {
	order := cmp.Compare(a.Score, b.Score)
	if order == 0 && s.byLine != nil {
		return s.byLine(a, b)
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
		if best = append(best, found...); from == nil {
			break
		}
	}
	return best[:min(n, len(best))], nil
}

// pass returns in order the last rows that are no better than from, and better than
// cut. Either bound may be nil.
func (s selector) pass(ctx context.Context, source batches, from *row, keep int) (found []*row, cut *row, err error) {
	kept := map[string]*row{}
	for b, err := range source {
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, nil, err
		}
		for r := range b.all {
			if s.banned[string(r.Member)] || from != nil && s.compare(&r, from) < 0 || cut != nil && s.compare(&r, cut) >= 0 {
				delete(kept, string(r.Member))
				continue
			}
			if kept[string(r.Member)] = new(r.clone()); len(kept) > 2*keep {
				worse := slices.SortedFunc(maps.Values(kept), s.compare)[keep:]
				cut = worse[0]
				for _, r := range worse {
					delete(kept, string(r.Member))
				}
			}
		}
	}
	return slices.SortedFunc(maps.Values(kept), s.compare), cut, nil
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

// lineOrder compares rows by their files and lines.
func lineOrder(files []extent) func(a, b *row) int {
	order := map[*string]int{}
	for i, e := range files {
		order[e.file] = i
	}
	return func(a, b *row) int { return cmp.Or(order[a.file]-order[b.file], a.Line-b.Line) }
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
