package command

import (
	"bytes"
	"iter"
	"slices"

	"github.com/rankd/rankd/internal/state"
)

var competitionCommands = []Spec{
	{Name: "rank.ban", Arity: -3, Flags: boardWrite, Keys: oneKey, Run: onBoard(rankBan),
		Syntax:  "board name [ON|OFF] [VOTER]",
		Summary: "Erases a member, or takes back a voter's votes, and ignores what it sends later."},
	{Name: "rank.banned", Arity: -2, Flags: Reads, Keys: oneKey, Run: rankBanned,
		Syntax:  "board [VOTER]",
		Summary: "Lists a board's banned members or voters."},
	{Name: "rank.hide", Arity: -3, Flags: boardWrite, Keys: oneKey, Run: onBoard(rankHide),
		Syntax:  "board member [ON|OFF]",
		Summary: "Takes a member out of every view, while its events still count."},
	{Name: "rank.hidden", Arity: 2, Flags: Reads, Keys: oneKey, Run: rankHidden,
		Syntax:  "board",
		Summary: "Lists a board's hidden members."},
	{Name: "rank.merge", Arity: 4, Flags: boardWrite, Keys: oneKey, Run: onBoard(rankMerge),
		Syntax:  "board from into",
		Summary: "Joins two members, or renames one."},
	{Name: "rank.seal", Arity: -2, Flags: boardWrite, Keys: oneKey, Run: rankSeal,
		Syntax:  "period [ID id]",
		Summary: "Makes a closed period or span stay as it reads."},
	{Name: "rank.forget", Arity: -3, Flags: boardWrite, Keys: oneKey, Run: onBoard(rankForget),
		Syntax:  "board name [VOTER]",
		Summary: "Erases a member or a voter from everything, sealed periods included."},
}

// parseSwitch reads ON or OFF and, if they are among names, the flags that follow them there.
func parseSwitch(args [][]byte, names []string, flags [][]byte) (on bool, _ error) {
	switch err := parseOptions(args, names, 0, flags); {
	case err != nil:
		return false, err
	case flags[0] != nil && flags[1] != nil:
		return false, Error("ERR give only one of ON and OFF")
	}
	return flags[1] == nil, nil
}

// parseVoter reads the one option of a command that takes a member or a voter.
func parseVoter(args [][]byte) (isVoter bool, _ error) {
	var flag [1][]byte
	err := parseOptions(args, []string{"voter"}, 0, flag[:])
	return flag[0] != nil, err
}

func answerBoard(c *Call, yes bool, err error) error {
	if err != nil {
		return boardError(err)
	}
	return c.AnswerBool(yes)
}

func rankBan(c *Call, b *state.Board, args [][]byte) error {
	var flags [3][]byte
	on, err := parseSwitch(args[3:], []string{"on", "off", "voter"}, flags[:])
	switch {
	case err != nil:
		return err
	case flags[2] == nil:
		return c.AnswerBool(b.Ban(args[2], on))
	}
	c.ExpectWork(b.Len())
	changed, err := b.BanVoter(args[2], on)
	return answerBoard(c, changed, err)
}

func rankHide(c *Call, b *state.Board, args [][]byte) error {
	on, err := parseSwitch(args[3:], []string{"on", "off"}, make([][]byte, 2))
	if err != nil {
		return err
	}
	return c.AnswerBool(b.Conceal(args[2], on))
}

func answerNames(c *Call, n int, names iter.Seq[[]byte]) error {
	c.ExpectWork(n)
	c.Reply.Array(n)
	c.Reply.Bulks(slices.SortedFunc(names, bytes.Compare))
	return nil
}

func rankBanned(c *Call, args [][]byte) error {
	isVoter, err := parseVoter(args[2:])
	if err != nil {
		return err
	}
	b, err := needBoard(c, args[1])
	switch {
	case err != nil:
		return err
	case isVoter:
		return answerNames(c, b.Counts().BannedVoters, b.BannedVoters())
	}
	return answerNames(c, b.Counts().Banned, b.Banned())
}

func rankHidden(c *Call, args [][]byte) error {
	b, err := needBoard(c, args[1])
	if err != nil {
		return err
	}
	return answerNames(c, b.Counts().Concealed, b.Concealed())
}

func rankMerge(c *Call, b *state.Board, args [][]byte) error {
	hasMerged, err := b.Merge(args[2], args[3])
	return answerBoard(c, hasMerged, err)
}

func rankSeal(c *Call, args [][]byte) error {
	var id [1][]byte
	if err := parseOptions(args[2:], []string{"id"}, 1, id[:]); err != nil {
		return err
	}
	v, err := needPeriod(c, "RANK.SEAL", args[1])
	if err != nil {
		return err
	}
	defer c.Tx.SaveBoard(v.name, v.board)
	isSealer, err := v.board.Seal(&v.Selection, id[0])
	return answerBoard(c, isSealer, err)
}

func rankForget(c *Call, b *state.Board, args [][]byte) error {
	isVoter, err := parseVoter(args[3:])
	switch {
	case err != nil:
		return err
	case !isVoter:
		return c.AnswerBool(b.Forget(args[2]))
	}
	c.ExpectWork(b.Len())
	return c.AnswerBool(b.ForgetVoter(args[2]))
}
