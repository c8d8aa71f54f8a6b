// Package demo fills a server with generated rankings, as an ordinary client.
//
// A feed is one key and the source of its events. What a feed sends depends on the
// time of the event, so the history and the live traffic are one story: a post that
// rose this morning is still being read now.
//
// Nothing here describes a real person or site. Members are handles and titles put
// together from word lists, and every key begins with "demo:".
package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	day     = 24 * time.Hour
	history = 30 * day

	// A step of history is one event for each feed, which stands for a batch of
	// them. That keeps a month to about 60,000 commands.
	historyStep  = 4 * time.Minute
	historyBatch = 60

	// Live traffic is many times faster than history, so that ranks move while
	// someone watches.
	liveStep = 100 * time.Millisecond
)

// Suggestions are commands worth trying on the data. No argument needs quoting.
var Suggestions = []string{
	"RANK.TOP " + hotKey + "@7d 3 WITHMETA",
	"ZRANGE " + lapsKey + "@day-1 0 4 WITHSCORES",
	"RANK.ADD " + seasonKey + " you 5000 RETURN day",
	"ZREVRANGE " + arenaKey + "@week/guild 0 4 WITHSCORES",
	"ZREVRANGE " + arenaKey + "@week/country:NZ 0 4 WITHSCORES",
	"ZREVRANGE " + arenaKey + "@week/league:3-1 0 4 WITHSCORES",
}

type command = []any

type feed interface {
	// declare returns the commands that must precede the first event.
	declare() []command
	// event returns the commands for a batch of events at one time.
	event(at time.Time, batch int) []command
}

// A Generator writes the data. It is not safe for concurrent use.
type Generator struct {
	client *redis.Client
	start  time.Time
	feeds  []feed
}

// New returns a generator whose history ends at start. The same start gives the
// same history.
func New(client *redis.Client, start time.Time) *Generator {
	random := rand.New(rand.NewPCG(1, 2))
	return &Generator{client, start, []feed{
		newHot(random, start),
		laps{newCrowd(random, start, handles(random, 40))},
		season{newCrowd(random, start, handles(random, 240))},
		tags{newCrowd(random, start, tagNames)},
		newArena(random, start),
	}}
}

// WriteHistory declares the boards and writes the month before the start. It then
// resets the server's statistics, since that burst would dwarf the live traffic in a chart.
func (g *Generator) WriteHistory(ctx context.Context) error {
	pipeline := g.client.Pipeline()
	for _, f := range g.feeds {
		queue(ctx, pipeline, f.declare())
		for at := g.start.Add(-history); at.Before(g.start); at = at.Add(historyStep) {
			queue(ctx, pipeline, f.event(at, historyBatch))
		}
		if _, err := pipeline.Exec(ctx); err != nil {
			return fmt.Errorf("writing the history: %w", err)
		}
	}
	if err := g.client.Do(ctx, "RANK.SEAL", seasonKey+"@season1").Err(); err != nil {
		return fmt.Errorf("sealing the past season: %w", err)
	}
	return g.client.ConfigResetStat(ctx).Err()
}

// Run writes live traffic until ctx ends. It outlasts errors, since whoever is
// trying the server may delete a board or kill this client.
func (g *Generator) Run(ctx context.Context) {
	ticker := time.NewTicker(liveStep)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			_ = g.step(ctx, now)
		}
	}
}

// step writes one event for each feed.
func (g *Generator) step(ctx context.Context, now time.Time) error {
	pipeline := g.client.Pipeline()
	for _, f := range g.feeds {
		queue(ctx, pipeline, f.event(now, 1))
	}
	_, err := pipeline.Exec(ctx)
	return err
}

func queue(ctx context.Context, pipeline redis.Pipeliner, commands []command) {
	for _, c := range commands {
		pipeline.Do(ctx, c...)
	}
}
