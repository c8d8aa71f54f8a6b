package replica

import (
	"errors"
	"fmt"
	"slices"
)

// A rollCall finds out whether the voters that a removal would leave are a majority just now. One
// that answered a moment before the request may have died since.
type rollCall struct {
	node     *Node
	probes   []*question
	answered []uint64
}

// callRoll takes the answers that come to the node's request.
func (n *Node) callRoll(m Membership) *rollCall {
	r := &rollCall{node: n}
	for _, id := range m.ids(Voter) {
		if id == n.identity.node {
			r.answered = append(r.answered, id)
		} else {
			r.probes = append(r.probes, n.newProbe(n.addrOf(id)))
		}
	}
	n.request.onAnswer = r.takeAnswer
	return r
}

func (r *rollCall) takeAnswer(m *Message) {
	// Another node may be at a voter's address.
	i := slices.IndexFunc(r.probes, func(q *question) bool { return q.isAnsweredBy(m) })
	if voter := r.node.membership.withID(m.From); i >= 0 && voter != nil && voter.Addr == r.probes[i].to {
		r.probes, r.answered = slices.Delete(r.probes, i, i+1), append(r.answered, m.From)
	}
}

func (r *rollCall) poll(m Membership) (hasMajority bool, _ error) {
	voters := len(m.ids(Voter))
	switch {
	case voters == 0:
		return false, errors.New("it is the last voter")
	case m.hasQuorum(r.answered):
		return true, nil
	}
	for _, probe := range r.probes {
		if err := r.node.ask(probe); err != nil {
			return false, fmt.Errorf("only %d of the other %d voters are answering, which is no majority: %w", len(r.answered), voters, err)
		}
	}
	return false, nil
}
