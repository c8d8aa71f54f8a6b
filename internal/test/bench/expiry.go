package main

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
)

// doomed loads keys whose deadlines all fall within one second, and waits for it.
func doomed(ctx context.Context, r *rig) (s *server, err error) {
	var start time.Time
	const loadingTime = 4 * time.Second // at full size
	s, err = r.serve(ctx, dataset{name: "doomed", load: func(ctx context.Context, s *server, keys int) error {
		start = time.Now().Add(time.Second + time.Duration(r.scale*float64(loadingTime)))
		rng := seeded(dataSeed)
		return s.send(ctx, keys, func(i int) []string {
			return []string{"SET", member(i), "1", "PXAT", strconv.FormatInt(start.UnixMilli()+rng.Int64N(1000), 10)}
		})
	}}, writing)
	if err == nil && time.Now().After(start) {
		err = errors.New("loading ran into the deadlines")
	}
	return s, errors.Join(err, peer.Pause(ctx, time.Until(start)))
}

func (s *server) awaitEmpty(ctx context.Context) error {
	for {
		if keys, err := s.client.DBSize(ctx).Result(); err != nil || keys == 0 {
			return err
		}
		if err := peer.Pause(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
}

func expiryCost(ctx context.Context, r *rig) (sample, error) {
	s, err := doomed(ctx, r)
	if err != nil {
		return sample{}, err
	}
	cpu, err := s.cpuDuring(func() error { return s.awaitEmpty(ctx) })
	return sample{value: cpu}, err
}
