package board

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// This file reads and writes the clauses that declare dimensions and a league.

func (p *parser) group(values []string) error {
	name := values[0]
	switch {
	case name == leagueDimension:
		return errors.New("league is the dimension that LEAGUE declares")
	case p.seen["/"+name]:
		return fmt.Errorf("%s is named twice: to start it afresh, DROP it in one RANK.ALTER and add it in another", name)
	case slices.Contains(p.Dimensions, name):
	case len(p.Dimensions) == MaxDimensions:
		return fmt.Errorf("a board has at most %d dimensions", MaxDimensions)
	default:
		p.Dimensions = append(p.Dimensions, name)
	}
	p.seen["/"+name] = true
	return checkName(name)
}

// A leagueOption is a number that may follow LEAGUE.
type leagueOption struct {
	name     string
	value    *int
	from, to int
}

func (l *League) options() []leagueOption {
	return []leagueOption{
		{"COHORT", &l.Cohort, 1, MaxCohort}, {"DIVISIONS", &l.Divisions, 1, MaxDivisions},
		{"PROMOTE", &l.Promote, 0, MaxCohort}, {"DEMOTE", &l.Demote, 0, MaxCohort},
	}
}

func (p *parser) league(values []string) (err error) {
	l := &League{Period: values[0], Cohort: 30, Divisions: 1}
	for options := l.options(); len(p.words) > 0; p.words = p.words[2:] {
		i := slices.IndexFunc(options, func(o leagueOption) bool { return strings.EqualFold(o.name, p.words[0]) })
		if i < 0 {
			break
		}
		o := options[i]
		if p.seen[o.name] {
			return fmt.Errorf("%s is given twice", o.name)
		}
		p.seen[o.name] = true
		if len(p.words) > 1 {
			*o.value, err = strconv.Atoi(p.words[1])
		}
		if len(p.words) < 2 || err != nil || *o.value < o.from || *o.value > o.to {
			return fmt.Errorf("%s takes a number from %d to %d", o.name, o.from, o.to)
		}
	}
	if max(l.Promote, l.Demote) > l.Cohort {
		return fmt.Errorf("PROMOTE and DEMOTE are at most COHORT, which is %d", l.Cohort)
	}
	p.League = l
	return nil
}

// checkLeague runs once the views are known.
func (p *parser) checkLeague() error {
	if p.League == nil {
		return nil
	}
	if name := strings.ToLower(p.League.Period); p.view(p.League.Period) == nil && p.view(name) != nil {
		p.League.Period = name
	}
	if v := p.view(p.League.Period); v != nil && v.kind == periodView {
		return nil
	}
	if p.altering {
		return fmt.Errorf("%s is the period of the league, which stays for as long as the board", p.League.Period)
	}
	return fmt.Errorf("LEAGUE takes a period or a cycle of the board, not %s: the board has %s", quote(p.League.Period), p.viewNames())
}

// words also takes nil.
func (l *League) words() []string {
	if l == nil {
		return nil
	}
	words := []string{"LEAGUE", l.Period}
	for _, o := range l.options() {
		words = append(words, o.name, strconv.Itoa(*o.value))
	}
	return words
}

// checkDimensions is the part of checkShape for these clauses.
func (d *Definition) checkDimensions(wanted *Definition) error {
	for _, name := range wanted.Dimensions {
		if !slices.Contains(d.Dimensions, name) {
			return fmt.Errorf("the board exists without GROUP %s: add it with RANK.ALTER", name)
		}
	}
	switch have, want := strings.Join(d.League.words(), " "), strings.Join(wanted.League.words(), " "); {
	case want == "" || want == have:
		return nil
	case have == "":
		return errors.New("the board exists without a LEAGUE, and that cannot be altered")
	default:
		return fmt.Errorf("the board exists with %s, not %s, and that cannot be altered", have, want)
	}
}
