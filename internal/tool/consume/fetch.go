package consume

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rankd/rankd/internal/base/rowfile"
	"github.com/rankd/rankd/internal/tool/transfer"
)

// A batch is the messages between two positions.
type batch struct {
	transfer.FeedBatch
	good []address // by number
	bad  int
	// missing is the first error for lack of a column that a flag names.
	missing error
	next    position
	// err ends the session, once the batch has been applied.
	err error
	// refusal ends the run in place of applying the batch.
	refusal error
}

// An address is where a message is.
type address struct {
	partition int32
	offset    int64
}

func (a address) String() string {
	return fmt.Sprintf("partition %d, offset %d", a.partition, a.offset)
}

// A fetcher fills batches, so that one is decoded while the server works on the last.
type fetcher struct {
	*consumer
	client  *kgo.Client
	open    *batch
	batches chan<- *batch
	isFirst bool // whether the key has yet to be given a message
}

// run ends with ctx, or after a batch that has an error.
func (f *fetcher) run(ctx context.Context) {
	for {
		fetches := f.client.PollRecords(ctx, transfer.FeedRows)
		if ctx.Err() != nil {
			return
		}
		err := f.takeAll(ctx, fetches)
		if b := f.open; f.isFirst && len(b.good) == 0 && b.missing != nil {
			b.refusal = fmt.Errorf("every message of the first batch is bad, so the offsets have not moved: %w\ncheck the flag, and run the command again", b.missing)
			err = b.refusal
		}
		f.open.err = err
		f.flush(ctx)
		if err != nil {
			return
		}
	}
}

func (f *fetcher) flush(ctx context.Context) {
	b := f.open
	f.open = &batch{next: b.next.clone()}
	f.isFirst = f.isFirst && len(b.good)+b.bad == 0
	f.feed.Finish(&b.FeedBatch)
	if len(b.good) > 0 && !f.hasCheckedKeys {
		f.hasCheckedKeys = true
		if err := f.feed.CheckKeys(); err != nil {
			f.log.Printf("so far %v: check its spelling", err)
		}
	}
	select {
	case f.batches <- b:
	case <-ctx.Done():
	}
}

func (f *fetcher) takeAll(ctx context.Context, fetches kgo.Fetches) error {
	for _, fetch := range fetches {
		for _, topic := range fetch.Topics {
			// The topic may have been made anew between the session's look at it and this client's.
			if id := formatID(topic.TopicID); id != noTopicID && id != f.open.next.topicID {
				return errStartAgain
			}
			for i := range topic.Partitions {
				if err := f.take(ctx, &topic.Partitions[i]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (f *fetcher) take(ctx context.Context, p *kgo.FetchPartition) error {
	for _, r := range p.Records {
		b := f.open
		at := &b.next.cursors[p.Partition]
		// Even with NoResetOffset, franz-go moves a first offset into the log's range if it has yet
		// to load the partition. Other gaps are compaction or an aborted transaction.
		if r.Offset < at.offset || r.Offset > at.offset && p.LogStartOffset > at.offset {
			return errStartAgain
		}
		*at = cursor{r.Offset + 1, max(r.LeaderEpoch, noEpoch)}
		if r.Attrs.IsControl() {
			continue
		}
		where := address{p.Partition, r.Offset}
		if err := f.feed.Add(&b.FeedBatch, len(b.good), r.Value, r.Timestamp.UnixMilli()); err != nil {
			f.log.Printf("%v: %v", where, err) // before it is passed, lest a kill come between
			b.bad++
			if b.missing == nil && rowfile.IsMissingColumn(err) {
				b.missing = err
			}
			continue
		}
		b.good = append(b.good, where)
		if b.IsFull() {
			f.flush(ctx)
		}
	}
	if p.Err == nil {
		return nil
	}
	return f.explain(p)
}

// explain returns the error that ends the session for a partition's.
func (f *fetcher) explain(p *kgo.FetchPartition) error {
	if loss, ok := errors.AsType[*kgo.ErrDataLoss](p.Err); ok {
		if err := f.lose(cutBack(int(loss.Partition), loss.ConsumedTo, loss.ResetTo)); err != nil {
			return err
		}
		f.open.next.cursors[loss.Partition] = cursor{loss.ResetTo, noEpoch}
		return errStartAgain
	}
	// The next session's look at the topic finds the cause of these.
	if errors.Is(p.Err, kerr.OffsetOutOfRange) || kerr.IsRetriable(p.Err) || transfer.IsOutage(p.Err) {
		f.log.Printf("partition %d: %v", p.Partition, p.Err)
		return errStartAgain
	}
	return fmt.Errorf("cannot read partition %d: %w", p.Partition, p.Err)
}
