package rowfile

import (
	"math"
	"regexp"
)

var totalLabel = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sum|summe|gesamt|totale|totaal|合计|总计|合計|итого)\s*:?$`)

// totals tells a spreadsheet's row of totals, which would otherwise win the ranking, from a member of that name.
type totals struct {
	rows int
	sum  float64
}

// isTotal reports whether a row is labelled as a total and is the sum of two or more before it.
// If not, it adds the row to the sum.
func (t *totals) isTotal(member []byte, score float64) bool {
	const rounding = 1e-3 // a spreadsheet saves its cells as it shows them
	if t.rows >= 2 && math.Abs(score-t.sum) < rounding*math.Abs(t.sum) && totalLabel.Match(member) {
		return true
	}
	t.rows++
	t.sum += score
	return false
}
