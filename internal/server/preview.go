package server

import (
	"sync"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/server/auth"
)

// previews gather the next commands of clients that do not pipeline, to prefetch them as if one
// client had sent them all. They are only hints, so nobody waits for them.
type previews struct {
	mu sync.Mutex
	// client is nobody's, since a lock would make its holder wait for what others have yet to commit.
	client *Client
	batch  []protocol.Command
	specs  []*command.Spec
	args   [][]byte // of batch
	text   []byte   // of args
}

// Preview is as in [protocol.Previewer].
func (c *Client) Preview(batch []protocol.Command) (isWorthWaiting bool) {
	if !c.server.isHeapLarge.Load() || c.Role == auth.Unauthenticated || c.transaction.isOpen {
		return false
	}
	for _, args := range batch {
		if s, err := c.server.table.Resolve(args); err == nil && s.Probe != nil && isShort(args) {
			c.isPreviewed = c.server.previews.add(c, s, args)
		}
	}
	return c.isPreviewed
}

func isShort(args [][]byte) bool {
	const mostBytes, perArgument = 512, 16
	size := perArgument * len(args)
	for i := 0; i < len(args) && size <= mostBytes; i++ {
		size += len(args[i])
	}
	return size <= mostBytes
}

func (p *previews) add(from *Client, s *command.Spec, args [][]byte) (isAdded bool) {
	isFree := p.mu.TryLock()
	if !isFree {
		return false
	}
	defer p.mu.Unlock()
	if p.client == nil {
		p.client = from.server.newClient(nil)
		p.client.Tx.NeverWaits = true
	}
	if len(p.batch) == command.Window || p.client.Tx.DB != from.Tx.DB {
		p.prefetch()
		p.client.Tx.DB = from.Tx.DB
	}
	first := len(p.args)
	for _, arg := range args {
		p.text = append(p.text, arg...)
		p.args = append(p.args, p.text[len(p.text)-len(arg):])
	}
	p.batch, p.specs = append(p.batch, p.args[first:]), append(p.specs, s)
	return true
}

// flush comes before one of the commands runs.
func (p *previews) flush() {
	isFree := p.mu.TryLock()
	if isFree {
		defer p.mu.Unlock()
		p.prefetch()
	}
}

func (p *previews) prefetch() {
	if len(p.batch) > 1 {
		p.client.prefetch(p.batch, p.specs, new([command.Window]keyspace.Hint))
		p.client.Unlock()
	}
	p.batch, p.specs, p.args, p.text = p.batch[:0], p.specs[:0], p.args[:0], p.text[:0]
}
