package main

import (
	"bufio"
	"context"
	"net"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/tidwall/redcon"
	"golang.org/x/sync/errgroup"
)

// A script returns the i'th command of a sequence. It is called in order.
type script func(i int) []string

// A batch is one pipeline of commands, ready to write.
type batch struct {
	wire      []byte
	commands  int
	tolerance tolerance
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
	p, err := dial(addr, connections)
	if err != nil {
		return sample{}, err
	}
	defer p.close()
	return p.generate(ctx, batches)
}

// A pool is some open connections to one server.
type pool []connection

type connection struct {
	net.Conn
	replies *bufio.Reader
}

func dial(addr string, connections int) (p pool, err error) {
	for range connections {
		conn, err := net.Dial("tcp", addr)
		if err != nil {
			p.close()
			return nil, err
		}
		p = append(p, connection{conn, bufio.NewReaderSize(conn, readBuffers/max(connections, 64))})
	}
	return p, nil
}

// readBuffers is the most bytes that a pool's buffers take together.
const readBuffers = 4 << 20

func (p pool) close() {
	for _, conn := range p {
		conn.Close()
	}
}

// ask sends a batch and reads its replies.
func (c connection) ask(b batch) error {
	if _, err := c.Write(b.wire); err != nil {
		return err
	}
	return skipValues(c.replies, b.commands, b.tolerance)
}

// generate leaves the connections open, unless it fails.
func (p pool) generate(ctx context.Context, batches []batch) (sample, error) {
	defer context.AfterFunc(ctx, p.close)() // unblocks the readers
	var group errgroup.Group
	var taken, answered atomic.Int64
	waits := make([]float64, len(batches))
	runtime.GC() // collect what encoding left, now rather than on the clock

	start := time.Now()
	for _, conn := range p {
		group.Go(func() error {
			for {
				i := int(taken.Add(1)) - 1
				if i >= len(batches) {
					return nil
				}
				sent := time.Now()
				if err := conn.ask(batches[i]); err != nil {
					taken.Store(int64(len(batches))) // stops the others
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
