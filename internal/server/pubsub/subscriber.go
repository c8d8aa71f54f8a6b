package pubsub

import (
	"slices"

	"github.com/rankd/rankd/internal/server/outbox"
	"github.com/rankd/rankd/internal/server/quota"
)

// A Subscriber is one client's subscriptions. It belongs to that client's goroutine.
type Subscriber struct {
	Broker *Broker
	Outbox *outbox.Outbox

	topics [Kinds]topics
	size   int
}

// Size estimates the memory of the subscriptions.
func (s *Subscriber) Size() int { return s.size }

// UnsubscribeAll ends every subscription.
func (s *Subscriber) UnsubscribeAll() {
	for kind := range Kinds {
		for _, t := range s.topics[kind].All() {
			s.leave(kind, t)
		}
	}
}

// Subscribe adds a subscription, unless the subscriber has it.
func (s *Subscriber) Subscribe(kind Kind, name []byte) {
	if s.topics[kind].Get(string(name)) != nil {
		return
	}
	b := s.Broker
	b.mu.Lock()
	defer b.mu.Unlock()
	t := b.topics[kind].Get(string(name))
	if t == nil {
		t = &topic{name: string(name)}
		t.audience = t.first[:0]
		b.topics[kind].Add(t.name, t)
	}
	t.audience = append(t.audience, s.Outbox)
	s.topics[kind].Add(t.name, t)
	s.size += quota.EntrySize(len(name))
}

// Unsubscribe ends a subscription, if the subscriber has it.
func (s *Subscriber) Unsubscribe(kind Kind, name []byte) {
	if t := s.topics[kind].Get(string(name)); t != nil {
		s.leave(kind, t)
	}
}

func (s *Subscriber) leave(kind Kind, t *topic) {
	s.topics[kind].Delete(t.name)
	s.size -= quota.EntrySize(len(t.name))
	b := s.Broker
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.Index(t.audience, s.Outbox)
	t.audience = slices.Delete(t.audience, i, i+1)
	if cap(t.audience) > len(t.first) {
		clear(t.first[:]) // which has been outgrown, and must not keep a connection alive
	}
	if len(t.audience) == 0 {
		b.topics[kind].Delete(t.name)
	}
}

// AppendTopics appends the subscriber's subscriptions of one kind, in order.
func (s *Subscriber) AppendTopics(names []string, kind Kind) []string {
	all := appendNames(names, &s.topics[kind])
	slices.Sort(all[len(names):])
	return all
}

// Count counts those of one kind.
func (s *Subscriber) Count(kind Kind) int { return s.topics[kind].Len() }
