package board

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/value/zset"
)

// BenchmarkPipeline sends events as a pipeline does: a batch is prefetched, and then counted.
func BenchmarkPipeline(b *testing.B) {
	const members = 200_000
	for name, definition := range map[string]string{
		"five views":     "PERIOD all PERIOD day PERIOD week PERIOD month ROLLING 7d",
		"two dimensions": "PERIOD week ROLLING 7d GROUP country GROUP guild",
	} {
		b.Run(name, func(b *testing.B) {
			board, r := newBoard(b, definition), rand.New(rand.NewPCG(1, 2))
			var events [cpucache.Batch]Event
			var probes [cpucache.Batch]zset.Probe
			var texts [cpucache.Batch][3][]byte
			var places [cpucache.Batch][2]Place
			send := func(next func() int) {
				for i := range events {
					n, t := next(), &texts[i]
					t[0], t[1], t[2] = fmt.Appendf(t[0][:0], "user:%012d", n), fmt.Append(t[1][:0], n%20), fmt.Append(t[2][:0], n/5)
					places[i] = [...]Place{{"country", t[1]}, {"guild", t[2]}}
					events[i] = Event{Member: t[0], Value: float64(1 + r.IntN(members)), In: places[i][:len(board.def.Dimensions)]}
					probes[i] = zset.Probe{Member: t[0], Score: events[i].Value, Intent: zset.ToIncrement}
				}
				board.Prefetch(probes[:], func(i int, dimension string) []byte {
					return places[i][slices.Index(board.def.Dimensions, dimension)].Group
				})
				for i := range events {
					if _, err := board.Add(&events[i]); err != nil {
						b.Fatal(err)
					}
					board.FlushJournal(func([]byte) {})
				}
			}
			for order := r.Perm(members); len(order) > 0; {
				send(func() (n int) { n, order = order[0], order[1:]; return n })
			}
			for b.Loop() {
				send(func() int { return r.IntN(members) })
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(events)), "ns/event")
		})
	}
}
