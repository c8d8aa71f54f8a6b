package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
)

// A scaleCase is data to take through a load, a snapshot, a restart and a midnight.
type scaleCase struct {
	title  string
	needed time.Duration // for all that comes before midnight, in a full-size run
	load   func(ctx context.Context, s *server, r *rig, midnight time.Time) error
	// check reads the data, so many days after it was loaded.
	check func(ctx context.Context, s *server, r *rig, days int) error
}

func manyBoards(title string, boards int) scaleCase {
	return scaleCase{
		title: title + " default boards of 10 members", needed: time.Duration(boards) * 150 * time.Microsecond,
		load: func(ctx context.Context, s *server, r *rig, midnight time.Time) error {
			return s.loadBoards(ctx, r.scaled(boards), dayStart(midnight))
		},
		check: func(ctx context.Context, s *server, r *rig, days int) error {
			key := fmt.Sprintf("%s@day-%d", levelKey(0), days)
			return errors.Join(s.expectBoards(ctx, r.scaled(boards)), s.expect(ctx, membersPerBoard, "ZCARD", key))
		},
	}
}

func longHistory(kept int) scaleCase {
	const members = 100_000
	return scaleCase{
		title: fmt.Sprintf("%d days of 100,000 members", kept), needed: time.Duration(kept) * 500 * time.Millisecond,
		load: func(ctx context.Context, s *server, r *rig, midnight time.Time) error {
			if err := s.createBoard(ctx, fmt.Sprintf("PERIOD day KEEP %d %s", kept-1, dayStart(midnight))); err != nil {
				return err
			}
			return s.loadDays(ctx, midnight, kept-1, -1, r.scaled(members))
		},
		check: func(ctx context.Context, s *server, r *rig, days int) error {
			return errors.Join(s.expect(ctx, r.scaled(members), "ZCARD", pastDayKey(days)), s.expect(ctx, r.scaled(members), "ZCARD", pastDayKey(kept-1)))
		},
	}
}

// scaleFigures are in seconds and bytes.
type scaleFigures struct{ load, loaded, save, restart, restarted, midnightCPU, midnightWait float64 }

func scaleRows() (rows []row) {
	for _, c := range []scaleCase{manyBoards("100,000", 100_000), manyBoards("1M", 1_000_000), longHistory(40), longHistory(400)} {
		add := func(title string, u unit, figure func(scaleFigures) float64) {
			rows = append(rows, row{
				id: "scale", title: c.title + ": " + title, unit: u, target: forScale(shareOfLeast), rankdOnly: true,
				measure: func(ctx context.Context, r *rig) (sample, error) {
					figures, err := once(ctx, r, c.title, c.run)
					return sample{value: figure(figures)}, err
				},
			})
		}
		add("loading", inSeconds, func(f scaleFigures) float64 { return f.load })
		add("resident memory after that", inBytes, func(f scaleFigures) float64 { return f.loaded })
		add("SAVE", inSeconds, func(f scaleFigures) float64 { return f.save })
		add("start to first answer", inSeconds, func(f scaleFigures) float64 { return f.restart })
		add("CPU of a midnight", inSeconds, func(f scaleFigures) float64 { return f.midnightCPU })
		add("a client's longest wait at midnight", inSeconds, func(f scaleFigures) float64 { return f.midnightWait })
		add("resident memory after the restart and midnight", inBytes, func(f scaleFigures) float64 { return f.restarted })
	}
	return requested(rows)
}

func (c scaleCase) run(ctx context.Context, r *rig) (f scaleFigures, _ error) {
	const pauses = 15 * time.Second
	s, err := r.serve(ctx, nothing.kept(logged("everysec")), writing)
	if err != nil {
		return f, err
	}
	midnight := r.midnightAfter(c.needed + time.Duration(float64(pauses)/r.scale))
	clock := func(figure *float64, work func() error) error {
		took, err := timed(work)
		*figure = took.Seconds()
		return err
	}
	weigh := func(figure *float64) error {
		_, saveErr := s.quiesce(ctx)
		resident, err := s.compactedBytes(ctx)
		*figure = float64(resident)
		return errors.Join(saveErr, err)
	}
	for _, step := range []func() error{
		func() error { return clock(&f.load, func() error { return c.load(ctx, s, r, midnight) }) },
		func() error { return weigh(&f.loaded) },
		func() error { return clock(&f.save, func() error { return s.client.Save(ctx).Err() }) },
		func() error {
			took, err := s.Restart()
			f.restart = took.Seconds()
			return err
		},
		func() error { return errors.Join(checkAhead(midnight), c.check(ctx, s, r, 0)) },
		func() error { return peer.Pause(ctx, time.Until(midnight)-margin) },
		func() error { return c.passMidnight(ctx, s, r, midnight, &f) },
		func() error { return weigh(&f.restarted) },
	} {
		if err := step(); err != nil {
			return f, err
		}
	}
	return f, nil
}

// passMidnight reads only ten times a second, so that nearly all of the CPU is the midnight's.
func (c scaleCase) passMidnight(ctx context.Context, s *server, r *rig, midnight time.Time, f *scaleFigures) (err error) {
	f.midnightCPU, err = s.cpuDuring(func() error {
		for time.Since(midnight) < margin {
			wait, err := timed(func() error { return s.client.Exists(ctx, pastDayKey(1), levelKey(0)+"@day").Err() })
			f.midnightWait = max(f.midnightWait, wait.Seconds())
			if err := errors.Join(err, peer.Pause(ctx, 100*time.Millisecond)); err != nil {
				return err
			}
		}
		return errors.Join(c.check(ctx, s, r, 1), s.awaitRest(ctx))
	})
	return err
}
