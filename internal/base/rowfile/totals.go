package rowfile

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
)

// totalWords are what spreadsheets and people call a total. totalSigns are the same in scripts
// that put no space around a word.
const (
	totalWords = `(grand|sub|eind)?(totals?|total[eit]|totaa?l|totaux|totais|totales)|sums?|somm[ae]|s[ou]ma|(total|del)?summa|` +
		`(ins)?gesamt|(gesamt|teil|zwischen|end)?(summe|ergebnis)|razem|ogółem|celkem|součet|spolu|ukupno|összesen|(vég|rész)?összeg|` +
		`toplam|yhteensä|i alt|итог[ио]?|всего|сумма|разом|всього|підсумок|σύνολο|άθροισμα|jumlah|tổng|(ال)?(مجموع|إجمالي)|סה"כ|סכום|कुल`
	totalSigns = `[合总總総小集][计計]|汇总|[합총소]계|요약|รวม`
)

var (
	hasTotalWord = regexp.MustCompile(`(?i)(^|\PL)(` + totalWords + `)($|\PL)|` + totalSigns)
	namesAGroup  = regexp.MustCompile(`(?i)\S\s+(` + totalWords + `|` + totalSigns + `)$`) // as "Red Total" does
)

// maxGroups bounds how many subtotals a total of subtotals may cover, unless it covers all.
const maxGroups = 64

// totals tells a spreadsheet's totals and subtotals, which would win the ranking, from members
// with such names. Both the label and the arithmetic must say so. The arithmetic is tested first,
// since it is cheaper.
type totals struct {
	rows      int       // so far that are no totals
	sum       float64   // of those rows
	groups    []float64 // sum, as it was at each subtotal
	subtotals float64   // the sum of the subtotals, which a careless grand total includes
	first     Row
}

func isSum(score, sum float64) bool {
	const rounding = 1e-3 // a spreadsheet saves its cells as it shows them
	return math.Abs(score-sum) < rounding*math.Abs(sum)
}

// isTotal reports whether a row totals those above it. If not, it counts the row as a member.
// A blank label counts as a total's, which is then in another column.
func (t *totals) isTotal(row *Row) bool {
	if kept, ok := t.match(row); ok && (len(row.Member) == 0 || hasTotalWord.Match(row.Member)) {
		t.groups = append(t.groups[max(0, kept-maxGroups):kept], t.sum)
		t.subtotals += row.Score
		return true
	}
	if t.rows == 0 {
		t.first = Row{Member: bytes.Clone(row.Member), Score: row.Score, Line: row.Line}
	}
	t.rows++
	t.sum += row.Score
	return false
}

// match looks for a run of rows, ending just above, that a row is the sum of. It returns how many
// subtotals lie before that run.
func (t *totals) match(row *Row) (groupsBefore int, ok bool) {
	for i, start := range slices.Backward(t.groups) {
		if isSum(row.Score, t.sum-start) {
			return i + 1, true
		}
	}
	if !isSum(row.Score, t.sum) && !isSum(row.Score, t.sum+t.subtotals) {
		return 0, false
	}
	// To equal a single row is more often a tie.
	return 0, t.rows > 1 || len(t.groups) > 0 || namesAGroup.Match(row.Member)
}

// checkFirst refuses a first row that totals all the others, as in a sheet sorted by score.
func (t *totals) checkFirst() error {
	if t.rows > 2 && isSum(t.first.Score, t.sum-t.first.Score) && hasTotalWord.Match(t.first.Member) {
		return &fatalError{t.first.Line, totalError(t.first.Member, "below")}
	}
	return nil
}

func totalError(label []byte, side string) error {
	return fmt.Errorf("%s is the sum of the rows %s: remove it, or give --keep-totals if it is a member", quote(label), side)
}
