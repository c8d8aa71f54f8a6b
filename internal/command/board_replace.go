package command

import (
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/board"
	"github.com/rankd/rankd/internal/value/zset"
)

// replacing is how far a long RANK.REPLACE has come, while other clients use its board.
type replacing struct {
	*board.Replacement
	clones   []*zset.Set // of its source and its order, as they were at the start
	attempts int
}

// maxAttempts is how often it starts, before it has the others wait instead.
const maxAttempts = 3

func (p *replacing) Abandon() {
	p.Replacement.Abandon()
	for _, s := range p.clones {
		s.Release()
	}
}

func (p *replacing) mayContinue(v *view, sets []*zset.Set) bool {
	for i, s := range sets {
		if !s.IsAsCloned(p.clones[i]) {
			return false
		}
	}
	return v.board.MayContinue(p.Replacement, &v.Selection)
}

func rankReplace(c *Call, args [][]byte) error {
	if len(args) > 4 {
		return Error("ERR RANK.REPLACE takes a period, a sorted set of scores, and perhaps one that orders their ties")
	}
	v, err := needPeriod(c, "RANK.REPLACE", args[1])
	if err != nil {
		return err
	}
	var sets []*zset.Set
	work := 0
	for i, key := range args[2:] {
		z, ok := c.Tx.Get(key).(*state.SortedSet)
		if !ok {
			return Errorf("ERR RANK.REPLACE takes its %s from a plain sorted set, and %.64q is not one", [...]string{"scores", "order"}[i], key)
		}
		sets, work = append(sets, &z.Set), work+z.Len()
	}

	p, _ := c.Progress.(*replacing)
	if p == nil || !p.mayContinue(&v, sets) {
		next := &replacing{attempts: 1}
		for _, s := range sets {
			next.clones = append(next.clones, s.Clone())
		}
		if next.Replacement, err = v.board.NewReplacement(&v.Selection, next.clones...); err != nil {
			return boardError(err)
		}
		if p != nil {
			p.Abandon()
			next.attempts += p.attempts
		}
		p, c.Progress = next, next
	}
	if !c.MayPostpone() || p.attempts > maxAttempts {
		c.ExpectWork(work * workPerOperation)
	} else if task := v.board.PrepareReplace(p.Replacement); task != nil {
		return c.Postpone(task.Memory, task.Run)
	}
	n, err := v.board.Replace(p.Replacement)
	if err != nil {
		return boardError(err)
	}
	c.Tx.SaveBoard(v.name, v.board, args[2:]...)
	return c.Answer(n)
}
