package simulation

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/rankd/rankd/internal/commit/replica"
)

// A history is what the clients have asked and been told.
type history struct {
	operations []*operation // by ID, from 1
	hasBoard   bool
	// The list's first value is from before there was a set.
	firstList string
}

func (w *world) begin(k kind) *operation {
	op := &operation{kind: k, id: len(w.history.operations) + 1, reply: reply{outcome: refused}, calledAt: w.now}
	w.history.operations = append(w.history.operations, op)
	return op
}

// checkReply is given how much of the list the node had shown before it was asked.
func (w *world) checkReply(op *operation, m *machine, shown int) {
	switch {
	case op.outcome != answered:
	case op.kind == createBoard:
		w.history.hasBoard = true
	case op.kind == publish:
		m.noteDelivery(strconv.Itoa(op.id))
	case op.kind == readList && len(op.text) < shown:
		w.failf("%s shows older state than it did: %d bytes of the list, after %d", m, len(op.text), shown)
	case op.kind == readList:
		m.shown = max(m.shown, len(op.text))
	}
}

func (m *machine) noteDelivery(message string) {
	if m.delivered[message] {
		m.world.failf("%s delivers message %s twice", m, message)
	}
	m.delivered[message] = true
}

func (p *process) checkDelivery(message string) {
	p.world.note("%s delivers message %s", p, message)
	p.noteDelivery(message)
	id, _ := strconv.Atoi(message)
	if op := p.world.history.operations[id-1]; op.outcome == answered && op.returnedAt < p.startedAt {
		p.world.failf("%s delivers message %s, which is from before it started", p, message)
	}
}

// checkLeases finds a former leader that would still answer a read, though no client may happen to ask it.
func (p *process) checkLeases() {
	for _, m := range p.world.machines {
		old := m.process
		if old == nil || old.view.Term == nil || old.node.Status().RaftTerm >= p.node.Status().RaftTerm {
			continue
		}
		if holds, _ := old.node.Ledger.Check(replica.Claim{View: old.view, ReadAt: old.Now()}); holds {
			p.world.failf("%s would answer a read, though %s has succeeded it", old, p)
		}
	}
}

// checkHistory reads each key once more, so that every write is held to account.
func (w *world) checkHistory() {
	list := w.readFromLeader(readList)
	w.readFromLeader(readRegister)
	w.readFromLeader(readScore)
	h := &w.history
	for _, op := range h.operations {
		if op.kind == readList && op.outcome == answered && !strings.HasPrefix(list, op.text) {
			w.failf("read %d shows what never committed: %q, of %q", op.id, op.text, list)
		}
	}

	// An unknown write that nobody has seen is left out, or the search would try every subset of them.
	wasSeen := func(write *operation) bool {
		if write.kind == appendItem {
			return strings.Contains(","+list, ","+write.item())
		}
		value := strconv.Itoa(write.id)
		return slices.ContainsFunc(h.operations, func(op *operation) bool { return op.kind == readRegister && op.text == value })
	}
	for _, object := range []struct {
		name, first string
		write, read kind
	}{{"list", h.firstList, appendItem, readList}, {"register", "", setRegister, readRegister}, {"board", "", addEvent, readScore}} {
		var operations []porcupine.Operation
		for _, op := range h.operations {
			entry := porcupine.Operation{Input: op, Call: int64(op.calledAt), Return: int64(op.returnedAt)}
			switch {
			case op.kind == object.write && op.outcome == unknown && wasSeen(op):
				entry.Return = math.MaxInt64
			case op.outcome != answered || op.kind != object.write && (op.kind != object.read || !op.fromLeader):
				continue
			}
			operations = append(operations, entry)
		}
		model := porcupine.Model{
			Init: func() any { return object.first },
			Step: func(value, op, _ any) (bool, any) { return op.(*operation).step(value.(string), list) },
		}
		if result := porcupine.CheckOperationsTimeout(model, operations, time.Minute); result != porcupine.Ok {
			w.failf("the %s's history is not linearizable: %v", object.name, result)
		}
	}
}

// step is the model: it reports whether the operation fits a value, and returns the next.
func (op *operation) step(value, lastList string) (fits bool, next string) {
	switch op.kind {
	case appendItem:
		next = value + op.item()
		return strings.HasPrefix(lastList, next) && (op.outcome == unknown || op.text == ":"+strconv.Itoa(len(next))), next
	case setRegister:
		return true, strconv.Itoa(op.id)
	case addEvent:
		score, _ := strconv.Atoi(value)
		return true, strconv.Itoa(score + op.id)
	}
	return op.text == value, value
}
