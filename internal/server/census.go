package server

import (
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/server/pubsub"
)

// Totals count from the start, or from CONFIG RESETSTAT.
type Totals struct {
	Connections    int64 // accepted
	Rejected       int64 // for want of room
	CutOff         int64 // at a limit
	AuthFailures   int64
	Received, Sent int64 // bytes
}

func (t *Totals) add(u protocol.Usage) { t.Received, t.Sent = t.Received+u.Received, t.Sent+u.Sent }

// A Census counts a server's clients, and what they hold.
type Census struct {
	Totals
	Clients, Blocked, Subscribed, Tracking, Watching int
	Topics                                           [pubsub.Kinds]int
	TrackedKeys, TrackedPrefixes                     int   // once for each client
	BufferBytes                                      int64 // input, output and open transactions
}

// ClientCensus costs a step for each client.
func (s *Server) ClientCensus() Census {
	l := &s.clients
	l.mu.Lock()
	c := Census{Totals: l.past, Clients: len(l.open)}
	for _, client := range l.open {
		c.count(client)
	}
	l.mu.Unlock()
	c.AuthFailures, c.Topics = s.Guard.Failures.Load(), s.broker.CountTopics()
	c.TrackedKeys, c.TrackedPrefixes = s.trackers.Count()
	return c
}

func (c *Census) count(s *Client) {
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

func (l *clientList) resetTotals() {
	l.mu.Lock()
	defer l.mu.Unlock()
	var open Totals
	for _, c := range l.open {
		open.add(c.Conn.Usage())
	}
	l.past = Totals{Received: -open.Received, Sent: -open.Sent}
}
