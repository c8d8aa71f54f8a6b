package session

import "github.com/rankd/rankd/protocol"

// Totals count from the start, or from ResetTotals.
type Totals struct {
	Connections    int64 // accepted
	Rejected       int64 // for want of room
	CutOff         int64 // at a limit
	AuthFailures   int64
	Received, Sent int64 // bytes
}

func (t *Totals) add(u protocol.Usage) { t.Received, t.Sent = t.Received+u.Received, t.Sent+u.Sent }

// A Census counts what a hub holds.
type Census struct {
	Totals
	Clients, Blocked, Subscribed, Tracking, Watching int
	Topics                                           [topicKinds]int
	TrackedKeys, TrackedPrefixes                     int   // once for each client
	BufferBytes                                      int64 // input, output and open transactions
}

// Census costs a step for each session.
func (h *Hub) Census() Census {
	h.mu.Lock()
	c := Census{Totals: h.past, Clients: len(h.sessions)}
	for _, s := range h.sessions {
		c.count(s)
	}
	h.mu.Unlock()
	c.AuthFailures, c.Topics = h.authFailures.Load(), h.CountTopics()
	c.TrackedKeys, c.TrackedPrefixes = h.trackers.count()
	return c
}

func (c *Census) count(s *Session) {
	usage := s.Conn.Usage()
	c.add(usage)
	s.mu.Lock()
	defer s.mu.Unlock()
	c.BufferBytes += usage.Input + usage.Output + int64(s.status.QueuedBytes)
	count := func(n *int, yes bool) {
		if yes {
			*n++
		}
	}
	count(&c.Blocked, s.status.IsBlocked)
	count(&c.Subscribed, s.status.IsSubscribed())
	count(&c.Tracking, s.status.Tracking != nil)
	count(&c.Watching, s.status.Watched > 0)
}

// ResetTotals starts them from zero.
func (h *Hub) ResetTotals() {
	h.mu.Lock()
	defer h.mu.Unlock()
	var open Totals
	for _, s := range h.sessions {
		open.add(s.Conn.Usage())
	}
	h.past = Totals{Received: -open.Received, Sent: -open.Sent}
	h.authFailures.Store(0)
}
