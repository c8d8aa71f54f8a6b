package session

import (
	"maps"
	"slices"
	"sync"

	"github.com/rankd/rankd/internal/glob"
	"github.com/rankd/rankd/protocol"
)

// A TopicKind is one of the things that can be subscribed to.
type TopicKind uint8

// The kinds. With no cluster, shard channels are merely a second set of names.
const (
	Channel TopicKind = iota
	Pattern
	ShardChannel
	topicKinds
)

// A broker knows who has subscribed to what. Messages are queued under its one lock,
// so all subscribers get them in the same order.
type broker struct {
	mu     sync.Mutex
	topics [topicKinds]map[string]audience
}

type audience map[*protocol.Conn]struct{}

// CountTopics counts those of each kind that have subscribers.
func (h *Hub) CountTopics() (n [topicKinds]int) {
	b := &h.broker
	b.mu.Lock()
	defer b.mu.Unlock()
	for kind, topics := range b.topics {
		n[kind] = len(topics)
	}
	return n
}

// Subscribe adds a subscription, unless the session has it.
func (s *Session) Subscribe(kind TopicKind, topic string) {
	if s.subscriptions[kind] == nil {
		s.subscriptions[kind] = map[string]bool{}
	}
	s.subscriptions[kind][topic], s.Conn.Listening = true, true

	b := &s.hub.broker
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.topics[kind] == nil {
		b.topics[kind] = map[string]audience{}
	}
	if b.topics[kind][topic] == nil {
		b.topics[kind][topic] = audience{}
	}
	b.topics[kind][topic][s.Conn] = struct{}{}
}

// Unsubscribe ends a subscription, if the session has it.
func (s *Session) Unsubscribe(kind TopicKind, topic string) {
	if delete(s.subscriptions[kind], topic); len(s.subscriptions[kind]) == 0 {
		s.subscriptions[kind] = nil
	}
	b := &s.hub.broker
	b.mu.Lock()
	defer b.mu.Unlock()
	if delete(b.topics[kind][topic], s.Conn); len(b.topics[kind][topic]) == 0 {
		delete(b.topics[kind], topic)
	}
	if len(b.topics[kind]) == 0 { // maps never shrink
		b.topics[kind] = nil
	}
}

// Topics returns the session's subscriptions of one kind, in order.
func (s *Session) Topics(kind TopicKind) []string {
	return slices.Sorted(maps.Keys(s.subscriptions[kind]))
}

// Subscriptions counts those of one kind.
func (s *Session) Subscriptions(kind TopicKind) int { return len(s.subscriptions[kind]) }

// Publish queues a message for the subscribers of a channel or a shard channel, and
// returns how many there are. It waits for none of them.
func (h *Hub) Publish(kind TopicKind, channel, message []byte) (receivers int) {
	b := &h.broker
	b.mu.Lock()
	defer b.mu.Unlock()
	// The body is encoded at most once, however many patterns match.
	var body protocol.Writer
	send := func(a audience, heading ...string) {
		if len(a) == 0 {
			return
		}
		if receivers == 0 {
			const framing = 32
			body.Grow(len(channel) + len(message) + framing)
			body.Bulk(channel)
			body.Bulk(message)
		}
		receivers += len(a)
		a.send(slices.Clone(heading), body.Bytes())
	}
	if kind == ShardChannel {
		send(b.topics[kind][string(channel)], "smessage")
		return receivers
	}
	send(b.topics[kind][string(channel)], "message")
	for pattern, a := range b.topics[Pattern] {
		if glob.Match([]byte(pattern), channel) {
			send(a, "pmessage", pattern)
		}
	}
	return receivers
}

// send queues a heading and a body, which is a channel and a message, for everyone.
func (a audience) send(heading []string, body []byte) {
	size := len(body)
	for _, word := range heading {
		size += len(word)
	}
	write := func(w *protocol.Writer) {
		w.Push(len(heading) + 2)
		for _, word := range heading {
			w.BulkString(word)
		}
		w.Raw(body)
	}
	for conn := range a {
		conn.Push(size, write)
	}
}

// Topics returns those of one kind that have subscribers, in order.
func (h *Hub) Topics(kind TopicKind) []string {
	h.broker.mu.Lock()
	topics := slices.Collect(maps.Keys(h.broker.topics[kind]))
	h.broker.mu.Unlock()
	slices.Sort(topics)
	return topics
}

// Subscribers counts those of a topic.
func (h *Hub) Subscribers(kind TopicKind, topic []byte) int {
	h.broker.mu.Lock()
	defer h.broker.mu.Unlock()
	return len(h.broker.topics[kind][string(topic)])
}
