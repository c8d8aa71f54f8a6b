package transfer

import (
	"errors"
	"fmt"
)

// A ScoreRule says what a row does to the score that its member has. The tags make the fields into kong flags.
type ScoreRule struct {
	GT   bool `name:"gt" help:"Keep each member's highest score, of its rows and the one that it has."`
	LT   bool `name:"lt" help:"Keep each member's lowest score, likewise."`
	XX   bool `name:"xx" help:"Change only the members that a plain sorted set already has."`
	Incr bool `help:"Add each row's score to its member's, in a plain sorted set."`
}

func (r ScoreRule) check() error {
	switch {
	case r.GT && r.LT:
		return errors.New("give --gt or --lt, not both")
	case r.Incr && (r.GT || r.LT):
		return errors.New("--incr adds every row, so it cannot go with --gt or --lt")
	}
	return nil
}

// checkTarget refuses the flags that only a plain sorted set takes.
func (r ScoreRule) checkTarget(t *target) error {
	if t.kind != members && (r.XX || r.Incr) {
		return fmt.Errorf("%q is a board, and --xx and --incr are for plain sorted sets: a board's MODE says how its events count", t.boardName)
	}
	return nil
}

func (r ScoreRule) keep() keepRule {
	switch {
	case r.GT:
		return keepHighest
	case r.LT:
		return keepLowest
	}
	return keepLast
}

// appendWords appends the rule as options of ZADD.
func (r ScoreRule) appendWords(args []any) []any {
	if r.XX {
		args = append(args, "XX")
	}
	if keep := r.keep(); keep != keepLast {
		args = append(args, string(keep))
	}
	if r.Incr {
		args = append(args, "INCR")
	}
	return args
}
