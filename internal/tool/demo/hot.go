package demo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

const (
	postEvery = 5 * time.Hour
	postsRead = 100 // how many of the latest posts still find readers
	voters    = 5000
)

type post struct {
	name, title string
	published   time.Time
	appeal      float64
	peak        time.Duration // its age when it is read most
}

// interest climbs to the post's peak, and then fades with a long tail.
func (p post) interest(at time.Time) float64 {
	age := max(0, float64(at.Sub(p.published))/float64(p.peak))
	return p.appeal * age / (1 + age*age*math.Sqrt(age))
}

// hot ranks the posts of a site that never stops publishing, by reads and votes.
type hot struct {
	random *rand.Rand
	titles []string
	posts  []post    // oldest first
	due    time.Time // of the next post
}

func newHot(random *rand.Rand, start time.Time) *hot {
	return &hot{random: random, titles: titles(random), due: start.Add(-history - postsRead*postEvery)}
}

func (*hot) declare() []command {
	return []command{{"RANK.CREATE", hotKey, "PERIOD", "day", "PERIOD", "week", "ROLLING", "7d", "TRENDING", "6h", "VOTEWEIGHT", 10}}
}

func (h *hot) event(at time.Time, batch int) []command {
	for !h.due.After(at) {
		h.publish()
	}
	p := choose(h.random, h.posts[len(h.posts)-postsRead:], func(p post) float64 { return p.interest(at) })
	reads := 1 + h.random.IntN(2*batch)
	commands := []command{{"RANK.ADD", hotKey, p.name, reads, "AT", at.UnixMilli(), "META", p.title}}
	if h.random.IntN(4) == 0 {
		voter := fmt.Sprint("reader:", h.random.IntN(voters))
		commands = append(commands, command{"RANK.VOTE", hotKey, p.name, voter, "ON", "AT", at.UnixMilli()})
	}
	return commands
}

func (h *hot) publish() {
	n := len(h.posts)
	h.posts = append(h.posts, post{
		name:      fmt.Sprint("post:", n+1),
		title:     h.titles[n%len(h.titles)],
		published: h.due,
		appeal:    math.Exp(0.8 * h.random.NormFloat64()),
		peak:      time.Duration(6+h.random.IntN(48)) * time.Hour,
	})
	h.due = h.due.Add(postEvery)
}
