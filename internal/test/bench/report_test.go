package main

import (
	"encoding/xml"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTable(t *testing.T) {
	results := []result{
		{
			row{id: "4", title: "Read", unit: perSecond, target: atLeast(2, throughput)},
			map[string][]sample{
				rankd:   {{9e6, 1e-7, 1e-4}, {1e6, 5e-7, 1e-3}, {1e5, 9e-7, 9e-3}},
				"redis": {{5e5, 2e-6, 4e-3}},
			},
		},
		{
			row{id: "9", title: "Memory", unit: inBytes, target: atMost(0.65, shareOfLeast)},
			map[string][]sample{rankd: {{value: 60}}, "redis": {{value: 80}}},
		},
		{
			row{id: "7", title: "No peer", unit: inSeconds, target: atLeast(8, speedup)},
			map[string][]sample{rankd: {{value: 0.15}}},
		},
		{
			row{id: "19", title: "No rankd", unit: asFactor, target: atLeast(1.7, ownFigure)},
			nil,
		},
	}
	want := `| # | Work | rankd | Redis | Ratio | Target | Met |
| --- | --- | --- | --- | --- | --- | --- |
| 4 | Read | 1M/s, CPU 0.5 µs, p99 1 ms | 500k/s, CPU 2 µs, p99 4 ms | 4× by CPU | ≥ 2× | yes |
| 9 | Memory | 60 B | 80 B | 0.75× | ≤ 0.65× | **no** |
| 7 | No peer | 150 ms | – | – | ≥ 8× | – |
| 19 | No rankd | – | – | – | ≥ 1.7× | – |

A ratio by CPU compares server CPU per command, because the client left a server less than 95% busy.
`
	if diff := cmp.Diff(want, table(results, []string{rankd, "redis"})); diff != "" {
		t.Errorf("table (-want +got):\n%s", diff)
	}
}

func TestChartDrawsEachHeadlineToScale(t *testing.T) {
	charted := func(label string, own float64) result {
		return result{row{headline: label, target: atLeast(1, rate)}, map[string][]sample{rankd: {{value: own}}, "redis": {{value: 10}}}}
	}
	var svg struct {
		Texts []string `xml:"text"`
		Bars  []struct {
			Width int `xml:"width,attr"`
		} `xml:"rect"`
	}
	if err := xml.Unmarshal(chart([]result{charted("a < b", 40), charted("", 90), charted("c", 20)}), &svg); err != nil {
		t.Fatal(err)
	}
	if len(svg.Bars) != 2 || svg.Bars[0].Width != 2*svg.Bars[1].Width || !slices.Equal(svg.Texts[1:5], []string{"a < b", "4.0×", "c", "2.0×"}) {
		t.Errorf("got %+v", svg)
	}
}
