package command

import (
	"cmp"
	"slices"

	"github.com/rankd/rankd/internal/base/lcs"
	"github.com/rankd/rankd/protocol"
)

// maxLCSCells is Redis's limit on the product of the lengths, each plus one.
const maxLCSCells = maxString / 4

type lcsOptions struct {
	onlyLength, positions, withRunLength bool
	minRunLength                         int64
}

func (o *lcsOptions) parse(options [][]byte) (err error) {
	for ; len(options) > 0 && err == nil; options = options[1:] {
		switch option := options[0]; {
		case is(option, "len"):
			o.onlyLength = true
		case is(option, "idx"):
			o.positions = true
		case is(option, "withmatchlen"):
			o.withRunLength = true
		case is(option, "minmatchlen") && len(options) > 1:
			options = options[1:]
			o.minRunLength, err = parseInt(options[0])
		default:
			err = errSyntax
		}
	}
	if err == nil && o.onlyLength && o.positions {
		err = replyError("ERR If you want both the length and indexes, please just use IDX.")
	}
	return err
}

func commonSubsequence(c *Client, args [][]byte) error {
	a, errA := readAs(c, args[1], noString)
	b, errB := readAs(c, args[2], noString)
	if cmp.Or(errA, errB) != nil {
		return replyError("ERR The specified keys must contain string values")
	}
	var o lcsOptions
	if err := o.parse(args[3:]); err != nil {
		return err
	}
	cells := int64(a.text.Len()+1) * int64(b.text.Len()+1)
	if cells > maxLCSCells {
		return replyError("ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len")
	}
	const cellsPerMember, bytesPerMember = 4096, 32
	c.expectWork(int(cells/cellsPerMember) + (a.text.Len()+b.text.Len())/bytesPerMember)

	text := a.text.Bytes()
	runs := lcs.AppendRuns(make([]lcs.Run, 0, 16), text, b.text.Bytes())
	common := make([]byte, 0, 64)
	for _, run := range slices.Backward(runs) {
		common = append(common, text[run.A:][:run.Len]...)
	}
	switch {
	case o.onlyLength:
		return c.answer(len(common))
	case !o.positions:
		return c.answerBulk(common)
	}
	c.reply.Map(2)
	c.reply.BulkString("matches")
	o.writeRuns(c.reply, runs)
	c.reply.BulkString("len")
	return c.answer(len(common))
}

func (o *lcsOptions) writeRuns(w *protocol.Writer, runs []lcs.Run) {
	runs = slices.DeleteFunc(runs, func(run lcs.Run) bool { return int64(run.Len) < o.minRunLength })
	w.Array(len(runs))
	for _, run := range runs {
		w.Array(2 + one(o.withRunLength))
		for _, start := range [...]int{run.A, run.B} {
			w.Array(2)
			w.Int(int64(start))
			w.Int(int64(start + run.Len - 1))
		}
		if o.withRunLength {
			w.Int(int64(run.Len))
		}
	}
}
