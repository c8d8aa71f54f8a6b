package rowfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A role is what a column means.
type role int

const (
	roleMember role = iota
	roleScore
	roleTime
	roleID
	roleMeta
	roleVoter
	roleTiebreak
	roleDetail
	roleGroup // of the first dimension, which the others follow

	roles = roleGroup + maxDimensions // how many there are
)

const maxDimensions = 8

// synonyms find a column if none has the role's own name. They are folded.
var synonyms = [roles][]string{
	roleMember: {"player", "playerid", "user", "userid", "username", "name"},
	roleScore:  {"points", "value"},
	roleTime:   {"timestamp", "datetime", "date", "eventtime", "createdat"},
	roleID:     {"eventid"},
	roleMeta:   {"metadata"},
	roleVoter:  {"voterid", "user", "userid", "username"}, // which only tell a header from a vote
}

// String is the role's own name.
func (r role) String() string {
	return [...]string{"member", "score", "time", "id", "meta", "voter", "tiebreak", "detail", "group"}[min(r, roleGroup)]
}

func (r role) flag() string {
	if r >= roleGroup {
		return "--in"
	}
	return "--" + r.String()
}

// needsFlag reports whether a role's column is never found by its name alone.
func (r role) needsFlag() bool { return r >= roleVoter }

// required reports whether a role needs a column, if it is wanted at all.
func (r role) required() bool { return r == roleMember || r == roleScore || r == roleVoter }

// fold drops what varies between forms of one column's name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("_-#"+byteOrderMark, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func foldAll(cells [][]byte) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = fold(string(cell))
	}
	return names
}

// noColumn is the value of a flag that leaves a role unfilled.
const noColumn = "none"

// A choice is what the user said about a role's column. The zero value is nothing.
type choice struct {
	name   string
	number int // from 1
	none   bool
}

type choices [roles]choice

func parseChoices(flags [roles]string) (c choices, err error) {
	for r := range roles {
		switch number, err := strconv.Atoi(flags[r]); {
		case err == nil && (number < 1 || number > maxCells):
			return c, fmt.Errorf("%s %d: columns are numbered from 1 to %d", r.flag(), number, maxCells)
		case err == nil:
			c[r].number = number
		case r.needsFlag():
			c[r] = choice{name: flags[r], none: flags[r] == ""}
		case flags[r] == noColumn && !r.required():
			c[r].none = true
		default:
			c[r].name = flags[r]
		}
	}
	c[roleScore].none = !c[roleVoter].none
	return c, nil
}

// partner is the role that makes a row with the member: the score, or in a file of votes the voter.
func (c *choices) partner() role {
	if c[roleScore].none {
		return roleVoter
	}
	return roleScore
}

// candidates lists the columns that may play a role, given their folded names.
func (c *choices) candidates(r role, names []string) []int {
	switch chosen := c[r]; {
	case chosen.none || chosen.number > len(names):
		return nil
	case chosen.number > 0:
		return []int{chosen.number - 1}
	case chosen.name != "":
		return positions(names, fold(chosen.name))
	}
	taken := func(i int) bool {
		return slices.ContainsFunc(c[:], func(other choice) bool {
			return other.number == i+1 || other.name != "" && fold(other.name) == names[i]
		})
	}
	if found := slices.DeleteFunc(positions(names, r.String()), taken); len(found) > 0 {
		return found
	}
	return slices.DeleteFunc(positions(names, synonyms[r]...), taken)
}

func positions(names []string, wanted ...string) (found []int) {
	for i, name := range names {
		if slices.Contains(wanted, name) {
			found = append(found, i)
		}
	}
	return found
}

// absent is the position of a column that a file lacks.
const absent = -1

// columns say where a record has what.
type columns struct {
	of      [roles]int
	names   []string // folded; nil if there is no header
	escaped int      // the column that lists a record's escaped cells

	isJSON bool
	// isVerbatim says that a Writer wrote the scores and that no row is a total.
	isVerbatim bool
}

func (c *columns) hasExportLayout() bool {
	return slices.ContainsFunc(exportLayouts, func(layout []string) bool { return slices.Equal(c.names, layout) })
}

// find gives each role its column in a header, or among the keys of an object.
func (c *choices) find(header [][]byte) (columns, error) {
	names := foldAll(header)
	cols := columns{names: names, escaped: slices.Index(names, escapedColumn)}
	cols.isVerbatim = cols.escaped != absent
	for r := range roles {
		switch found, chosen := c.candidates(r, names), c[r]; {
		case len(found) == 1:
			cols.of[r] = found[0]
		case len(found) > 1:
			return cols, fmt.Errorf("both %s and %s could be the %v: choose with %s", quote(header[found[0]]), quote(header[found[1]]), r, r.flag())
		case chosen.number > 0:
			return cols, fmt.Errorf("%s %d: there are only %d columns", r.flag(), chosen.number, len(header))
		case chosen.name != "":
			return cols, missingColumn{fmt.Errorf("there is no %q for %s among %s", chosen.name, r.flag(), list(header))}
		case r.required() && !chosen.none:
			return cols, fmt.Errorf("there is no %v among %s: choose one with --%[1]v", r, list(header))
		default:
			cols.of[r] = absent
		}
	}
	return cols, nil
}

// A missingColumn is the fault of a row that lacks a column that a flag names.
type missingColumn struct{ error }

// IsMissingColumn reports whether a message is bad for lack of a column that a flag names.
func IsMissingColumn(err error) bool {
	_, ok := errors.AsType[missingColumn](err)
	return ok
}

// checkPresent returns an error if a flag names a column that a row with no header cannot have.
func (c *choices) checkPresent(row [][]byte) error {
	for r := range roles {
		switch chosen := c[r]; {
		case chosen.name != "":
			return missingColumn{fmt.Errorf("there is no %q for %s", chosen.name, r.flag())}
		case chosen.number > len(row) && r.required():
			return missingColumn{fmt.Errorf("there is no column %d for %s", chosen.number, r.flag())}
		}
	}
	return nil
}

// place gives each role its column in a table with no header. The user must number them,
// unless the row has just a member and its partner.
func (c *choices) place(row [][]byte) (cols columns, ok bool) {
	cols.escaped = absent
	free := filled(row)
	for r := range roles {
		if c[r].name != "" || c[r].number > len(row) && r.required() {
			return cols, false
		}
		cols.of[r] = c[r].number - 1
		free = slices.DeleteFunc(free, func(i int) bool { return i == cols.of[r] })
	}
	if cols.of[roleMember] != absent && cols.of[c.partner()] != absent {
		return cols, true
	}
	for _, r := range []role{roleMember, c.partner()} {
		if cols.of[r] == absent {
			if len(free) == 0 {
				return cols, false
			}
			cols.of[r], free = free[0], free[1:]
		}
	}
	return cols, len(free) == 0
}

// cell returns the cell that plays a role, or nil if it is empty or missing.
func (c *columns) cell(cells [][]byte, r role) []byte { return cellAt(cells, c.of[r]) }

func cellAt(cells [][]byte, i int) []byte {
	if i == absent || i >= len(cells) || len(cells[i]) == 0 {
		return nil
	}
	return cells[i]
}

// fit reports whether a record has a member, and a number or a voter, where these columns expect them.
func (c *columns) fit(cells [][]byte) bool {
	return c.cell(cells, roleMember) != nil && (isNumber(c.cell(cells, roleScore)) || c.cell(cells, roleVoter) != nil)
}

// list shows cells in a message.
func list(cells [][]byte) string {
	const most = 12
	var shown []string
	for _, cell := range cells[:min(len(cells), most)] {
		shown = append(shown, quote(cell))
	}
	if len(cells) > most {
		shown = append(shown, "...")
	}
	return "[" + strings.Join(shown, ", ") + "]"
}
