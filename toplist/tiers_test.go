package toplist_test

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	"golang.org/x/sync/errgroup"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/peer"
	"github.com/rankd/rankd/internal/test/peer/peertest"
	"github.com/rankd/rankd/internal/test/seed"
	"github.com/rankd/rankd/toplist"
)

const (
	players = 3000 // the even ones in one shard, the odd ones in the other
	listed  = 1000
	shown   = 100
)

// A node is one instance of the application.
type node struct {
	refiller *toplist.Refiller
	batcher  *toplist.Batcher
	cache    *toplist.Cache
}

// tiers is the whole design: shards in PostgreSQL, a server, and three nodes.
type tiers struct {
	*testing.T
	shards []toplist.Shard
	nodes  []node
}

func TestTiersEndToEnd(t *testing.T) {
	if testing.Short() {
		t.Skip("runs every tier under load")
	}
	dsn := peertest.Postgres(t)

	t.Run("rankd restarts with its data", func(t *testing.T) {
		opts := rankd.Options{Dir: t.TempDir()}
		server := must(rankd.Start(opts))
		t.Cleanup(func() { server.Close() })
		opts.Port = int(netip.MustParseAddrPort(server.Addr()).Port())
		d := newTiers(t, dsn, "durable", server.Addr())
		d.race()

		wantError(t, server.Close(), nil)
		receipt := d.duringOutage()
		server = must(rankd.Start(opts))
		wantError(t, receipt.Wait(t.Context()), nil)
		d.wantCachesToMatchShards()
	})

	t.Run("redis restarts empty", func(t *testing.T) {
		server := must(peer.Start(peertest.RequireRedis(t)...))
		t.Cleanup(func() { wantError(t, server.Stop(), nil) })
		d := newTiers(t, dsn, "volatile", server.Addr())
		d.race()

		_ = connect(t, server.Addr()).ShutdownNoSave(t.Context()) // it has no reply
		before, receipt := d.truth(), d.duringOutage()
		must(server.Restart())
		wantError(t, receipt.Wait(t.Context()), nil)
		d.wantCaches(before, toplist.ErrEmpty)
		wantError(t, d.nodes[0].refiller.Refill(t.Context()), nil)
		d.wantCachesToMatchShards()

		for _, score := range []string{"NULL", "'NaN'"} {
			d.exec(1, "UPDATE scores SET score = "+score+" WHERE player = 1")
			wantErrorText(t, d.nodes[0].refiller.Refill(t.Context()), `shard volatile1: the score of "1" is`)
		}
	})
}

func newTiers(t *testing.T, dsn, name, addr string) *tiers {
	open := func(dsn string) *sql.DB {
		db := must(sql.Open("pgx", dsn))
		t.Cleanup(func() { db.Close() })
		return db
	}
	d := &tiers{T: t}
	for i := range 2 {
		name := fmt.Sprint(name, i)
		must(open(dsn).ExecContext(t.Context(), "CREATE DATABASE "+name))
		d.shards = append(d.shards, toplist.Shard{
			Name:  name,
			DB:    open(dsn + " dbname=" + name),
			Query: "SELECT player, score FROM scores ORDER BY score DESC LIMIT $1",
			Args:  []any{listed},
		})
		d.exec(i, "CREATE TABLE scores (player int PRIMARY KEY, score float8)")
		d.exec(i, "INSERT INTO scores SELECT n, n FROM generate_series($1::int, $2::int, 2) n", i, players-1)
	}
	for range 3 {
		list := toplist.List{Client: connect(t, addr), Key: "top", Size: listed}
		n := node{
			must(toplist.NewRefiller(list, toplist.RefillOptions{Shards: d.shards})),
			must(toplist.NewBatcher(list, toplist.BatchOptions{Size: 5})),
			must(toplist.NewCache(list, toplist.CacheOptions{Size: shown})),
		}
		t.Cleanup(func() { wantError(t, n.batcher.Close(t.Context()), nil) })
		d.nodes = append(d.nodes, n)
	}
	wantError(t, d.nodes[0].refiller.Refill(t.Context()), nil)
	d.wantCachesToMatchShards()
	return d
}

func (d *tiers) exec(shard int, query string, args ...any) {
	must(d.shards[shard].DB.ExecContext(d.Context(), query, args...))
}

// race has every node play while every node refills. Then a leader is removed and
// another marked down.
func (d *tiers) race() {
	for round := range 5 {
		group, ctx := errgroup.WithContext(d.Context())
		for i, n := range d.nodes {
			random := rand.New(rand.NewPCG(seed.For(d.T)+uint64(round), uint64(i)))
			group.Go(func() error { return d.play(ctx, n, random) })
			group.Go(func() error {
				for range 3 {
					if err := n.refiller.Refill(ctx); err != nil && !errors.Is(err, toplist.ErrSuperseded) {
						return err
					}
				}
				return nil
			})
		}
		wantError(d, group.Wait(), nil)
		d.wantCachesToMatchShards()
	}
	leaders := d.truth()
	for shard := range d.shards {
		d.exec(shard, "DELETE FROM scores WHERE player::text = $1", leaders[0].Member)
		d.exec(shard, "UPDATE scores SET score = 0 WHERE player::text = $1", leaders[1].Member)
	}
	wantError(d, d.nodes[1].refiller.Refill(d.Context()), nil)
	d.wantCachesToMatchShards()
}

// play raises scores in the shards and delivers the updates shuffled, each twice.
// Its players are too high ever to drop off the list, where XX would ignore them.
func (d *tiers) play(ctx context.Context, n node, random *rand.Rand) error {
	var receipts []*toplist.Receipt
	for range 10 {
		var queue entries
		for range 4 {
			player := players - 1 - random.IntN(2*shown)
			update := entry(fmt.Sprint(player), 0)
			row := d.shards[player%2].DB.QueryRowContext(ctx,
				"UPDATE scores SET score = score + $1 WHERE player = $2 RETURNING score", random.IntN(500), player)
			if err := row.Scan(&update.Score); err != nil {
				return err
			}
			queue = append(queue, update, update)
		}
		for _, i := range random.Perm(len(queue)) {
			receipt, err := n.batcher.Add(ctx, queue[i].Member, queue[i].Score)
			if err != nil {
				return err
			}
			receipts = append(receipts, receipt)
		}
	}
	for _, receipt := range receipts {
		if err := receipt.Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// duringOutage checks that the caches go on serving, and gives the list a new leader.
func (d *tiers) duringOutage() *toplist.Receipt {
	before := d.truth()
	for _, n := range d.nodes {
		if n.cache.Refresh(d.Context()) == nil || n.refiller.Refill(d.Context()) == nil {
			d.Fatal("the server is not down")
		}
		wantEqual(d, "a cache during the outage", n.cache.Load().Entries, before)
	}
	player := before[shown-1].Member
	for shard := range d.shards {
		d.exec(shard, "UPDATE scores SET score = 1e9 WHERE player::text = $1", player)
	}
	return must(d.nodes[2].batcher.Add(d.Context(), player, 1e9))
}

// truth returns what a cache should hold, from all the rows of the shards.
func (d *tiers) truth() (all entries) {
	for _, shard := range d.shards {
		rows := must(shard.DB.QueryContext(d.Context(), "SELECT player, score FROM scores"))
		for rows.Next() {
			var e toplist.Entry
			wantError(d, rows.Scan(&e.Member, &e.Score), nil)
			all = append(all, e)
		}
		wantError(d, rows.Err(), nil)
	}
	slices.SortFunc(all, func(a, b toplist.Entry) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Member, a.Member))
	})
	return all[:shown]
}

func (d *tiers) wantCachesToMatchShards() {
	d.Helper()
	d.wantCaches(d.truth(), nil)
}

func (d *tiers) wantCaches(want entries, err error) {
	d.Helper()
	for _, n := range d.nodes {
		wantError(d, n.cache.Refresh(d.Context()), err)
		wantEqual(d, "a cache", n.cache.Load().Entries, want)
	}
}
