package main

import (
	"bytes"
	"fmt"
	"html"
	"slices"
)

// chart draws the ratios of the headline rows as bars, against a line at 1×. Its
// colours suit a light page and a dark one.
func chart(results []result) []byte {
	const width, labelWidth, barsWidth, top, pitch = 720, 230, 430, 44, 30
	results = slices.DeleteFunc(slices.Clone(results), func(res result) bool {
		_, isCompared := res.ratio()
		return res.headline == "" || !isCompared
	})
	largest := 1.0
	for _, res := range results {
		r, _ := res.ratio()
		largest = max(largest, r.value)
	}
	length := func(ratio float64) float64 { return barsWidth * ratio / largest }
	bottom := top + pitch*len(results)

	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" font-family="system-ui, sans-serif" font-size="14" fill="#768390">`+"\n", width, bottom+28)
	fmt.Fprintf(&svg, `<text x="%d" y="22" font-weight="600">Times as fast as the better of Redis and Valkey</text>`+"\n", labelWidth)
	for i, res := range results {
		r, _ := res.ratio()
		y := top + pitch*i
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`, labelWidth-12, y+15, html.EscapeString(res.headline))
		fmt.Fprintf(&svg, `<rect x="%d" y="%d" width="%.0f" height="20" rx="3" fill="#5b6ee1"/>`, labelWidth, y, length(r.value))
		fmt.Fprintf(&svg, `<text x="%.0f" y="%d" font-weight="600">%.1f×</text>`+"\n", labelWidth+length(r.value)+8, y+15, r.value)
	}
	level := labelWidth + length(1)
	fmt.Fprintf(&svg, `<path d="M%.0f %dV%d" stroke="#768390" stroke-dasharray="3 3"/>`, level, top-8, bottom)
	fmt.Fprintf(&svg, `<text x="%.0f" y="%d" text-anchor="middle">1×</text>`+"\n</svg>\n", level, bottom+18)
	return svg.Bytes()
}
