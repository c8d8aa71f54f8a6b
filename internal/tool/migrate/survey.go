package migrate

import (
	"context"
	"strings"

	"github.com/redis/go-redis/v9"
)

// survey learns the type and weight of each key. It finishes those that the source
// rules out, and returns the rest.
func (m *migration) survey(ctx context.Context, names []string) ([]*entry, error) {
	pipe := m.from.Pipeline()
	types := make([]*redis.StatusCmd, len(names))
	for i, name := range names {
		types[i] = pipe.Type(ctx, name)
	}
	if err := m.from.send(ctx, pipe); err != nil {
		return nil, err
	}
	var sorted []string
	for i, name := range names {
		if kind(types[i].Val()) == kindSorted {
			sorted = append(sorted, name)
		}
	}
	boards, err := m.from.boards(ctx, sorted)
	if err != nil {
		return nil, err
	}

	var entries []*entry
	for i, name := range names {
		e := &entry{Name: name, Type: kind(types[i].Val())}
		switch _, supported := kinds[e.Type]; {
		case e.Type == kindNone:
			m.finish(e, Vanished)
		case !supported:
			m.finish(e, Unsupported)
		case boards[name] && m.from.movesBoards && m.to.movesBoards:
			e.Type = kindBoard
			entries = append(entries, e)
		case boards[name]:
			m.finish(e, SourceBoard)
		default:
			entries = append(entries, e)
		}
	}
	return entries, m.from.weigh(ctx, entries)
}

// admit returns the keys that may be written to the destination. It finishes those
// that a board is in the way of, and postpones those that exist and must stay.
func (m *migration) admit(ctx context.Context, entries []*entry) ([]*entry, error) {
	pipe := m.to.Pipeline()
	counts := make([]*redis.IntCmd, len(entries))
	for i, e := range entries {
		counts[i] = pipe.Exists(ctx, e.Name)
	}
	// Refusals are judged below, since EXISTS refuses a view that its board lacks.
	if err := m.to.send(ctx, pipe, anyRefusal); err != nil {
		return nil, err
	}
	var suspects []string
	for i, e := range entries {
		e.exists = counts[i].Val() > 0
		if board, _, isView := strings.Cut(e.Name, "@"); isView || e.exists {
			suspects = append(suspects, board)
		}
	}
	boards, err := m.to.boards(ctx, suspects)
	if err != nil {
		return nil, err
	}

	var admitted []*entry
	for i, e := range entries {
		switch board, _, isView := strings.Cut(e.Name, "@"); {
		case boards[board] && isView:
			m.finish(e, Hidden)
		case boards[board] && e.Type != kindBoard:
			m.finish(e, TargetBoard)
		case counts[i].Err() != nil:
			return nil, m.to.blame(counts[i].Err())
		case e.exists && !m.Replace:
			if err := m.postpone(e); err != nil {
				return nil, err
			}
		default:
			admitted = append(admitted, e)
		}
	}
	return admitted, nil
}
