package precise

import "slices"

// A Sum is the exact sum of some finite doubles, whatever their order. The zero Sum is 0, and
// copies are independent.
//
// It is Shewchuk's expansion: doubles whose bits do not overlap. For whole numbers of ordinary
// size that is just one.
type Sum struct {
	largest float64
	rest    *[]float64 // from the smallest; never modified, and nil for none
}

// Add adds a number, which may take back one that was added.
func (s *Sum) Add(x float64) {
	var parts []float64
	add := func(part float64) {
		w := sum(x, part)
		x = w.high
		if w.low != 0 {
			parts = append(parts, w.low)
		}
	}
	if s.rest != nil {
		for _, part := range *s.rest {
			add(part)
		}
	}
	add(s.largest)
	if n := len(parts); x == 0 && n > 0 {
		x, parts = parts[n-1], parts[:n-1]
	}
	s.largest, s.rest = x, nil
	if len(parts) > 0 {
		s.rest = new(slices.Clip(parts))
	}
}

// Float returns the nearest double, or the even one of two.
func (s *Sum) Float() float64 {
	if s.rest == nil {
		return s.largest
	}
	total, rest := wide{high: s.largest}, *s.rest
	for total.low == 0 && len(rest) > 0 {
		total, rest = sum(total.high, rest[len(rest)-1]), rest[:len(rest)-1]
	}
	// What was rounded off may be exactly half a step, and then the smaller parts decide.
	if len(rest) > 0 && (total.low < 0) == (rest[len(rest)-1] < 0) {
		if away := sum(total.high, 2*total.low); away.low == 0 {
			return away.high
		}
	}
	return total.high
}
