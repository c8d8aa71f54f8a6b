package conformance

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/internal/test/seed"
)

// TestScenarios replays the transcripts of whole applications through go-redis.
func TestScenarios(t *testing.T) {
	forEachTranscript(t, "scenario-*.txt", func(t *testing.T, tr *transcript) { tr.replay(t, dialGoRedis) })
}

// dialGoRedis has go-redis shake hands, send each command and parse its reply.
// Parsing loses detail, so the reply is taken from a copy of what go-redis read.
func dialGoRedis(t *testing.T, addr string, protocol resptest.Protocol) func(...string) resptest.Reply {
	var received bytes.Buffer
	client := redis.NewClient(&redis.Options{
		Addr:        addr,
		Protocol:    int(protocol),
		PoolSize:    1,
		ReadTimeout: resptest.Patience,
		Dialer: func(ctx context.Context, network, addr string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, addr)
			return tappedConn{conn, &received}, err
		},
	})
	t.Cleanup(func() { client.Close() })
	if err := client.Ping(t.Context()).Err(); err != nil {
		t.Fatal(err)
	}
	return func(command ...string) resptest.Reply {
		args := make([]any, len(command))
		for i, arg := range command {
			args[i] = arg
		}
		received.Reset()
		if err := client.Do(t.Context(), args...).Err(); err != nil && !errors.Is(err, redis.Nil) {
			t.Fatalf("%.200s: %v", resptest.Command(command), err)
		}
		reply, err := resptest.ReadReply(bufio.NewReader(&received))
		if err != nil {
			t.Fatal(err)
		}
		return reply
	}
}

type tappedConn struct {
	net.Conn
	received *bytes.Buffer
}

func (c tappedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.received.Write(p[:n])
	return n, err
}

// A topList is the application of the Top 1000 scenario: a list that is
// replaced whole from time to time, and in between takes news of higher scores.
type topList struct {
	ctx    context.Context
	client *redis.Client
}

const (
	topKey   = "top"
	topSize  = 1000
	pageSize = 100
)

func TestTop1000UnderConcurrency(t *testing.T) {
	if testing.Short() {
		t.Skip("clients under load")
	}
	for _, protocol := range resptest.Protocols {
		t.Run(protocol.String(), func(t *testing.T) {
			client := redis.NewClient(&redis.Options{
				Addr: startRankd(t).Addr(), Protocol: int(protocol), ReadTimeout: resptest.Patience,
			})
			defer client.Close()
			list := topList{t.Context(), client}
			must(t, list.replace(0))
			t.Run("readers never see it empty", list.testReplacement)
			t.Run("late updates lower nothing and add nobody", list.testUpdates)
		})
	}
}

func (l topList) testReplacement(t *testing.T) {
	replace := func() error {
		for generation := range 30 {
			if err := l.replace(generation); err != nil {
				return err
			}
		}
		return nil
	}
	read := func() error {
		page, err := l.page()
		if err == nil && page[0].Score-page[pageSize-1].Score != pageSize-1 {
			err = fmt.Errorf("the page mixes two lists: %v", page)
		}
		return err
	}
	must(t, repeatDuring(replace, read, read))
}

func (l topList) testUpdates(t *testing.T) {
	must(t, l.replace(0))
	// A third of the updates name players who are not on the list.
	random := seed.Rand(t)
	want, updates := scoresOf(entrants(0)), make([]redis.Z, 4000)
	for i := range updates {
		name, score := player(random.IntN(topSize*3/2)), float64(random.IntN(2*topSize))
		updates[i] = redis.Z{Member: name, Score: score}
		if old, listed := want[name]; listed {
			want[name] = max(old, score)
		}
	}
	update := func() error {
		var senders errgroup.Group
		senders.SetLimit(8)
		for _, z := range updates {
			senders.Go(func() error {
				return l.client.ZAddArgs(l.ctx, topKey, redis.ZAddArgs{XX: true, GT: true, Members: []redis.Z{z}}).Err()
			})
		}
		return senders.Wait()
	}
	seen := map[any]float64{}
	read := func() error {
		page, err := l.page()
		for _, z := range page {
			if z.Score < seen[z.Member] {
				return fmt.Errorf("%v fell from %v to %v", z.Member, seen[z.Member], z.Score)
			}
			seen[z.Member] = z.Score
		}
		return err
	}
	must(t, repeatDuring(update, read))

	got, err := l.client.ZRangeWithScores(l.ctx, topKey, 0, -1).Result()
	must(t, err)
	if diff := cmp.Diff(want, scoresOf(got)); diff != "" {
		t.Errorf("final scores (-want +got):\n%s", diff)
	}
}

// replace swaps the list, by turns in each of the two ways that applications do.
func (l topList) replace(generation int) error {
	if generation%2 == 0 {
		_, err := l.client.TxPipelined(l.ctx, func(tx redis.Pipeliner) error {
			tx.Del(l.ctx, topKey)
			tx.ZAdd(l.ctx, topKey, entrants(generation)...)
			return nil
		})
		return err
	}
	const draft = topKey + ":next"
	if err := l.client.ZAdd(l.ctx, draft, entrants(generation)...).Err(); err != nil {
		return err
	}
	return l.client.Rename(l.ctx, draft, topKey).Err()
}

// page reads the top of the list, and fails unless it is full.
func (l topList) page() ([]redis.Z, error) {
	page, err := l.client.ZRevRangeWithScores(l.ctx, topKey, 0, pageSize-1).Result()
	if err == nil && len(page) != pageSize {
		err = fmt.Errorf("the page has %d members, want %d", len(page), pageSize)
	}
	return page, err
}

// entrants have consecutive scores, in a band that no other generation touches.
func entrants(generation int) []redis.Z {
	members := make([]redis.Z, topSize)
	for i := range members {
		members[i] = redis.Z{Member: player(generation*topSize/2 + i), Score: float64(generation*2*topSize + i)}
	}
	return members
}

func player(n int) string { return "player:" + strconv.Itoa(n) }

func scoresOf(members []redis.Z) map[any]float64 {
	scores := map[any]float64{}
	for _, z := range members {
		scores[z.Member] = z.Score
	}
	return scores
}
