package set

import (
	"math"

	"github.com/rankd/rankd/internal/base/cpucache"
)

// Scored is a set as the input of a sorted-set merge: every score is 1.
type Scored struct{ *Set }

// Unordered yields every member, several at a time.
func (s Scored) Unordered(yield func(members [][]byte, scores []float64) bool) {
	size := min(s.Len(), cpucache.Batch)
	batch, scores := make([][]byte, 0, size), make([]float64, size)
	for from := 0; from < s.Len(); from += cpucache.Batch {
		batch = s.appendBatch(batch[:0], from)
		for i := range batch {
			scores[i] = 1
		}
		if !yield(batch, scores[:len(batch)]) {
			return
		}
	}
}

// Scores sets scores[i] to 1 if members[i] is in the set, and to NaN if not.
func (s Scored) Scores(members [][]byte, scores []float64) {
	for i, found := range s.HasEach(members) {
		scores[i] = 1
		if !found {
			scores[i] = math.NaN()
		}
	}
}

// Marks is Scores.
func (s Scored) Marks(members [][]byte, marks []float64) { s.Scores(members, marks) }
