package board

import (
	"math"

	"github.com/rankd/rankd/internal/value/zset"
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
	scores, next zset.Shared  // next is empty until the epoch nears its end
	recency      zset.Shared  // by the time of each member's last event
	shown        *zset.Shared // nil, or scores without the concealed members
	// Hidden scores: of members that have faded, and from before a member returned.
	faded, earlier fadedSet
	// No member fades before fadesAt.
	fadesAt        int64
	isFadesAtExact bool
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
	t := &trending{halfLife: halfLife}
	t.epoch = t.epochAt(b.clock)
	if b.earliest != forever {
		t.completeAt, t.votesFrom = b.clock+t.lifetime(), b.clock+1
	}
	return t
}

// sets also takes nil.
func (t *trending) sets() []*zset.Shared {
	if t == nil {
		return nil
	}
	return []*zset.Shared{&t.scores, &t.next, &t.recency, &t.faded.scores, &t.faded.recency, &t.earlier.scores, &t.earlier.recency}
}

func (t *trending) lifetime() int64        { return lifetime * t.halfLife }
func (t *trending) epochAt(at int64) int64 { return at / (epochLength * t.halfLife) }

func (t *trending) weight(at int64) float64 { return t.weightIn(t.epoch, at) }

// weightIn takes whole half-lives apart, so that they double it exactly. Events that
// are worth the same then tie, in whichever epoch they arrive.
func (t *trending) weightIn(epoch, at int64) float64 {
	whole, part := at/t.halfLife-epoch*epochLength, at%t.halfLife
	return math.Ldexp(exp2(float64(part)/float64(t.halfLife)), int(whole))
}

// rescale turns a score of one epoch into that of another.
func rescale(score float64, from, to int64) float64 {
	const beyondAnyExponent = 8
	return math.Ldexp(score, int(min(max(from-to, -beyondAnyExponent), beyondAnyExponent))*epochLength)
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

// changesAt returns an instant before which time alone changes nothing in the view.
func (t *trending) changesAt(now int64) int64 {
	at := min(t.fadesAt, (t.epoch+1)*epochLength*t.halfLife)
	if now < t.completeAt {
		return min(at, t.completeAt)
	}
	return at
}

func (t *trending) findFadesAt(now int64) {
	t.fadesAt, t.isFadesAtExact = forever, true
	if n := t.lapsed(&t.recency, now); n < t.recency.Len() {
		t.fadesAt = int64(t.recency.At(n).Score) + t.lifetime()
	}
}

// ageTrending brings the view up to the clock.
func (b *Board) ageTrending() {
	t := b.trending
	if epoch := t.epochAt(b.clock); epoch != t.epoch {
		b.moveFadedAside(math.MaxInt) // so that whoever stays is in next
		t.dropShown()
		t.scores.Release()
		t.scores, t.next, t.epoch = t.next, zset.Shared{}, epoch
	}
	if b.clock >= t.fadesAt {
		t.findFadesAt(b.clock)
		if b.overdue() > unnoticed { // which is work for Maintain, even if they stay hidden
			b.freeAt = 0
		}
	}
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

func (b *Board) removeTrending(id zset.ID) {
	t := b.trending
	b.untied().Delete(&t.recency, id)
	b.ranked().Delete(&t.scores, id)
	b.ranked().Delete(&t.next, id)
	b.showTrending(id)
}

// eraseTrending removes a member's hidden scores too.
func (b *Board) eraseTrending(id zset.ID) {
	if t := b.trending; t != nil {
		t.isFadesAtExact = t.isFadesAtExact && !t.recency.Has(id)
		b.removeTrending(id)
		b.removeFaded(&t.faded, id)
		b.removeFaded(&t.earlier, id)
	}
}

// admitTrending comes before a value of some time is added.
func (b *Board) admitTrending(id zset.ID, at int64) {
	if t := b.trending; !t.has(id, b.clock) {
		b.restartTrending(id)
		t.fadesAt, b.freeAt = min(t.fadesAt, at+t.lifetime()), min(b.freeAt, at+t.lifetime())
	}
}

func (b *Board) countTrending(e zset.Entry, at int64) {
	b.admitTrending(e.ID, at)
	e.Score = float64(e.Score * b.trending.weight(at)) // rounded here, and not as part of the sum
	b.addWeighted(e, at)
}

// addWeighted adds a value that has been multiplied by its weight.
func (b *Board) addWeighted(e zset.Entry, at int64) {
	t, last := b.trending, at
	b.untied().Merge(&t.recency, zset.Entry{ID: e.ID, Score: float64(at)}, func(old, e zset.Entry) zset.Entry {
		if int64(old.Score)+t.lifetime() == t.fadesAt {
			t.isFadesAtExact = false
		}
		e.Score = max(e.Score, old.Score)
		last = int64(e.Score)
		return e
	})
	b.ranked().Merge(&t.scores, e, b.def.combine)
	b.showTrending(e.ID)
	if t.fadeEpoch(last) > t.epoch {
		b.carryOver(e.ID)
	}
}

// carryOver writes a member into the next epoch's set.
func (b *Board) carryOver(id zset.ID) {
	t := b.trending
	if e, found := t.scores.Get(id); found {
		e.Score = rescale(e.Score, t.epoch, t.epoch+1)
		b.ranked().Put(&t.next, e)
	}
}

// rebuildNext makes the next epoch's set, which is not stored.
func (b *Board) rebuildNext() {
	t := b.trending
	t.next.Release()
	for e := range t.recency.All {
		if t.fadeEpoch(int64(e.Score)) > t.epoch {
			b.carryOver(e.ID)
		}
	}
}
