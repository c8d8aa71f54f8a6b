package consume

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/rankd/rankd/internal/tool/transfer"
)

// errStartAgain ends a session whose topic is not as it was at the start.
var errStartAgain = errors.New("the topic has changed")

// A session reads on from one position.
type session struct {
	*consumer
	topic  *topicState // at the start
	at     position
	stored string // what the key is expected to hold: at, or nothing before a first run
	wasFed bool   // whether the key's offsets had passed messages at the start
}

// runSession returns nil at the end, for ExitAtEnd.
func (c *consumer) runSession(ctx context.Context) error {
	s := &session{consumer: c}
	if err := s.begin(ctx); err != nil {
		return err
	}
	client, err := c.broker.read(s.at, s.topic)
	if err != nil {
		return err
	}
	defer client.Close()
	batches := make(chan *batch)
	f := &fetcher{consumer: c, client: client, open: &batch{next: s.at.clone()}, batches: batches, isFirst: !s.wasFed && s.tally == Tally{}}
	var fetching sync.WaitGroup
	defer fetching.Wait()
	life, stop := context.WithCancel(ctx)
	defer stop()
	fetching.Go(func() { f.run(life) })

	// Kafka is asked on the side, since one partition with no leader must not hold up the others.
	looks := make(chan look)
	fetching.Go(func() { c.watch(life, looks) })
	for err == nil && (!c.ExitAtEnd || s.at.lag(c.goal) > 0) {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case b := <-batches:
			if err = s.apply(ctx, b); err == nil {
				err = b.err
			}
		case l := <-looks:
			err = s.review(ctx, l)
		}
	}
	return err
}

// begin finds the position, and has the key hold it before anything is read. So a first run
// starts in every partition at once, however soon it is killed.
func (s *session) begin(ctx context.Context) (err error) {
	if s.stored, err = s.storedOffsets(ctx); err != nil {
		return err
	}
	if s.stored == "" && s.hasBegun {
		return errors.New("the key has lost its offsets: it was deleted, or restored from before its first run\nrun the command again to start at --from")
	}
	var t *topicState
	var first batch
	err = s.persist(ctx, func() (err error) {
		if t, err = s.broker.describe(ctx); err == nil && s.stored == "" {
			first.next, err = s.broker.locate(ctx, s.from, t)
		}
		return err
	})
	if err == nil && s.stored != "" {
		first.next, err = s.resume(t)
	}
	if err != nil {
		return err
	}
	if err := s.apply(ctx, &first); err != nil {
		return err
	}
	s.topic, s.hasBegun = t, true
	if s.goal == nil {
		s.goal = t.stable
	}
	s.log.Printf("reading %q: partitions %d, lag %d", s.Topic, len(t.ends), s.at.lag(t.stable))
	return nil
}

func (s *session) resume(t *topicState) (position, error) {
	p, err := parsePosition(s.stored)
	if err != nil {
		return p, err
	}
	s.wasFed = p.hasPassedMessages()
	p, losses := p.fit(t)
	if losses != nil {
		s.goal = nil // which the topic may no longer reach
		return p, s.lose(errors.Join(losses...))
	}
	return p, nil
}

// apply sends a batch until the server has answered it.
func (s *session) apply(ctx context.Context, b *batch) error {
	if b.refusal != nil {
		return b.refusal
	}
	// A batch would make the set anew, and so hide that it had gone.
	if err := s.checkSet(ctx); err != nil {
		return err
	}
	next := b.next.String()
	if next == s.stored {
		s.at = b.next
		return nil
	}
	var remarks []transfer.Remark
	attempts := 0
	err := s.persist(ctx, func() (err error) {
		attempts++
		defer s.reportWait()()
		remarks, err = s.feed.Apply(context.WithoutCancel(ctx), &b.FeedBatch, s.stored, next)
		return err
	})
	if attempts > 1 && errors.Is(err, transfer.ErrOffsetsDiffer) {
		present, readErr := s.storedOffsets(ctx)
		if readErr != nil {
			return readErr
		}
		if present == next {
			s.log.Printf("the reply to a batch of %d was lost: it was applied, but any message that the server refused is not reported", len(b.good))
			err = nil
		}
	}
	if err != nil {
		return err
	}
	s.at, s.stored = b.next, next
	s.tally.add(b, remarks, s.log)
	if len(b.good) > len(remarks) {
		s.hasWarned = false // the set exists again
	}
	return nil
}

// checkSet warns, once for each loss, of a plain set that has gone without its offsets.
func (s *session) checkSet(ctx context.Context) error {
	if !s.wasFed && s.tally.Applied == 0 {
		return nil
	}
	return s.persist(ctx, func() error {
		defer s.reportWait()()
		warning, err := s.feed.CheckSet(ctx)
		if err != nil {
			return err
		}
		if warning != "" && !s.hasWarned {
			s.log.Printf("warning: %s", warning)
		}
		s.hasWarned = warning != ""
		return nil
	})
}

// A look is the topic's state, or why that cannot be had.
type look struct {
	topic *topicState
	err   error
}

// watch looks at the topic once in each interval, until ctx ends.
func (c *consumer) watch(ctx context.Context, looks chan<- look) {
	for ticks := time.Tick(c.Interval); ; {
		var l look
		select {
		case <-ticks:
			l.topic, l.err = c.broker.describe(ctx)
		case <-ctx.Done():
			return
		}
		select {
		case looks <- l:
		case <-ctx.Done():
			return
		}
	}
}

// review reports, and notices the changes that no fetch and no batch would.
func (s *session) review(ctx context.Context, l look) error {
	present, err := s.storedOffsets(ctx)
	if err == nil && present == s.stored {
		err = s.checkSet(ctx)
	}
	switch fault, isOfKafka := errors.AsType[*brokerError](l.err); {
	case err != nil:
		return err
	case present != s.stored:
		return transfer.ErrOffsetsDiffer
	case isOfKafka && fault.mayPass:
		s.log.Printf("waiting for Kafka: %v", l.err)
	case l.err != nil:
		return l.err
	case len(l.topic.ends) != len(s.at.cursors), l.topic.id != s.at.topicID && l.topic.id != noTopicID:
		return errStartAgain
	default:
		s.log.Printf("lag %d, %v", s.at.lag(l.topic.stable), s.tally)
	}
	return nil
}
