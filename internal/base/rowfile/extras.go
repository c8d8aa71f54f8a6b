package rowfile

import (
	"cmp"
	"errors"
)

var errNoVoter = errors.New("the voter is missing")

// extras is what a Reader keeps for the columns that only a flag can name.
type extras struct {
	groups    [][]byte
	tiebreaks notation
	guessLine int // of the first tiebreak whose decimal mark was guessed
}

// fillExtras gives the row its voter, detail, groups and tiebreak.
func (r *Reader) fillExtras() error {
	rec, row := &r.record, &r.row
	row.Voter, row.Detail, row.Groups = rec.columns.cell(rec.cells, roleVoter), rec.text(roleDetail), r.extras.groups
	if rec.columns.of[roleVoter] != absent && (row.Voter == nil || string(row.Voter) == dumpedNull) {
		return errNoVoter
	}
	err := r.checkName(roleVoter, row.Voter)
	for i := range row.Groups {
		row.Groups[i] = rec.text(roleGroup + role(i))
		err = cmp.Or(err, r.checkName(roleGroup, row.Groups[i]))
	}
	if text := rec.columns.cell(rec.cells, roleTiebreak); err != nil || text == nil || isMissing(text) {
		return err
	}

	tiebreaks := &r.extras.tiebreaks
	tiebreaks.follow(r.source.notation())
	row.Tiebreak, err = rec.number(roleTiebreak, tiebreaks)
	row.HasTiebreak = true
	if r.extras.guessLine == 0 && tiebreaks.isGuessing() {
		r.extras.guessLine = rec.line
	}
	return err
}

// checkTiebreaks refuses a guess at their decimal mark that the rest of the file puts in doubt.
func (r *Reader) checkTiebreaks() error {
	if r.extras == nil {
		return nil
	}
	tiebreaks, scores := &r.extras.tiebreaks, r.source.notation()
	tiebreaks.follow(scores)
	err := tiebreaks.checkGuess()
	if tiebreaks.isGuessing() && scores.mark == ',' {
		err = tiebreaks.ambiguityError(tiebreaks.guessed)
	}
	if err != nil {
		return &fatalError{r.extras.guessLine, err}
	}
	return nil
}
