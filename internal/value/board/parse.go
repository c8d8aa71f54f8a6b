package board

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rankd/rankd/period"
)

const dayStartLayout = "15:04"

// A parser reads the options of RANK.CREATE or RANK.ALTER into a definition.
type parser struct {
	Definition
	words    []string
	altering bool
	isStored bool // so that its zone is taken on trust
	dropped  []shape
	seen     map[string]bool // options, and views with "@" before their names
}

// Parse reads the arguments of RANK.CREATE that follow the board's name.
func Parse(words []string) (*Definition, error) { return parse(words, false) }

func parse(words []string, isStored bool) (*Definition, error) {
	p := parser{
		words: words, isStored: isStored,
		Calendar:   period.Calendar{Zone: time.UTC, WeekStart: time.Monday},
		VoteWeight: 1, Late: NeverFinal, Dedup: 7 * dayLength,
	}
	return p.run()
}

// Altered returns the definition after the arguments of RANK.ALTER.
func (d *Definition) Altered(words []string) (*Definition, error) {
	p := parser{words: words, Definition: *d, altering: true}
	p.Views, p.Dimensions, p.given, p.moved = slices.Clone(d.Views), slices.Clone(d.Dimensions), nil, nil
	return p.run()
}

func (p *parser) run() (*Definition, error) {
	p.seen = map[string]bool{}
	for len(p.words) > 0 {
		if err := p.option(); err != nil {
			return nil, err
		}
	}
	p.namesViews = len(p.Views) > 0
	if !p.namesViews {
		p.Views = []View{allView, newPeriodView(period.Day), newPeriodView(period.Week), newPeriodView(period.Month)}
	}
	for i, v := range p.Views {
		if v.keep == unsetKeep {
			p.Views[i].keep = defaultKeep[v.unit]
		}
	}
	switch {
	case p.view("trending") != nil && p.Mode != Sum:
		return nil, fmt.Errorf("TRENDING needs MODE sum, not %s", p.Mode)
	case p.Ties == ByTiebreak && p.Mode != Best:
		return nil, fmt.Errorf("TIES tiebreak needs MODE best, not %s", p.Mode)
	}
	if err := cmp.Or(p.checkLeague(), p.checkNames()); err != nil {
		return nil, err
	}
	p.derive()
	return new(p.Definition), nil
}

// An option is a keyword and its values.
type option struct {
	name, takes   string
	values        int
	create, alter bool
	repeats       bool
	parse         func(p *parser, values []string) error
}

var options = []option{
	{name: "PERIOD", takes: "hour, day, week, month, quarter, year or all", values: 1, create: true, alter: true, repeats: true, parse: (*parser).period},
	{name: "ROLLING", takes: fmt.Sprintf("from 1 to %d minutes, hours or days, as in 60m, 24h or 7d", MaxPeriods), values: 1, create: true, alter: true, repeats: true, parse: (*parser).rolling},
	{name: "CYCLE", takes: "a name, a length such as 3d or 2w, FROM and a date", values: 4, create: true, alter: true, repeats: true, parse: (*parser).cycle},
	{name: "SPAN", takes: "a name and two times", values: 3, create: true, alter: true, repeats: true, parse: (*parser).span},
	{name: "TRENDING", takes: "a half-life of at least 1s", values: 1, create: true, alter: true, parse: (*parser).trending},
	{name: "GROUP", takes: "the name of a dimension", values: 1, create: true, alter: true, repeats: true, parse: (*parser).group},
	{name: "LEAGUE", takes: "a period, and then perhaps COHORT, DIVISIONS, PROMOTE and DEMOTE", values: 1, create: true, parse: (*parser).league},
	{name: "DROP", takes: "the name of a view or a dimension", values: 1, alter: true, repeats: true, parse: (*parser).drop},
	{name: "TZ", takes: "an IANA zone", values: 1, create: true, parse: func(p *parser, v []string) (err error) {
		p.Calendar.Zone, err = period.LoadZone(v[0])
		if err != nil && p.isStored { // the rules then come from a Time
			p.Calendar.Zone, err = time.FixedZone(v[0], 0), nil
		}
		return err
	}},
	choice("WEEKSTART", weekdayWords, func(p *parser, i int) { p.Calendar.WeekStart = time.Weekday(i) }),
	{name: "DAYSTART", takes: "a time of day from 00:00 to 23:59", values: 1, create: true, parse: func(p *parser, v []string) error {
		t, err := time.Parse(dayStartLayout, v[0])
		if err != nil {
			return errValue
		}
		p.Calendar.DayStart = time.Duration(t.Hour()*60+t.Minute()) * time.Minute
		return nil
	}},
	choice("MODE", modeWords, func(p *parser, i int) { p.Mode = Mode(i) }),
	choice("ORDER", orderWords, func(p *parser, i int) { p.Ascending = i == 1 }),
	choice("TIES", tieWords, func(p *parser, i int) { p.Ties = TieRule(i) }),
	{name: "LATE", takes: "a duration or never", values: 1, create: true, alter: true, parse: func(p *parser, v []string) (err error) {
		p.Late = NeverFinal
		if !strings.EqualFold(v[0], "never") {
			p.Late, err = parseDuration(v[0])
		}
		p.given = append(p.given, p.lateSetting())
		return err
	}},
	{name: "DEDUP", takes: "a duration above 0", values: 1, create: true, alter: true, parse: func(p *parser, v []string) (err error) {
		p.Dedup, err = parseDuration(v[0])
		if err == nil && p.Dedup == 0 {
			return errValue
		}
		p.given = append(p.given, p.dedupSetting())
		return err
	}},
	{name: "VOTEWEIGHT", takes: "a number", values: 1, create: true, parse: func(p *parser, v []string) (err error) {
		p.VoteWeight, err = ParseValue([]byte(v[0]))
		return err
	}},
}

// errValue stands for an error that says what the option takes.
var errValue = errors.New("bad value")

func choice(name string, words []string, set func(*parser, int)) option {
	return option{name: name, takes: "one of " + strings.Join(words, ", "), values: 1, create: true, parse: func(p *parser, v []string) error {
		i := slices.Index(words, strings.ToLower(v[0]))
		if i < 0 {
			return errValue
		}
		set(p, i)
		return nil
	}}
}

func (p *parser) allows(o option) bool { return p.altering && o.alter || !p.altering && o.create }

func (p *parser) option() error {
	i := slices.IndexFunc(options, func(o option) bool { return strings.EqualFold(o.name, p.words[0]) })
	if i < 0 || !p.allows(options[i]) {
		return p.unknownOption(i >= 0)
	}
	o := options[i]
	switch {
	case len(p.words) <= o.values:
		return fmt.Errorf("%s takes %s", o.name, o.takes)
	case p.seen[o.name] && !o.repeats:
		return fmt.Errorf("%s is given twice", o.name)
	}
	values := p.words[1 : 1+o.values]
	p.words, p.seen[o.name] = p.words[1+o.values:], true
	switch err := o.parse(p, values); {
	case errors.Is(err, errValue):
		return fmt.Errorf("%s takes %s, not %s", o.name, o.takes, quote(values[0]))
	case err != nil:
		return fmt.Errorf("%s: %w", o.name, err)
	}
	return nil
}

func (p *parser) unknownOption(exists bool) error {
	var accepted []string
	for _, o := range options {
		if p.allows(o) {
			accepted = append(accepted, o.name)
		}
	}
	problem := "is not an option"
	switch {
	case strings.EqualFold(p.words[0], "keep"):
		return errors.New("KEEP must follow a CYCLE, or PERIOD hour, day, week, month, quarter or year")
	case slices.ContainsFunc(new(League).options(), func(o leagueOption) bool { return strings.EqualFold(o.name, p.words[0]) }):
		return fmt.Errorf("%s must follow LEAGUE and its period, in RANK.CREATE", strings.ToUpper(p.words[0]))
	case p.altering && strings.EqualFold(p.words[0], "rewind"):
		return errors.New("REWIND goes in a RANK.ALTER of its own")
	case exists && p.altering:
		problem = "cannot be altered"
	}
	return fmt.Errorf("%s %s: the options are %s", quote(p.words[0]), problem, strings.Join(accepted, ", "))
}

// declare adds a view or, if the board has it already, updates its KEEP.
func (p *parser) declare(v View) error {
	existing := p.view(v.name)
	switch {
	case p.seen["@"+v.name]:
		return fmt.Errorf("the view %s is given twice", v.name)
	case slices.ContainsFunc(p.dropped, func(s shape) bool { return s == v.shape || s.unit == period.Cycle && s.series() == v.series() }):
		return fmt.Errorf("to start %s afresh, DROP it in one RANK.ALTER and add it in another", v.name)
	case existing == nil && len(p.Views) == MaxViews:
		return fmt.Errorf("a board has at most %d views", MaxViews)
	case existing == nil:
		p.Views = append(p.Views, v)
	case existing.shape != v.shape && existing.isLike(v.shape):
		existing.bounds, p.moved = v.bounds, append(p.moved, v.name)
	case existing.shape != v.shape:
		return fmt.Errorf("the board has %s: DROP %s first", strings.Join(existing.clause(), " "), v.name)
	case v.keep != unsetKeep:
		existing.keep = v.keep
	}
	p.seen["@"+v.name] = true
	return nil
}

func (p *parser) period(values []string) error {
	name := strings.ToLower(values[0])
	if name == allView.name {
		return p.declare(allView)
	}
	unit, ok := period.ParseUnit(name)
	if !ok || unit == period.Minute || unit == period.Cycle {
		return errValue
	}
	return p.declarePeriods(newPeriodView(unit))
}

func (p *parser) cycle(values []string) error {
	name := values[0]
	if err := checkName(name); err != nil {
		return err
	}
	if strings.Contains(name, "-") {
		return fmt.Errorf("%s will not do as a name: in a cycle's, - would begin an offset", name)
	}
	length, err := parseDuration(values[1])
	if err != nil || length == 0 || length%dayLength != 0 || length > MaxCycle*dayLength {
		return fmt.Errorf("the length is whole days or weeks, as in 3d or 2w, and at most %d days, not %s", MaxCycle, quote(values[1]))
	}
	from, err := time.Parse(time.DateOnly, values[3])
	if err != nil || !strings.EqualFold(values[2], "from") {
		return fmt.Errorf("after the length come FROM and a date such as 2027-01-04, not %s", quote(values[2]+" "+values[3]))
	}
	return p.declarePeriods(View{shape{name: name, kind: periodView, unit: period.Cycle, length: int(length / dayLength), firstDate: from}, unsetKeep})
}

// declarePeriods reads any KEEP that follows.
func (p *parser) declarePeriods(v View) (err error) {
	if len(p.words) > 0 && strings.EqualFold(p.words[0], "keep") {
		if len(p.words) > 1 {
			v.keep, err = strconv.Atoi(p.words[1])
		}
		if err != nil || v.keep < 0 || v.keep > MaxKeep {
			return fmt.Errorf("KEEP takes a number from 0 to %d", MaxKeep)
		}
		p.words, p.given = p.words[2:], append(p.given, keepSetting(v))
	}
	return p.declare(v)
}

var (
	rollingPattern = regexp.MustCompile(`^([1-9]\d{0,3})([mhd])$`)
	rollingUnits   = map[string]period.Unit{"m": period.Minute, "h": period.Hour, "d": period.Day}
)

func (p *parser) rolling(values []string) error {
	name := strings.ToLower(values[0])
	match := rollingPattern.FindStringSubmatch(name)
	if match == nil {
		return errValue
	}
	length, err := strconv.Atoi(match[1])
	if err != nil || length > MaxPeriods {
		return errValue
	}
	return p.declare(View{name: name, kind: rollingView, unit: rollingUnits[match[2]], length: length})
}

var (
	spanName     = regexp.MustCompile(`^[A-Za-z][\w-]{0,63}$`)
	reservedName = regexp.MustCompile(`^(?i:all|trending|voters|(minute|hour|day|week|month|year)(-.*)?)$`)
)

// checkName is for spans, cycles and dimensions. It allows "quarter", which was a span's before it was a period's.
func checkName(name string) error {
	if !spanName.MatchString(name) || reservedName.MatchString(name) {
		return fmt.Errorf("%s will not do as a name: it takes a letter, then up to 63 letters, digits, _ and -, and must not read as another view", quote(name))
	}
	return nil
}

// checkNames runs once the views are known.
func (p *parser) checkNames() error {
	for _, v := range p.Views {
		if slices.Contains(p.Dimensions, v.name) {
			return fmt.Errorf("%s cannot name both a view and a dimension", v.name)
		}
		if before, _, found := strings.Cut(v.name, "-"); found && p.view(before) != nil && p.view(before).kind == periodView {
			return fmt.Errorf("%s will not do as a name, since it reads as a period of %s", v.name, before)
		}
	}
	return nil
}

func (p *parser) span(values []string) error {
	name := values[0]
	if err := checkName(name); err != nil {
		return err
	}
	from, err := ParseTime([]byte(values[1]))
	if err != nil {
		return err
	}
	to, err := ParseTime([]byte(values[2]))
	if err != nil {
		return err
	}
	if to <= from {
		return fmt.Errorf("%s must end after it starts", name)
	}
	v := View{name: name, kind: spanView, bounds: interval{from, to}}
	p.given = append(p.given, spanSetting(v.shape))
	return p.declare(v)
}

func (p *parser) trending(values []string) error {
	halfLife, err := parseDuration(values[0])
	if err != nil {
		return err
	}
	if halfLife < 1000 {
		return errValue
	}
	return p.declare(View{name: "trending", kind: trendingView, halfLife: halfLife})
}

func (p *parser) drop(values []string) error {
	if values[0] == leagueDimension && p.League != nil && p.view(leagueDimension) == nil {
		return errors.New("a league stays for as long as its board")
	}
	if i := slices.Index(p.Dimensions, values[0]); i >= 0 {
		p.Dimensions, p.seen["/"+values[0]] = slices.Delete(p.Dimensions, i, i+1), true
		return nil
	}
	switch v := p.view(values[0]); v {
	case nil:
		return p.noSuchView(values[0])
	case &p.Views[0]:
		return fmt.Errorf("%s is the first view, which stays for as long as the board", v.name)
	}
	p.dropped = append(p.dropped, p.view(values[0]).shape)
	p.Views = slices.DeleteFunc(p.Views, func(v View) bool { return v.name == values[0] })
	return nil
}

func (d *Definition) noSuchView(name string) error {
	return fmt.Errorf("the board has no view %s: it has %s", quote(name), d.viewNames())
}
