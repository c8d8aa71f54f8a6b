package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/tidwall/redcon"
	"golang.org/x/sync/errgroup"
)

// A script returns the i'th command of a sequence. It is called in order.
type script func(i int) []string

// A batch is one pipeline of commands, ready to write.
type batch struct {
	wire     []byte
	commands int
}

func (b *batch) add(command []string) {
	b.wire = redcon.AppendArray(b.wire, len(command))
	for _, arg := range command {
		b.wire = redcon.AppendBulkString(b.wire, arg)
	}
	b.commands++
}

// encode does all the formatting ahead, to keep it out of the measured time.
func encode(n, pipeline int, commands script) []batch {
	batches := make([]batch, (n+pipeline-1)/pipeline)
	for i := range n {
		batches[i/pipeline].add(commands(i))
	}
	return batches
}

// generate is the load generator for work that redis-benchmark cannot express.
// Each connection writes the next batch, reads all its replies, and repeats.
// The sample has the commands per second and the p99 of those round trips.
func generate(ctx context.Context, addr string, connections int, batches []batch) (sample, error) {
	group, ctx := errgroup.WithContext(ctx)
	conns := make([]net.Conn, connections)
	for i := range conns {
		conn, err := net.Dial("tcp", addr)
		if err != nil {
			return sample{}, err
		}
		defer conn.Close()
		context.AfterFunc(ctx, func() { conn.Close() }) // unblocks its reader
		conns[i] = conn
	}
	var taken, answered atomic.Int64
	waits := make([]float64, len(batches))
	runtime.GC() // collect what encoding left, now rather than on the clock

	start := time.Now()
	for _, conn := range conns {
		group.Go(func() error {
			replies := bufio.NewReaderSize(conn, 64<<10)
			for {
				i := int(taken.Add(1)) - 1
				if i >= len(batches) {
					return nil
				}
				sent := time.Now()
				if _, err := conn.Write(batches[i].wire); err != nil {
					return err
				}
				if err := skipReplies(replies, batches[i].commands); err != nil {
					return err
				}
				waits[i] = time.Since(sent).Seconds()
				answered.Add(int64(batches[i].commands))
			}
		})
	}
	if err := group.Wait(); err != nil {
		return sample{}, err
	}
	elapsed := time.Since(start)
	return sample{value: float64(answered.Load()) / elapsed.Seconds(), p99: quantile(waits, 0.99)}, nil
}

var errMiss = errors.New("a command found nothing")

// skipReplies reads past n RESP2 replies without allocating. An error, a null
// or an empty array fails it: each is cheaper than the work being measured.
// Within an array, a null is only a field without a value.
func skipReplies(r *bufio.Reader, n int) error { return skipValues(r, n, false) }

func skipValues(r *bufio.Reader, n int, nested bool) error {
	for range n {
		line, err := r.ReadSlice('\n')
		if err != nil {
			return err
		}
		if len(line) < len("+\r\n") {
			return fmt.Errorf("malformed reply %q", line)
		}
		kind, text := line[0], line[1:len(line)-len("\r\n")]
		switch kind {
		case '+', ':':
		case '$', '*':
			size, err := strconv.Atoi(string(text))
			switch {
			case err != nil:
				return fmt.Errorf("malformed reply %q", line)
			case kind == '*' && size > 0:
				if err := skipValues(r, size, true); err != nil {
					return err
				}
			case kind == '$' && size >= 0:
				if _, err := r.Discard(size + len("\r\n")); err != nil {
					return err
				}
			case size == 0 || !nested:
				return errMiss
			}
		default:
			return fmt.Errorf("the server replied %c%s", kind, text)
		}
	}
	return nil
}
