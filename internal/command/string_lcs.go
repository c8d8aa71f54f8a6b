package command

import (
	"cmp"
	"slices"

	"github.com/rankd/rankd/internal/base/lcs"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/state"
)

// maxLCSCells is Redis's limit on the product of the lengths, each plus one.
const maxLCSCells = state.MaxString / 4

type lcsOptions struct {
	onlyLength, positions, withRunLength bool
	minRunLength                         int64
}

func (o *lcsOptions) parse(options [][]byte) (err error) {
	for ; len(options) > 0 && err == nil; options = options[1:] {
		switch option := options[0]; {
		case Is(option, "len"):
			o.onlyLength = true
		case Is(option, "idx"):
			o.positions = true
		case Is(option, "withmatchlen"):
			o.withRunLength = true
		case Is(option, "minmatchlen") && len(options) > 1:
			options = options[1:]
			o.minRunLength, err = ParseInt(options[0])
		default:
			err = ErrSyntax
		}
	}
	if err == nil && o.onlyLength && o.positions {
		err = Error("ERR If you want both the length and indexes, please just use IDX.")
	}
	return err
}

func commonSubsequence(c *Call, args [][]byte) error {
	a, errA := readAs(c, args[1], noString)
	b, errB := readAs(c, args[2], noString)
	if cmp.Or(errA, errB) != nil {
		return Error("ERR The specified keys must contain string values")
	}
	var o lcsOptions
	if err := o.parse(args[3:]); err != nil {
		return err
	}
	cells := int64(a.Text.Len()+1) * int64(b.Text.Len()+1)
	if cells > maxLCSCells {
		return Error("ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len")
	}
	const cellsPerByte = 4
	if err := c.needMemory(int(cells/cellsPerByte) + a.Text.Len() + b.Text.Len()); err != nil {
		return err
	}
	const cellsPerMember, bytesPerMember = 4096, 32
	c.ExpectWork(int(cells/cellsPerMember) + (a.Text.Len()+b.Text.Len())/bytesPerMember)

	text := a.Text.Bytes()
	runs := lcs.AppendRuns(make([]lcs.Run, 0, 16), text, b.Text.Bytes())
	common := make([]byte, 0, 64)
	for _, run := range slices.Backward(runs) {
		common = append(common, text[run.A:][:run.Len]...)
	}
	switch {
	case o.onlyLength:
		return c.Answer(len(common))
	case !o.positions:
		return c.AnswerBulk(common)
	}
	c.Reply.Map(2)
	c.Reply.BulkString("matches")
	o.writeRuns(c.Reply, runs)
	c.Reply.BulkString("len")
	return c.Answer(len(common))
}

func (o *lcsOptions) writeRuns(w *protocol.Writer, runs []lcs.Run) {
	runs = slices.DeleteFunc(runs, func(run lcs.Run) bool { return int64(run.Len) < o.minRunLength })
	w.Array(len(runs))
	for _, run := range runs {
		w.Array(2 + One(o.withRunLength))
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
