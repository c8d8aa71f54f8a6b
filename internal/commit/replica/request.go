package replica

import (
	"errors"
	"fmt"
	"time"
)

const (
	// answerTime is how long a request waits for a node to answer.
	answerTime = 3 * time.Second
	// catchUpTime is how long one waits for a node to get the data. The work goes on after that.
	catchUpTime = 10 * time.Minute
)

// A request is what an operator has asked of a node, which takes one at a time.
type request struct {
	poll poll
	done func(error)
	// onAnswer, if set, is given each hello and each answer to a reservation.
	onAnswer func(*Message)
}

// A poll moves a request on, and reports whether it has ended.
type poll func() (hasEnded bool, _ error)

// Why a request is refused.
var (
	ErrNotLeader = errors.New("this node is not the leader")
	ErrBusy      = errors.New("another change to the replica set is under way")
)

// A SilenceError says that a node has not answered.
type SilenceError struct {
	Addr  string
	cause error // if the transport knows one
}

func (e *SilenceError) Error() string {
	switch {
	case errors.Is(e.cause, errRefused):
		return fmt.Sprintf("cannot use %s as a peer: %v", e.Addr, e.cause)
	case e.cause != nil:
		return fmt.Sprintf("%s does not answer: %v", e.Addr, e.cause)
	}
	return e.Addr + " does not answer"
}

func (n *Node) begin(done func(error), start func() (poll, error)) {
	switch {
	case n.isHalted:
		done(ErrStopped)
		return
	case n.request != nil:
		done(ErrBusy)
		return
	}
	n.request = &request{done: done}
	poll, err := start()
	if err != nil {
		n.endRequest(err)
	} else {
		n.request.poll = poll
	}
	n.advance()
}

func (n *Node) beginAsLeader(done func(error), start func() (poll, error)) {
	n.begin(done, func() (poll, error) {
		if n.term == nil || n.term.phase == elected {
			return nil, ErrNotLeader
		}
		return start()
	})
}

func (n *Node) pollRequest() {
	if n.request == nil {
		return
	}
	if hasEnded, err := n.request.poll(); hasEnded || err != nil {
		n.endRequest(err)
	}
}

func (n *Node) endRequest(err error) {
	if r := n.request; r != nil {
		n.request = nil
		r.done(err)
	}
}

func (n *Node) receiveAnswer(m *Message) {
	if n.request != nil && n.request.onAnswer != nil {
		n.request.onAnswer(m)
	}
}

// A question is a message that is sent until it is answered.
type question struct {
	to               string
	message          Message
	deadline, nextAt time.Duration
}

func (n *Node) newQuestion(to string, m Message) *question {
	return &question{to: to, message: m, deadline: n.Host.Now() + answerTime}
}

func (n *Node) newProbe(to string) *question {
	return n.newQuestion(to, Message{Kind: kindProbe, Number: randomID()})
}

// isAnsweredBy is for a probe. It is false of a hello that was already on its way.
func (q *question) isAnsweredBy(m *Message) bool {
	return m.Kind == kindHello && m.Number == q.message.Number
}

func (n *Node) ask(q *question) error {
	switch now := n.Host.Now(); {
	case now > q.deadline:
		return &SilenceError{Addr: q.to}
	case now >= q.nextAt:
		q.nextAt = now + retryInterval
		n.send(q.to, new(q.message))
	}
	return nil
}
