package web

import (
	"slices"

	"github.com/rankd/rankd/internal/base/protocol"
)

// findElsewhere returns a member's place in each of a board's views: for a view of periods, in the
// latest that has it. One that is not in a group is looked for in the whole board.
func (c *call) findElsewhere(s subject, member string) (places []pastPlace, _ error) {
	if s.board == nil || s.view.IsVoters() {
		return nil, nil
	}
	if s.view.RanksMembers() {
		s.view.Suffix = ""
	}
	for _, v := range s.board.Views {
		names, periods := []string{v.Name()}, s.series(v.Name())
		for back := 1; periods != nil && back <= periods.keep; back++ {
			names = append(names, periods.ago(back))
		}
		past, err := c.firstPlace(s, names, []byte(member))
		if err != nil {
			return nil, err
		}
		if past == nil {
			continue
		}
		past.Name = v.Name()
		if periods != nil {
			past.Name = periods.nameAt(past.start())
		}
		places = append(places, *past)
	}
	return places, nil
}

// firstPlace returns a member's place in the first of some views that has it, or nil.
func (c *call) firstPlace(s subject, views []string, member []byte) (*pastPlace, error) {
	const viewsAtOnce = 16
	for some := range slices.Chunk(views, viewsAtOnce) {
		var batch []protocol.Command
		for _, view := range some {
			batch = append(batch, append(words("RANK.AMONG", s.keyOf(view), "1"), member))
		}
		replies, err := c.try(batch...)
		if err != nil {
			return nil, err
		}
		for _, r := range replies {
			if r.err() != nil { // as for the groups of trending, which has none
				continue
			}
			if past := pastPlaceOf(r); past.Rank != nil {
				return &past, nil
			}
		}
	}
	return nil, nil
}
