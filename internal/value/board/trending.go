package board

import (
	"math"

	"github.com/rankd/rankd/zset"
)

// Decay changes no order, so nothing stored ever decays. Instead a value is stored
// times a weight that doubles every half-life, and readers divide by the present
// weight.
//
// Weights would overflow after a thousand half-lives, so each epoch starts them
// from 1 again. That needs no pass over the members: whoever is still trending at
// the end of an epoch has had an event in its last lifetime, and those events
// write the member into the next epoch's set as well.
type trending struct {
	halfLife     int64
	epoch        int64
	scores, next *zset.Set // next is nil until the epoch nears its end
	recency      *zset.Set // by the time of each member's last event
	// completeAt is when the events from before the view was added stop mattering.
	completeAt int64
	votesFrom  int64 // usual votes before it were cast before the view was added
}

// Both are in half-lives.
const (
	lifetime    = 40
	epochLength = 512
)

func (b *Board) newTrending(halfLife int64) *trending {
	t := &trending{halfLife: halfLife, scores: b.names.NewSet(b.def.setTies()), recency: b.names.NewSet(zset.NoTies)}
	if t.epoch = t.epochAt(b.clock); b.earliest != forever {
		t.completeAt, t.votesFrom = b.clock+t.lifetime(), b.clock+1
	}
	return t
}

func (t *trending) lifetime() int64        { return lifetime * t.halfLife }
func (t *trending) epochAt(at int64) int64 { return at / (epochLength * t.halfLife) }

// weight takes whole half-lives apart, so that they double it exactly. Events that
// are worth the same then tie, in whichever epoch they arrive.
func (t *trending) weight(at int64) float64 {
	whole, part := at/t.halfLife-t.epoch*epochLength, at%t.halfLife
	return math.Ldexp(math.Exp2(float64(part)/float64(t.halfLife)), int(whole))
}

// lens turns stored scores into what they are worth at an instant.
func (t *trending) lens(now int64) func(float64) float64 {
	weight := t.weight(now)
	return func(stored float64) float64 {
		// Rounding off the last bits makes a value that was just added read as itself.
		const noise = 1 << 8
		return math.Float64frombits((math.Float64bits(stored/weight) + noise/2) &^ (noise - 1))
	}
}

// turnEpoch brings the epoch up to the clock.
func (b *Board) turnEpoch() {
	t := b.trending
	epoch := t.epochAt(b.clock)
	if epoch == t.epoch {
		return
	}
	b.drop(t.scores)
	if t.scores = t.next; epoch != t.epoch+1 || t.next == nil {
		b.drop(t.next)
		t.scores = b.names.NewSet(b.def.setTies())
	}
	t.epoch, t.next = epoch, nil
}

// takes reports whether an event is recent enough to count.
func (t *trending) takes(at, now int64) bool { return t != nil && at > now-t.lifetime() }

func (t *trending) has(id zset.ID, now int64) bool {
	if t == nil {
		return false
	}
	last, found := t.recency.Get(id)
	return found && t.takes(int64(last.Score), now)
}

func (t *trending) remove(id zset.ID) {
	t.recency.Delete(id)
	t.scores.Delete(id)
	if t.next != nil {
		t.next.Delete(id)
	}
}

func (b *Board) countTrending(e zset.Entry, at int64) {
	t := b.trending
	if !t.has(e.ID, b.clock) {
		t.remove(e.ID)
		b.due = min(b.due, at+t.lifetime()+grace)
	}
	t.recency.Merge(zset.Entry{ID: e.ID, Score: float64(at)}, func(old, e zset.Entry) zset.Entry {
		e.Score = max(e.Score, old.Score)
		return e
	})
	e.Score *= t.weight(at)
	t.scores.Merge(e, b.def.combine)

	if t.epochAt(b.clock+t.lifetime()) > t.epoch {
		if t.next == nil {
			t.next = b.names.NewSet(b.def.setTies())
		}
		e, _ = t.scores.Get(e.ID)
		e.Score = math.Ldexp(e.Score, -epochLength)
		t.next.Put(e)
	}
}

// faded returns how many members are due to leave.
func (t *trending) faded(now int64) int { return t.recency.CountThrough(float64(now - t.lifetime())) }

// Fades reports whether advancing to now will take a member out of the trending view.
func (b *Board) Fades(now int64) bool {
	return b.trending != nil && now > b.clock && b.trending.faded(now) > b.trending.faded(b.clock)
}

// removeFaded removes up to limit of them and visits each, and reports whether there
// were any.
func (b *Board) removeFaded(limit int, visit func(zset.ID)) bool {
	n := min(b.trending.faded(b.clock), limit)
	for range n {
		id := b.trending.recency.EntryAt(0).ID
		b.trending.remove(id)
		visit(id)
	}
	return n > 0
}

// catchUpTrending removes them all. It leaves their names to Tend, because freeing
// a name changes an ID, which a range that has just been read may hold.
func (b *Board) catchUpTrending() {
	var gone []zset.Entry
	if b.removeFaded(math.MaxInt, func(id zset.ID) { gone = append(gone, zset.Entry{ID: id}) }) {
		b.depart(b.names.NewSet(zset.NoTies, gone...))
	}
}
