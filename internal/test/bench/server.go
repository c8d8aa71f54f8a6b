package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/test/peer"
)

// A server is a contender's process, with a client for what is not measured in bulk.
type server struct {
	*peer.Server
	client      *redis.Client
	emptyBytes  int    // resident before loading, if the dataset is weighed
	loadingTail sample // of a dataset that is probed as it loads
	fullBytes   int    // resident before its large set was deleted
	written     bool
}

func (s *server) close() {
	if err := errors.Join(s.client.Close(), s.Stop()); err != nil {
		log.Print(err)
	}
}

// cpuDuring returns the seconds of CPU that the server uses while work runs.
func (s *server) cpuDuring(work func() error) (float64, error) {
	before, err := cpuTime(s.PID())
	if err != nil {
		return 0, err
	}
	if err := work(); err != nil {
		return 0, err
	}
	after, err := cpuTime(s.PID())
	return (after - before).Seconds(), err
}

// awaitRest returns once the server's background work has ended.
func (s *server) awaitRest(ctx context.Context) error {
	const glance = 300 * time.Millisecond
	for {
		cpu, err := s.cpuDuring(func() error { return peer.Pause(ctx, glance) })
		if err != nil || cpu < glance.Seconds()/20 {
			return err
		}
	}
}

// expect runs a command and fails unless it returns the integer want.
func (s *server) expect(ctx context.Context, want int, command ...any) error {
	got, err := s.client.Do(ctx, command...).Int()
	if err != nil {
		return fmt.Errorf("%v: %w", command, err)
	}
	if got != want {
		return fmt.Errorf("%v returned %d, not %d", command, got, want)
	}
	return nil
}

// send runs n commands on one connection, so that every server gets them in
// the same order. It fails if any of them fails or finds nothing.
func (s *server) send(ctx context.Context, n int, commands script) error {
	const pipeline = 256
	conn, err := s.Dial()
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	replies := bufio.NewReader(conn)
	var next batch
	unanswered := 0
	for i := range n {
		// Each batch is encoded while the server works on the one before.
		next.add(commands(i))
		if next.commands < pipeline && i < n-1 {
			continue
		}
		if err := skipReplies(replies, unanswered); err != nil {
			return err
		}
		if _, err := conn.Write(next.wire); err != nil {
			return err
		}
		unanswered, next = next.commands, batch{wire: next.wire[:0]}
	}
	return skipReplies(replies, unanswered)
}
