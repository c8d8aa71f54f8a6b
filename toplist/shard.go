package toplist

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A Shard is a database that holds some of the scores. A member that is in several
// shards, or in several rows, counts with its highest score.
type Shard struct {
	// Name stands for the shard in errors. The default is its index.
	Name string
	DB   *sql.DB
	// Query selects two columns, a member and a score, from at least the shard's
	// best List.Size rows. They may come in any order. A NULL or a NaN is an error.
	Query string
	// Args are for the placeholders of Query.
	Args []any
}

// queryShards returns the best n members of all the shards. The first failure
// cancels the other queries.
func queryShards(ctx context.Context, shards []Shard, n int) (highest, error) {
	var mu sync.Mutex
	best := highest{}
	collect := func(member string, score float64) {
		mu.Lock()
		defer mu.Unlock()
		best.add(member, score)
		if len(best)/2 >= n { // a query with no LIMIT costs time, but not memory
			best.trim(n)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, shard := range shards {
		group.Go(func() error {
			if err := shard.query(ctx, collect); err != nil {
				return fmt.Errorf("shard %s: %w", shard.Name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	best.trim(n)
	return best, nil
}

func (s Shard) query(ctx context.Context, collect func(member string, score float64)) error {
	rows, err := s.DB.QueryContext(ctx, s.Query, s.Args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var member sql.NullString
		var score sql.NullFloat64
		switch err := rows.Scan(&member, &score); {
		case err != nil:
			return err
		case !member.Valid:
			return errors.New("a member is NULL")
		case !score.Valid:
			return fmt.Errorf("the score of %q is NULL", member.String)
		case math.IsNaN(score.Float64):
			return fmt.Errorf("the score of %q is NaN", member.String)
		}
		collect(member.String, score.Float64)
	}
	return rows.Err()
}

// trim keeps the best n members. It breaks ties as the server does.
func (h highest) trim(n int) {
	worstFirst := slices.SortedFunc(maps.Keys(h), func(a, b string) int {
		return cmp.Or(cmp.Compare(h[a], h[b]), cmp.Compare(a, b))
	})
	for _, member := range worstFirst[:max(0, len(h)-n)] {
		delete(h, member)
	}
}
