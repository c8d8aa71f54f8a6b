package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
	"github.com/rankd/rankd/internal/test/resptest"
)

type gauge struct {
	field string
	slack int
}

var (
	clientGauges = []gauge{
		{"goroutines", 0},
		{"connected_clients", 0},
		{"blocked_clients", 0},
		{"watching_clients", 0},
		{"pubsub_channels", 0},
		{"pubsub_patterns", 0},
		{"tracking_total_items", 0},
		{"tracking_total_prefixes", 0},
	}
	// The write log keeps its buffers, and the runtime its tables.
	allGauges = slices.Concat(clientGauges, []gauge{{"used_memory", 4 << 20}, {"used_memory_rss", 32 << 20}})
)

// A reading is the value of each gauge.
type reading map[string]int

func (s server) read() (r reading, err error) {
	err = s.connect(func(c client) error {
		info, err := c.do(resptest.Command{"INFO"})
		if err == nil {
			r, err = parseReading(info.Text)
		}
		return err
	})
	return r, err
}

func parseReading(info string) (reading, error) {
	r, fields := reading{}, resptest.ParseInfo(info)
	for _, g := range allGauges {
		value, err := strconv.Atoi(fields[g.field])
		if err != nil {
			return nil, fmt.Errorf("INFO has no number for %s", g.field)
		}
		r[g.field] = value
	}
	return r, nil
}

func (r reading) String() string {
	fields := make([]string, len(allGauges))
	for i, g := range allGauges {
		fields[i] = fmt.Sprintf("%s=%d", g.field, r[g.field])
	}
	return strings.Join(fields, " ")
}

// checkLevel names each of the gauges that is not level.
func (r reading) checkLevel(idle reading, gauges []gauge) (err error) {
	for _, g := range gauges {
		if limit := idle[g.field] + g.slack; r[g.field] > limit {
			err = errors.Join(err, fmt.Errorf("%s is %d, and should be back to %d or less", g.field, r[g.field], limit))
		}
	}
	return err
}

// awaitLevel gives the server a minute to notice who has left and to free memory.
func (s server) awaitLevel(ctx context.Context, idle reading, gauges []gauge) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		now, err := s.read()
		if err != nil {
			return err
		}
		// Each look is activity, which puts off the server's trimming.
		if err = now.checkLevel(idle, gauges); err == nil || peer.Pause(ctx, 3*time.Second) != nil {
			log.Print("after: ", now)
			return err
		}
	}
}
