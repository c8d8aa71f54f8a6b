// Soak runs a real rankd under a mixed load with badly behaved clients, and fails
// unless the server is back to level afterwards. docs/testing.md describes it.
//
// A habit is what one kind of client does on a visit: it connects, acts and leaves.
// The load is a few clients of each habit, who pause so that they and the server
// use about a third of a core. A gauge is a figure of INFO, and is level when it
// is no more than its slack above what the idle, empty server showed.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/alecthomas/kong"
	"golang.org/x/sync/errgroup"

	"github.com/rankd/rankd/internal/test/peer"
	"github.com/rankd/rankd/internal/test/resptest"
)

type options struct {
	Duration time.Duration `help:"How long to keep up the load." default:"10m"`
	Binary   string        `help:"A rankd binary to run instead of building ./cmd/rankd." type:"existingfile" placeholder:"PATH"`
}

// Validate is called by kong.
func (o options) Validate() error {
	if o.Duration < time.Second {
		return errors.New("--duration must be at least 1s")
	}
	return nil
}

func main() {
	log.SetFlags(log.Ltime)
	var opts options
	cli := kong.Parse(&opts, kong.Description("Check that rankd is back to level after a long mixed load."))
	cli.FatalIfErrorf(run(opts))
}

func run(opts options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	if opts.Binary == "" {
		dir, err := os.MkdirTemp("", "rankd-soak-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		if opts.Binary, err = peer.BuildRankd(ctx, dir); err != nil {
			return err
		}
	}
	password := rand.Text()
	process, err := peer.Start(opts.Binary, "--bind", "127.0.0.1", "--dir", "data", "--requirepass", password)
	if err != nil {
		return err
	}
	err = soak(ctx, server{process.Addr(), password}, opts.Duration)
	if err = errors.Join(err, process.Stop()); err != nil {
		return fmt.Errorf("%w\nThe server's log:\n%s", err, process.Output())
	}
	log.Print("everything is back to level")
	return nil
}

func soak(ctx context.Context, s server, duration time.Duration) error {
	idle, err := s.read()
	if err != nil {
		return err
	}
	log.Print("idle: ", idle)
	if err := s.do(fixtures()...); err != nil {
		return err
	}
	if err := s.load(ctx, duration); err != nil {
		return err
	}
	// What clients leave behind is judged first, since a flush might hide it.
	if err := s.awaitLevel(ctx, idle, clientGauges); err != nil {
		return err
	}
	if err := s.do(resptest.Command{"FLUSHALL"}); err != nil {
		return err
	}
	return s.awaitLevel(ctx, idle, allGauges)
}

// load returns when the time is up, or when a client that behaves meets an error.
func (s server) load(ctx context.Context, duration time.Duration) error {
	timed, cancel := context.WithTimeout(ctx, duration)
	defer cancel()
	group, running := errgroup.WithContext(timed)
	for _, h := range habits {
		for client := range h.clients {
			group.Go(func() error { return h.keep(running, s, client) })
		}
	}
	group.Go(func() error {
		for peer.Pause(running, duration/10) == nil {
			now, err := s.read()
			if err != nil {
				return err
			}
			log.Print("busy: ", now)
		}
		return nil
	})
	return errors.Join(group.Wait(), ctx.Err())
}
