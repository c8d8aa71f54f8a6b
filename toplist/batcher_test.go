package toplist_test

import (
	"context"
	"fmt"
	"math"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/peer/peertest"
	"github.com/rankd/rankd/toplist"
)

// batcher lists ann and bob with scores of 1, and returns a batcher with a delay of a second.
func (f *fixture) batcher(size int) *toplist.Batcher {
	f.do("ZADD", f.Key, 1, "ann", 1, "bob")
	batcher := must(toplist.NewBatcher(f.List, toplist.BatchOptions{Size: size, Delay: time.Second}))
	f.Cleanup(func() { _ = batcher.Close(f.Context()) }) // the context has ended by then
	return batcher
}

// within returns a context that ends after d.
func (f *fixture) within(d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(f.Context(), d)
	f.Cleanup(cancel)
	return ctx
}

func TestBatchLeavesAfterItsDelay(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		batcher, start := f.batcher(10), time.Now()
		receipt := must(batcher.Add(f.Context(), "ann", 5))
		advance(time.Second - 1)
		for _, update := range []toplist.Entry{entry("ann", 9), entry("ann", 7), entry("bob", 0), entry("outsider", 99)} {
			must(batcher.Add(f.Context(), update.Member, update.Score))
		}
		wantError(f, receipt.Wait(f.Context()), nil)
		wantEqual(f, "the wait", time.Since(start), time.Second)
		wantEqual(f, "transactions", f.link.transactions.Load(), 1)
		f.wantList(entry("ann", 9), entry("bob", 1))
	})
}

func TestFullBatchLeavesAtOnce(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		batcher := f.batcher(2)
		must(batcher.Add(f.Context(), "ann", 2))
		must(batcher.Add(f.Context(), "ann", 3))
		must(batcher.Add(f.Context(), "bob", 4))
		advance(0)
		f.wantList(entry("bob", 4), entry("ann", 3))
	})
}

func TestOutageHoldsCallersBackAndLosesNothing(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		batcher := f.batcher(2)
		f.link.down.Store(true)
		first := must(batcher.Add(f.Context(), "ann", 2))
		advance(time.Minute)
		must(batcher.Add(f.Context(), "ann", 3))
		advance(time.Minute) // the second batch is overdue, but has room
		second := must(batcher.Add(f.Context(), "bob", 4))

		_, refused := batcher.Add(f.within(time.Minute), "bob", 99)
		for _, err := range []error{refused, first.Wait(f.within(time.Minute))} {
			wantError(f, err, context.DeadlineExceeded)
			wantError(f, err, errDown)
		}

		f.link.down.Store(false)
		wantError(f, second.Wait(f.within(3*time.Second)), nil)
		wantError(f, first.Wait(f.within(0)), nil)
		f.wantList(entry("bob", 4), entry("ann", 3))
	})
}

func TestBatchWhoseReplyIsLostIsSentAgain(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		f.link.loseReply.Store(true)
		wantError(f, must(f.batcher(1).Add(f.Context(), "ann", 5)).Wait(f.Context()), nil)
		wantEqual(f, "transactions", f.link.transactions.Load(), 2)
		f.wantList(entry("ann", 5), entry("bob", 1))
	})
}

func TestBatcherWaitsForAFullServer(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		batcher := f.batcher(1)
		f.do("CONFIG", "SET", "maxmemory", 1)
		receipt := must(batcher.Add(f.Context(), "ann", 5))
		wantErrorText(f, receipt.Wait(f.within(time.Second)), "OOM")
		f.do("CONFIG", "SET", "maxmemory", 0)
		wantError(f, receipt.Wait(f.Context()), nil)
	})
}

func TestBatcherReportsWhatWaitingCannotCure(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		batcher := f.batcher(1)
		_, err := batcher.Add(f.Context(), "ann", math.NaN())
		wantErrorText(f, err, `the score of "ann" is NaN`)

		f.do("SET", f.Key, "text")
		wantErrorText(f, must(batcher.Add(f.Context(), "ann", 5)).Wait(f.Context()), "WRONGTYPE")

		f.Client.Close()
		wantError(f, must(batcher.Add(f.Context(), "ann", 5)).Wait(f.Context()), redis.ErrClosed)
	})
}

func TestBatcherReportsThatAccessIsDenied(t *testing.T) {
	secured := must(rankd.Start(rankd.Options{Password: "sesame"}))
	defer secured.Close()
	for _, addr := range []string{secured.Addr(), peertest.Redis(t, "--requirepass", "sesame")} {
		list := toplist.List{Client: connect(t, addr), Key: "top", Size: 3}
		batcher := must(toplist.NewBatcher(list, toplist.BatchOptions{}))
		must(batcher.Add(t.Context(), "ann", 5))
		wantErrorText(t, batcher.Close(t.Context()), "NOAUTH")
	}
}

func TestCloseStoresEveryUpdateThatWasTaken(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		batcher := f.batcher(2)
		var callers sync.WaitGroup
		for member := range 20 {
			f.do("ZADD", f.Key, 0, member)
		}
		for member := range 20 {
			callers.Go(func() {
				receipt, err := batcher.Add(f.Context(), fmt.Sprint(member), 7)
				if err == nil {
					err = receipt.Wait(f.Context())
				}
				if score := f.Client.ZScore(f.Context(), f.Key, fmt.Sprint(member)).Val(); (score == 7) != (err == nil) {
					f.Errorf("member %d has the score %v after the error %v", member, score, err)
				}
			})
		}
		last := must(batcher.Add(f.Context(), "ann", 2))
		wantError(f, batcher.Close(f.Context()), nil)
		wantError(f, last.Wait(f.within(0)), nil)
		callers.Wait()

		_, err := batcher.Add(f.Context(), "ann", 3)
		wantError(f, err, toplist.ErrClosed)
		if drafted := f.Client.ZCard(f.Context(), f.Key+":refill:draft").Val(); drafted > int64(f.Size) {
			f.Errorf("the draft has grown to %d members", drafted)
		}
	})
}

func TestCloseGivesUpWithItsContext(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		batcher := f.batcher(1)
		f.link.down.Store(true)
		sending, filling := must(batcher.Add(f.Context(), "ann", 2)), must(batcher.Add(f.Context(), "bob", 2))
		closed := batcher.Close(f.within(time.Minute))
		for _, err := range []error{closed, sending.Wait(f.Context()), filling.Wait(f.Context()), batcher.Close(f.Context())} {
			wantError(f, err, toplist.ErrClosed)
			wantError(f, err, errDown)
		}
	})
}
