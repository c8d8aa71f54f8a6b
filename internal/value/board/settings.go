package board

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A setting is a KEEP, LATE or DEDUP, or the bounds of a span, in the words that declare it.
type setting struct{ name, value string }

func keepSetting(v View) setting {
	return setting{v.clause()[0] + " " + v.name + " KEEP", strconv.Itoa(v.keep)}
}

func spanSetting(s shape) setting {
	return setting{"SPAN " + s.name, strings.Join(s.clause()[2:], " ")}
}

func (d *Definition) dedupSetting() setting { return setting{"DEDUP", formatDuration(d.Dedup)} }

func (d *Definition) lateSetting() setting {
	if d.Late == NeverFinal {
		return setting{"LATE", "never"}
	}
	return setting{"LATE", formatDuration(d.Late)}
}

func (d *Definition) settings() (list []setting) {
	for _, v := range d.Views {
		if v.kind == periodView {
			list = append(list, keepSetting(v))
		} else if v.kind == spanView && v.shape != allView.shape {
			list = append(list, spanSetting(v.shape))
		}
	}
	return append(list, d.lateSetting(), d.dedupSetting())
}

// A settingHistory is the settings that a board has had before its present ones.
// An application that has not been updated still declares those.
type settingHistory struct {
	past      []setting // newest first, and never modified
	isUnknown bool      // so that any may have been among them
}

// maxPastValues is how many earlier values of each setting are remembered.
const maxPastValues = 16

// after returns the history once one definition has been altered to another.
func (h settingHistory) after(old, def *Definition) (next settingHistory) {
	present, values := def.settings(), map[string]int{}
	for _, s := range slices.Concat(old.settings(), h.past) {
		// Spans and cycles come and go under ever new names, so the past of one goes with it.
		isGone := !strings.HasPrefix(s.name, "PERIOD") && !slices.ContainsFunc(present, func(p setting) bool { return p.name == s.name })
		if !isGone && !slices.Contains(present, s) && !slices.Contains(next.past, s) && values[s.name] < maxPastValues {
			next.past = append(next.past, s)
			values[s.name]++
		}
	}
	return next
}

// Satisfies returns nil if the board serves someone who declares it as wanted, and
// otherwise the difference.
func (b *Board) Satisfies(wanted *Definition) error {
	if err := b.def.checkShape(wanted); err != nil || b.rare.history.isUnknown {
		return err
	}
	for _, have := range b.def.settings() {
		for _, want := range wanted.given {
			if want.name == have.name && want != have && !slices.Contains(b.rare.history.past, want) {
				return fmt.Errorf("the board exists with %s %s, not %s: change that with RANK.ALTER", have.name, have.value, want.value)
			}
		}
	}
	return nil
}
