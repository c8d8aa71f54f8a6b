package paged

import (
	"slices"
	"testing"

	"github.com/rankd/rankd/internal/test/seed"
)

func TestTablesMatchSlicesAndKnowTheirRoom(t *testing.T) {
	const pages, limit = 12, 16
	r := seed.Rand(t)
	var tables [3]Table[int]
	var models [len(tables)][pages][]int
	for step := range 20_000 {
		i, n, length := r.IntN(len(tables)), r.IntN(pages), r.IntN(limit+1)
		table, page := &tables[i], &models[i][n]
		switch other := (i + 1) % len(tables); {
		case r.IntN(50) == 0:
			table.Release()
			*table = tables[other].Clone()
			for n, page := range models[other] {
				models[i][n] = slices.Clone(page)
			}
		case length == 0 || r.IntN(3) == 0:
			table.Truncate(n, length)
			*page = (*page)[:min(length, len(*page))]
		default:
			table.Extend(n, length, limit)[length-1] = step
			*page = append(*page, make([]int, max(length-len(*page), 0))...)
			(*page)[length-1] = step
		}

		for i := range tables {
			room := 0
			for n, want := range models[i] {
				var got []int
				if n < tables[i].Len() {
					got = tables[i].Page(n)
				}
				room += cap(got)
				if !slices.Equal(got, want) {
					t.Fatalf("step %d: page %d of table %d is %v, want %v", step, n, i, got, want)
				}
			}
			if tables[i].room != room {
				t.Fatalf("step %d: table %d counts room for %d, and has %d", step, i, tables[i].room, room)
			}
		}
	}
}
