// Package pubsub knows who has subscribed to what, and queues messages for them.
package pubsub

import (
	"slices"
	"sync"

	"github.com/rankd/rankd/internal/base/glob"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/base/tidy"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/server/outbox"
)

// A Kind is one of the things that can be subscribed to.
type Kind uint8

// The kinds. With no cluster, shard channels are merely a second set of names.
const (
	Channel Kind = iota
	Pattern
	ShardChannel
	Kinds
)

// A Broker has the topics of one server. Messages are queued under its one lock,
// so all subscribers get them in the same order.
type Broker struct {
	mu     sync.Mutex
	topics [Kinds]topics
}

// A topic is a channel or a pattern that has subscribers.
type topic struct {
	name     string
	audience []*outbox.Outbox
	first    [1]*outbox.Outbox // spares most topics an allocation
}

type topics = tidy.Map[string, *topic]

// appendNames appends the names of some topics, in no order.
func appendNames(names []string, of *topics) []string {
	for name := range of.All() {
		names = append(names, name)
	}
	return names
}

// CountTopics counts those of each kind that have subscribers.
func (b *Broker) CountTopics() (n [Kinds]int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for kind := range b.topics {
		n[kind] = b.topics[kind].Len()
	}
	return n
}

// Publish queues a message for the subscribers of a channel or a shard channel, and
// returns how many there are. It waits for none of them.
func (b *Broker) Publish(kind Kind, channel, message []byte, after keyspace.Dependency) (receivers int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if t := b.topics[kind].Get(string(channel)); t != nil {
		receivers += t.send(kind, t.name, string(message), after)
	}
	if kind == ShardChannel || b.topics[Pattern].Len() == 0 {
		return receivers
	}
	var copied string // once, however many patterns match
	for pattern, t := range b.topics[Pattern].All() {
		if glob.Match([]byte(pattern), channel) {
			if copied == "" {
				copied = string(channel) + string(message)
			}
			receivers += t.send(Pattern, copied[:len(channel)], copied[len(channel):], after)
		}
	}
	return receivers
}

var headings = [Kinds]string{Channel: "message", Pattern: "pmessage", ShardChannel: "smessage"}

// send queues a message for the audience, and counts that.
func (t *topic) send(kind Kind, channel, message string, after keyspace.Dependency) int {
	write := func(w *protocol.Writer) {
		if kind == Pattern {
			w.Push(4)
			w.BulkString(headings[kind])
			w.BulkString(t.name)
		} else {
			w.Push(3)
			w.BulkString(headings[kind])
		}
		w.BulkString(channel)
		w.BulkString(message)
	}
	for _, to := range t.audience {
		to.Push(after, len(t.name)+len(channel)+len(message), write)
	}
	return len(t.audience)
}

// Topics returns those of one kind that have subscribers, in order.
func (b *Broker) Topics(kind Kind) []string {
	b.mu.Lock()
	names := appendNames(nil, &b.topics[kind])
	b.mu.Unlock()
	slices.Sort(names)
	return names
}

// Subscribers counts those of a topic.
func (b *Broker) Subscribers(kind Kind, name []byte) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if t := b.topics[kind].Get(string(name)); t != nil {
		return len(t.audience)
	}
	return 0
}
