package session

import (
	"slices"
	"sync"

	"github.com/rankd/rankd/internal/base/glob"
	"github.com/rankd/rankd/internal/base/tidy"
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
	topics [topicKinds]topics
}

// A topic is a channel or a pattern that has subscribers.
type topic struct {
	name     string
	audience []*protocol.Conn
	first    [1]*protocol.Conn // spares most topics an allocation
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
func (h *Hub) CountTopics() (n [topicKinds]int) {
	b := &h.broker
	b.mu.Lock()
	defer b.mu.Unlock()
	for kind := range b.topics {
		n[kind] = b.topics[kind].Len()
	}
	return n
}

// Subscribe adds a subscription, unless the session has it.
func (s *Session) Subscribe(kind TopicKind, name []byte) {
	s.Conn.Listening = true
	if s.subscriptions[kind].Get(string(name)) != nil {
		return
	}
	b := &s.hub.broker
	b.mu.Lock()
	defer b.mu.Unlock()
	t := b.topics[kind].Get(string(name))
	if t == nil {
		t = &topic{name: string(name)}
		t.audience = t.first[:0]
		b.topics[kind].Add(t.name, t)
	}
	t.audience = append(t.audience, s.Conn)
	s.subscriptions[kind].Add(t.name, t)
	s.subscribedSize += entrySize(len(name))
}

// Unsubscribe ends a subscription, if the session has it.
func (s *Session) Unsubscribe(kind TopicKind, name []byte) {
	if t := s.subscriptions[kind].Get(string(name)); t != nil {
		s.leave(kind, t)
	}
}

func (s *Session) leave(kind TopicKind, t *topic) {
	s.subscriptions[kind].Delete(t.name)
	s.subscribedSize -= entrySize(len(t.name))
	b := &s.hub.broker
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.Index(t.audience, s.Conn)
	if t.audience = slices.Delete(t.audience, i, i+1); cap(t.audience) > len(t.first) {
		clear(t.first[:]) // which has been outgrown, and must not keep a connection alive
	}
	if len(t.audience) == 0 {
		b.topics[kind].Delete(t.name)
	}
}

// AppendTopics appends the session's subscriptions of one kind, in order.
func (s *Session) AppendTopics(names []string, kind TopicKind) []string {
	all := appendNames(names, &s.subscriptions[kind])
	slices.Sort(all[len(names):])
	return all
}

// Subscriptions counts those of one kind.
func (s *Session) Subscriptions(kind TopicKind) int { return s.subscriptions[kind].Len() }

// Publish queues a message for the subscribers of a channel or a shard channel, and
// returns how many there are. It waits for none of them.
func (h *Hub) Publish(kind TopicKind, channel, message []byte) (receivers int) {
	b := &h.broker
	b.mu.Lock()
	defer b.mu.Unlock()
	if t := b.topics[kind].Get(string(channel)); t != nil {
		receivers += t.send(kind, t.name, string(message))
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
			receivers += t.send(Pattern, copied[:len(channel)], copied[len(channel):])
		}
	}
	return receivers
}

var headings = [topicKinds]string{Channel: "message", Pattern: "pmessage", ShardChannel: "smessage"}

// send queues a message for the audience, and counts that.
func (t *topic) send(kind TopicKind, channel, message string) int {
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
	for _, conn := range t.audience {
		conn.Push(len(t.name)+len(channel)+len(message), write)
	}
	return len(t.audience)
}

// Topics returns those of one kind that have subscribers, in order.
func (h *Hub) Topics(kind TopicKind) []string {
	h.broker.mu.Lock()
	names := appendNames(nil, &h.broker.topics[kind])
	h.broker.mu.Unlock()
	slices.Sort(names)
	return names
}

// Subscribers counts those of a topic.
func (h *Hub) Subscribers(kind TopicKind, name []byte) int {
	h.broker.mu.Lock()
	defer h.broker.mu.Unlock()
	if t := h.broker.topics[kind].Get(string(name)); t != nil {
		return len(t.audience)
	}
	return 0
}
