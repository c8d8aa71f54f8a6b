// Package consume counts each message of a Kafka topic exactly once, in a board or a plain sorted set.
// docs/kafka.md says what users see. It is the only product package that links franz-go.
//
// A position is a topic's ID, and an offset in each of its partitions. The key holds it, and each batch
// moves it in the same record as its events. So there is no consumer group, and nothing is committed to Kafka:
// offsets that were kept there would not go back with a restored backup.
//
// A session reads from the key's position for as long as the key has the position that it expects. Anything
// else, such as another consumer, a restore or a new partition, ends the session, and the next starts from the key.
//
// Invariants:
//
//   - A batch names the position before it, so sending it twice counts it once.
//   - The position passes a message only if that was applied or reported.
package consume

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"sync"
	"time"

	"github.com/rankd/rankd/internal/tool/transfer"
)

// Options say what to consume, and how. The tags make the fields into kong flags.
type Options struct {
	Topic      string        `required:"" placeholder:"NAME" help:"The topic to read."`
	From       string        `default:"earliest" placeholder:"earliest|latest|TIME" help:"Where a first run starts. A time is in RFC 3339 or Unix milliseconds."`
	ExitAtEnd  bool          `help:"Exit once the messages that the topic had at the start are counted."`
	AcceptLoss bool          `help:"If Kafka has lost messages or the topic was made anew, say so and go on with what it has."`
	Interval   time.Duration `default:"10s" help:"How often to report the lag, and to look for new partitions, a restored key or a consumer that has stopped."`

	Feed  transfer.FeedOptions `embed:""`
	Kafka Kafka                `embed:"" group:"Flags for Kafka"`

	Log io.Writer `kong:"-"` // for reports and bad messages
}

// The pause before something is tried again doubles between these.
const (
	shortestPause = 50 * time.Millisecond
	longestPause  = 2 * time.Second
)

// stopGrace is how long the server has to answer once the run is told to stop. A batch is safe
// to abandon, since the key's offsets say whether it counted.
const stopGrace = 3 * time.Second

type consumer struct {
	Options
	from   origin
	log    *log.Logger
	broker *broker
	feed   *transfer.Feed

	tally     Tally
	hasBegun  bool    // whether the key has had a position in this run
	goal      []int64 // for ExitAtEnd: where each partition first ended
	hasWarned bool    // that the set is missing
	// hasCheckedKeys belongs to the goroutine that fetches.
	hasCheckedKeys bool
}

// Run consumes until ctx ends, which is no error. It waits for a server that is full or away, and for
// a broker that has answered before. The tally is good even with an error.
func Run(ctx context.Context, server transfer.Endpoint, key string, o Options) (Tally, error) {
	if o.Interval <= 0 {
		return Tally{}, errors.New("--interval must be more than 0, as in 10s")
	}
	from, err := parseOrigin(o.From)
	if err != nil {
		return Tally{}, err
	}
	c := &consumer{Options: o, from: from, log: log.New(o.Log, "", log.LstdFlags)}
	if c.broker, err = newBroker(o.Kafka, o.Topic); err != nil {
		return Tally{}, err
	}
	defer c.broker.close()
	err = c.run(ctx, server, key)
	if ctx.Err() != nil {
		err = nil
	}
	return c.tally, err
}

func (c *consumer) run(ctx context.Context, server transfer.Endpoint, key string) error {
	var client *transfer.Client
	err := c.persist(ctx, func() (err error) {
		client, err = c.connect(ctx, server)
		return err
	})
	if err != nil {
		return err
	}
	defer client.Close()
	defer c.closeAfterGrace(ctx, client)()
	err = c.persist(ctx, func() (err error) {
		defer c.reportWait()()
		c.feed, err = transfer.OpenFeed(ctx, client, key, c.Topic, c.Feed)
		return err
	})
	for err == nil {
		err = c.runSession(ctx)
		switch {
		case err == nil:
			return nil
		case errors.Is(err, transfer.ErrOffsetsDiffer):
			err = c.standBy(ctx)
		case errors.Is(err, errStartAgain):
			err = pause(ctx, shortestPause)
		}
	}
	return err
}

// connect returns when ctx ends, which go-redis does not while it waits for a reply.
func (c *consumer) connect(ctx context.Context, server transfer.Endpoint) (*transfer.Client, error) {
	defer c.reportWait()()
	var client *transfer.Client
	done := make(chan error)
	go func() {
		var err error
		client, err = transfer.Connect(ctx, server)
		select {
		case done <- err:
		case <-ctx.Done():
			if err == nil {
				_ = client.Close() // it has written nothing
			}
		}
	}()
	select {
	case err := <-done:
		return client, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// closeAfterGrace ends the wait for a frozen server, stopGrace after ctx ends.
func (c *consumer) closeAfterGrace(ctx context.Context, client *transfer.Client) (cancel func()) {
	return inBackground(func(life context.Context) {
		select {
		case <-life.Done():
			return
		case <-ctx.Done():
		}
		if pause(life, stopGrace) == nil {
			c.log.Print("stopping without the server's reply: the next run goes on from the key's offsets")
			_ = client.Close() // which fails the command in flight
		}
	})
}

// reportWait says in each interval that the server has not answered, until done is called.
func (c *consumer) reportWait() (done func()) {
	began := time.Now()
	return inBackground(func(life context.Context) {
		for pause(life, max(c.Interval, time.Second)) == nil {
			c.log.Printf("waiting for the server: no reply for %v", time.Since(began).Round(time.Second))
		}
	})
}

// inBackground starts some work, and returns what ends it and waits for it.
func inBackground(work func(context.Context)) (stop func()) {
	life, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(life) })
	return func() {
		cancel()
		running.Wait()
	}
}

// standBy waits until nobody moves the key's offsets. Racing another consumer would be as exact, but
// would have the server parse every batch twice.
func (c *consumer) standBy(ctx context.Context) error {
	c.log.Print("the key's offsets were moved, by another consumer or a restore: standing by until they rest")
	last, err := c.storedOffsets(ctx)
	for err == nil {
		if err := pause(ctx, c.Interval); err != nil {
			return err
		}
		before := last
		if last, err = c.storedOffsets(ctx); last == before {
			break
		}
	}
	return err
}

func (c *consumer) storedOffsets(ctx context.Context) (text string, err error) {
	err = c.persist(ctx, func() error {
		defer c.reportWait()()
		text, err = c.feed.Offsets(ctx)
		return err
	})
	return text, err
}

// persist repeats an attempt for as long as it meets an outage, and says so once in each interval.
func (c *consumer) persist(ctx context.Context, attempt func() error) error {
	var toldAt time.Time
	for wait := shortestPause; ; wait = min(2*wait, longestPause) {
		err := attempt()
		awaited := "the server"
		if fault, isOfKafka := errors.AsType[*brokerError](err); isOfKafka {
			if !fault.mayPass {
				return err
			}
			awaited = "Kafka"
		} else if !transfer.IsOutage(err) {
			return err
		}
		if time.Since(toldAt) >= c.Interval && ctx.Err() == nil {
			c.log.Printf("waiting for %s: %v", awaited, err)
			toldAt = time.Now()
		}
		if err := pause(ctx, wait); err != nil {
			return err
		}
	}
}

// lose returns the error that stops the run for lost messages, unless those are accepted.
func (c *consumer) lose(cause error) error {
	if !c.AcceptLoss {
		return fmt.Errorf("%w\nto go on with what Kafka has, run once with --accept-loss", cause)
	}
	c.log.Printf("going on, as --accept-loss allows: %v", cause)
	return nil
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
