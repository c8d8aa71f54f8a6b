package board

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/period"
)

// Limits on a definition, and on a range.
const (
	MaxViews   = 32
	MaxKeep    = 1000
	MaxPeriods = 400  // in a window or a range
	MaxCycle   = 3660 // days
)

// NeverFinal is the Late of a board whose periods stay open to late events.
const NeverFinal = -1

// A Mode is how a member's values make its score.
type Mode uint8

// The modes.
const (
	Sum Mode = iota
	Best
	Latest
)

// A TieRule is what orders equal scores.
type TieRule uint8

// The tie rules.
const (
	ByTime TieRule = iota
	ByMember
	ByTiebreak
)

// The words for each, in order.
var (
	modeWords    = []string{"sum", "best", "latest"}
	orderWords   = []string{"desc", "asc"}
	tieWords     = []string{"first", "member", "tiebreak"}
	weekdayWords = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}
)

func (m Mode) String() string { return modeWords[m] }

// A Definition is what RANK.CREATE declares. Durations are in milliseconds.
type Definition struct {
	Views       []View
	Dimensions  []string // besides the league
	League      *League  // or nil
	Calendar    period.Calendar
	Mode        Mode
	Ascending   bool
	Ties        TieRule
	VoteWeight  float64
	Late, Dedup int64

	namesViews bool      // rather than taking the default ones
	given      []setting // those that were not left to a default
	moved      []string  // the spans whose bounds an alteration changes

	// These follow from the views.
	spans      []shape
	retentions []retention // shortest first

	// These are set only in one that is shared.
	encoded        []byte
	latestRollOver *atomic.Pointer[rollOver]
}

// A retention is how many periods of a series the views need, the current one included.
type retention struct {
	series
	periods int
	days    int // the usual length of each, or 0 if that is less
}

type viewKind uint8

const (
	periodView viewKind = iota
	spanView
	rollingView
	trendingView
)

// A View is one of a board's rankings, or for a period a series of them.
type View struct {
	shape
	keep int // of a period; unsetKeep while it is being parsed
}

// A shape is what makes two views the same.
type shape struct {
	name      string
	kind      viewKind
	unit      period.Unit // of a period or a window
	length    int         // of a window, or in days of a cycle
	firstDate time.Time   // of a cycle
	bounds    interval    // of a span
	halfLife  int64
}

// series returns that of a period or a window.
func (s shape) series() series {
	if s.unit == period.Cycle {
		return series{s.name, s.unit}
	}
	return series{unit: s.unit}
}

// isLike reports whether two views are the same, or are one span with different bounds.
func (s shape) isLike(other shape) bool {
	return s == other || s.name == other.name && s.kind == spanView && other.kind == spanView
}

const unsetKeep = -1

var (
	allView     = View{name: "all", kind: spanView, bounds: interval{dawn, forever}}
	defaultKeep = [...]int{period.Hour: 48, period.Day: 30, period.Week: 12, period.Month: 12, period.Year: 5, period.Quarter: 8, period.Cycle: 12}
	usualDays   = [...]int{period.Day: 1, period.Week: 7, period.Month: 30, period.Year: 365, period.Quarter: 91, period.Cycle: 0}
)

func newPeriodView(unit period.Unit) View {
	return View{shape{name: unit.String(), kind: periodView, unit: unit}, unsetKeep}
}

func (d *Definition) view(name string) *View {
	if i := slices.IndexFunc(d.Views, func(v View) bool { return v.name == name }); i >= 0 {
		return &d.Views[i]
	}
	return nil
}

func (d *Definition) has(s shape) bool {
	v := d.view(s.name)
	return v != nil && v.shape == s
}

func (d *Definition) viewNames() string {
	names := make([]string, len(d.Views))
	for i, v := range d.Views {
		names[i] = v.name
	}
	return strings.Join(names, ", ")
}

// derive sets the fields that follow from the views.
func (d *Definition) derive() {
	d.spans, d.retentions, d.encoded, d.latestRollOver = nil, nil, nil, nil
	for _, v := range d.Views {
		switch v.kind {
		case spanView:
			d.spans = append(d.spans, v.shape)
		case periodView:
			d.retentions = append(d.retentions, retention{v.series(), v.keep + 1, usualDays[v.unit] + v.length})
		case rollingView:
			d.retentions = append(d.retentions, retention{v.series(), v.length, usualDays[v.unit]})
		}
	}
	slices.SortFunc(d.retentions, func(r, other retention) int {
		return cmp.Or(r.days-other.days, r.compare(other.series), other.periods-r.periods)
	})
	d.retentions = slices.CompactFunc(d.retentions, func(r, other retention) bool { return r.series == other.series })
}

// retained returns how many periods of a series are retained.
func (d *Definition) retained(s series) int {
	if i := slices.IndexFunc(d.retentions, func(r retention) bool { return r.series == s }); i >= 0 {
		return d.retentions[i].periods
	}
	return 0
}

// spanIndex returns the number of a span, or -1.
func (d *Definition) spanIndex(name string) int {
	for n := range d.spans {
		if d.spans[n].name == name {
			return n
		}
	}
	return -1
}

// Exceeds reports whether it keeps anything that another definition does not.
func (d *Definition) Exceeds(other *Definition) bool {
	return d.Dedup > other.Dedup || other.checkDimensions(d) != nil || slices.ContainsFunc(d.Views, func(v View) bool {
		return !other.has(v.shape) || v.keep > other.view(v.name).keep
	})
}

// clause returns the words that declare a view, without KEEP.
func (s shape) clause() []string {
	switch {
	case s.unit == period.Cycle:
		return []string{"CYCLE", s.name, formatDuration(int64(s.length) * dayLength), "FROM", s.firstDate.Format(time.DateOnly)}
	case s.kind == periodView || s == allView.shape:
		return []string{"PERIOD", s.name}
	case s.kind == rollingView:
		return []string{"ROLLING", s.name}
	case s.kind == spanView:
		return []string{"SPAN", s.name, formatTime(s.bounds.start), formatTime(s.bounds.end)}
	}
	return []string{"TRENDING", formatDuration(s.halfLife)}
}

// fixedOptions returns, in pairs, the options that cannot be altered.
func (d *Definition) fixedOptions() []string {
	order := 0
	if d.Ascending {
		order = 1
	}
	return []string{
		"TZ", d.Calendar.Zone.String(),
		"WEEKSTART", weekdayWords[d.Calendar.WeekStart],
		"DAYSTART", time.Time{}.Add(d.Calendar.DayStart).Format(dayStartLayout),
		"MODE", modeWords[d.Mode],
		"ORDER", orderWords[order],
		"TIES", tieWords[d.Ties],
		"VOTEWEIGHT", string(protocol.AppendDouble(nil, d.VoteWeight)),
	}
}

// Words returns the arguments from which [Parse] makes the same definition. They
// are also how it is stored, and so leave nothing to a default.
func (d *Definition) Words() (words []string) {
	for _, v := range d.Views {
		words = append(words, v.clause()...)
		if v.kind == periodView {
			words = append(words, "KEEP", strconv.Itoa(v.keep))
		}
	}
	for _, name := range d.Dimensions {
		words = append(words, "GROUP", name)
	}
	return slices.Concat(words, d.League.words(), d.fixedOptions(), []string{"LATE", d.lateSetting().value, "DEDUP", d.dedupSetting().value})
}

// checkShape returns an error if wanted has a view that this definition lacks, or
// differs in what cannot be altered.
func (d *Definition) checkShape(wanted *Definition) error {
	have, want := d.fixedOptions(), wanted.fixedOptions()
	for i := 1; i < len(have); i += 2 {
		if have[i] != want[i] {
			return fmt.Errorf("the board exists with %s %s, not %s, and that cannot be altered", have[i-1], have[i], want[i])
		}
	}
	declaration := func(v View) string { return strings.Join(v.clause(), " ") }
	if !d.Views[0].isLike(wanted.Views[0].shape) {
		return fmt.Errorf("the board exists with %s as its first view, not %s, and that cannot be altered",
			declaration(d.Views[0]), declaration(wanted.Views[0]))
	}
	for _, v := range wanted.Views {
		switch existing := d.view(v.name); {
		case !wanted.namesViews || existing != nil && existing.isLike(v.shape):
		case existing != nil:
			return fmt.Errorf("the board exists with %s, not %s: DROP %s and add it again with RANK.ALTER", declaration(*existing), declaration(v), v.name)
		default:
			return fmt.Errorf("the board exists without the view %s: add it with RANK.ALTER", declaration(v))
		}
	}
	return d.checkDimensions(wanted)
}
