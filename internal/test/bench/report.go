package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

const blank = "–"

// A result is a row with the samples taken of it, by contender's name.
type result struct {
	row
	samples map[string][]sample
}

// preamble says what was measured, and where.
func preamble(contenders []contender, hardware string, opts options) string {
	versions := make([]string, len(contenders))
	for i, c := range contenders {
		versions[i] = displayNames[c.name] + " " + c.version
	}
	text := fmt.Sprintf("- Servers: %s\n- Hardware: %s\n- Rounds: %d\n", strings.Join(versions, ", "), hardware, opts.Rounds)
	if opts.Members != fullSize {
		text += fmt.Sprintf("- Scaled: %d members stand for 1M, and the targets do not apply\n", opts.Members)
	}
	return text
}

// report gives the cases a table of their own, since they are hundreds.
func report(results []result, names []string) string {
	var cases, others []result
	for _, res := range results {
		if res.id == caseRow {
			cases = append(cases, res)
		} else {
			others = append(others, res)
		}
	}
	var text string
	if others != nil {
		text += "\n" + table(others, names)
	}
	if cases != nil {
		text += "\n" + caseTable(cases, names)
	}
	return text
}

// caseTable puts the worst ratio first, under a summary of them all.
func caseTable(results []result, names []string) string {
	slices.SortStableFunc(results, func(a, b result) int {
		x, _ := a.ratio()
		y, _ := b.ratio()
		return cmp.Compare(x.value, y.value)
	})
	var compared, missed int
	var logs float64
	for _, res := range results {
		if r, ok := res.ratio(); ok {
			compared, logs = compared+1, logs+math.Log(r.value)
			if !res.target.met(r.value) {
				missed++
			}
		}
	}
	summary := "Server CPU per command."
	if compared > 0 {
		mean := math.Exp(logs / float64(compared))
		summary += fmt.Sprintf(" %d of %d ratios miss their target. The geometric mean of all is %s (target %s: %s).",
			missed, compared, asFactor(mean), caseMean.text, caseMean.verdict(mean))
	}
	return summary + "\n\n" + table(results, names)
}

// table renders the medians as Markdown, with a column for each named contender.
func table(results []result, names []string) string {
	header := []string{"#", "Work"}
	for _, name := range names {
		header = append(header, displayNames[name])
	}
	header = append(header, "Ratio", "Target", "Met")

	lines := [][]string{header, slices.Repeat([]string{"---"}, len(header))}
	for _, res := range results {
		lines = append(lines, res.cells(names))
	}
	var text strings.Builder
	for _, cells := range lines {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(cells, " | "))
	}
	if strings.Contains(text.String(), byCPU) {
		fmt.Fprintf(&text, "\nA ratio%s compares server CPU per command, because the client left a server less than %.0f%% busy.\n",
			byCPU, 100*saturated)
	}
	return text.String()
}

const byCPU = " by CPU"

func (res result) cells(names []string) []string {
	cells := []string{res.id, res.title}
	for _, name := range names {
		cell := blank
		if samples := res.samples[name]; samples != nil {
			cell = median(samples).format(res.unit)
		}
		cells = append(cells, cell)
	}
	r, ok := res.ratio()
	if !ok {
		return append(cells, blank, res.target.text, blank)
	}
	text := asFactor(r.value)
	if r.byCPU {
		text += byCPU
	}
	return append(cells, text, res.target.text, res.target.verdict(r.value))
}

func (t target) verdict(ratio float64) string {
	switch {
	case t.met == nil:
		return blank
	case t.met(ratio):
		return "yes"
	}
	return "**no**"
}

// ratio returns false if a server that the comparison needs was not measured.
func (res result) ratio() (ratio, bool) {
	if res.samples[rankd] == nil {
		return ratio{}, false
	}
	var peers []sample
	for name, samples := range res.samples {
		if name != rankd {
			peers = append(peers, median(samples))
		}
	}
	return res.target.compare(median(res.samples[rankd]), peers)
}
