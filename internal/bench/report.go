package main

import (
	"fmt"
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
	text, met := asFactor(r.value), "**no**"
	if r.byCPU {
		text += byCPU
	}
	if res.target.met(r.value) {
		met = "yes"
	}
	return append(cells, text, res.target.text, met)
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
