package demo

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// A contender has a lasting talent, and a form that comes and goes.
type contender struct {
	name   string
	talent float64 // in (0, 1]
	cycle  float64 // days from one peak of form to the next
	phase  float64 // in cycles
}

// A crowd is a fixed group of contenders.
type crowd struct {
	random     *rand.Rand
	start      time.Time
	contenders []contender
}

// newCrowd gives the names a long tail of talent, the most to the first.
func newCrowd(random *rand.Rand, start time.Time, names []string) crowd {
	c := crowd{random: random, start: start}
	for i, name := range names {
		c.contenders = append(c.contenders, contender{
			name:   name,
			talent: 6 / float64(6+i),
			cycle:  9 + 30*random.Float64(),
			phase:  random.Float64(),
		})
	}
	return c
}

// strength is talent times form, in (0, 1].
func (c crowd) strength(who contender, at time.Time) float64 {
	cycles := at.Sub(c.start).Hours()/24/who.cycle + who.phase
	return who.talent * (0.6 + 0.4*math.Sin(2*math.Pi*cycles))
}

// pick chooses a contender, the stronger the more often.
func (c crowd) pick(at time.Time) contender {
	return choose(c.random, c.contenders, func(who contender) float64 { return c.strength(who, at) })
}

// choose returns one of the items, with a chance in proportion to its weight.
func choose[T any](random *rand.Rand, items []T, weight func(T) float64) T {
	totals := make([]float64, len(items))
	total := 0.0
	for i, item := range items {
		total += weight(item)
		totals[i] = total
	}
	i, _ := slices.BinarySearch(totals, random.Float64()*total)
	return items[i]
}
