package command

import (
	"slices"

	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/value/board"
	"github.com/rankd/rankd/internal/value/zset"
)

const screenOptions = " [SHARED] [WITHMETA] [WITHDETAIL]"

var boardReadCommands = []Spec{
	{Name: "rank.top", Arity: -3, Flags: Reads | Shares, Keys: oneKey, Run: rankTop,
		Syntax:  "key count [OFFSET n|AFTER cursor]" + screenOptions,
		Summary: "Lists a page of a ranking, from the top."},
	{Name: "rank.around", Arity: -4, Flags: Reads | Shares, Keys: oneKey, Run: rankAround, Probe: probeRank,
		Syntax:  "key member count" + screenOptions,
		Summary: "Lists a member among its neighbours."},
	{Name: "rank.among", Arity: -4, Flags: Reads | Shares, Keys: oneKey, Run: rankAmong,
		Syntax:  "key n member..." + screenOptions,
		Summary: "Ranks the given members, such as a player's friends."},
	{Name: "rank.get", Arity: -3, Flags: Reads | Shares, Keys: oneKey, Run: rankGet, Probe: probeRank,
		Syntax:  "key member [HIDDEN]" + screenOptions,
		Summary: "Gives a member's rank, score and percentile."},
}

// maxEntries bounds a screen, which is written under the lock.
const maxEntries = 10_000

func parseEntryCount(arg []byte) (int, error) {
	n, ok := protocol.ParseInt(arg)
	if !ok || n < 1 || n > maxEntries {
		return 0, Errorf("ERR the count must be a number from 1 to %d, not %.64q", maxEntries, arg)
	}
	return int(n), nil
}

// A screen is one RANK read of a view or a plain sorted set.
type screen struct {
	board.Ranking
	view                         view // with no board for a plain set
	shared, withMeta, withDetail bool
	w                            *protocol.Writer

	// The latest entry written, which the next may share its rank with.
	lastRank  int
	lastScore float64
}

// The options of a screen: those that take a value, and then the flags, which begin with the three of every screen.
var (
	screenOptionNames = []string{"shared", "withmeta", "withdetail"}
	topOptionNames    = slices.Concat([]string{"offset", "after"}, screenOptionNames)
	getOptionNames    = slices.Concat(screenOptionNames, []string{"hidden"})
)

// open reads a screen's key, and its options as parseOptions does.
func (s *screen) open(c *Call, key []byte, args [][]byte, names []string, options [][]byte) (err error) {
	flags := slices.Index(names, "shared")
	if err := parseOptions(args, names, flags, options); err != nil {
		return err
	}
	s.w, s.shared, s.withMeta, s.withDetail = c.Reply, options[flags] != nil, options[flags+1] != nil, options[flags+2] != nil
	switch s.view, err = viewAt(c, key); {
	case err != nil:
		return err
	case s.view.board == nil:
		z, err := readSorted(c, key)
		s.Ranking = board.RankingOf(&z.Set)
		return err
	case s.view.Gone != nil:
		return boardError(s.view.Gone)
	}
	s.view.Room = &c.viewRoom
	s.Ranking, err = readView(c, s.view.board, &s.view.Selection)
	return err
}

// begin writes the map, with so many more fields, up to the entries. end must follow those.
func (s *screen) begin(entries, more int) {
	s.w.Map(6 + more)
	writeCount(s.w, "total", s.Len())
	writeInstant(s.w, "start", s.view.Start)
	writeInstant(s.w, "end", s.view.End)
	writeCount(s.w, "final", One(s.view.Final))
	s.w.BulkString("entries")
	s.w.Array(entries)
}

func (s *screen) end() error {
	writeCount(s.w, "sealed", One(s.view.Sealed))
	return nil
}

// rank returns the rank of the member at a position. next says that the latest
// call was for the position before.
func (s *screen) rank(position int, score float64, next bool) int {
	switch {
	case s.shared && s.lastRank > 0 && score == s.lastScore:
	case s.shared && !next:
		s.lastRank = s.Ahead(score) + 1
	default:
		s.lastRank = position + 1
	}
	s.lastScore = score
	return s.lastRank
}

func writeOptional(w *protocol.Writer, text []byte) {
	if text == nil {
		w.Null()
	} else {
		w.Bulk(text)
	}
}

func (s *screen) writeEntry(rank int, member []byte, score float64) {
	s.w.Array(3 + One(s.withMeta) + One(s.withDetail))
	s.w.Int(int64(rank))
	s.w.Bulk(member)
	s.w.Double(score)
	if s.withMeta {
		writeOptional(s.w, s.Meta(member))
	}
	if s.withDetail {
		writeOptional(s.w, s.Detail(member))
	}
}

// writeRun writes the map for the positions [from, to).
func (s *screen) writeRun(from, to, more int) {
	s.begin(to-from, more)
	position := from
	s.Walk(from, to, func(members [][]byte, scores []float64) bool {
		for i, member := range members {
			s.writeEntry(s.rank(position, scores[i], position > from), member, scores[i])
			position++
		}
		return true
	})
}

func rankTop(c *Call, args [][]byte) error {
	count, err := parseEntryCount(args[2])
	if err != nil {
		return err
	}
	var s screen
	var options [5][]byte
	if err := s.open(c, args[1], args[3:], topOptionNames, options[:]); err != nil {
		return err
	}
	from := 0
	switch offset, after := options[0], options[1]; {
	case offset != nil && after != nil:
		err = Error("ERR give only one of OFFSET and AFTER")
	case offset != nil:
		from, err = ParseAtLeast(offset, 0, "ERR OFFSET takes a number from 0 up")
	case after != nil:
		from, err = s.After(after)
		err = boardError(err)
	}
	if err != nil {
		return err
	}
	from = min(from, s.Len())
	to := min(from+count, s.Len())
	if err := c.expectRead(to - from); err != nil {
		return err
	}
	s.writeRun(from, to, 1)
	c.Reply.BulkString("next")
	if to == s.Len() {
		c.Reply.Null()
	} else {
		c.Reply.Bulk(s.Cursor(to - 1))
	}
	return s.end()
}

func rankAround(c *Call, args [][]byte) error {
	count, err := parseEntryCount(args[3])
	if err != nil {
		return err
	}
	var s screen
	if err := s.open(c, args[1], args[4:], screenOptionNames, make([][]byte, 3)); err != nil {
		return err
	}
	position, _, found := s.Position(args[2])
	count = min(count, s.Len()) * One(found)
	from := min(max(position-(count-1)/2, 0), s.Len()-count)
	if err := c.expectRead(count); err != nil {
		return err
	}
	s.writeRun(from, from+count, 0)
	return s.end()
}

func rankAmong(c *Call, args [][]byte) error {
	n, err := parseEntryCount(args[2])
	if err != nil {
		return err
	}
	if n > len(args)-3 {
		return Errorf("ERR the count is %d, but only %d members follow it", n, len(args)-3)
	}
	var s screen
	if err := s.open(c, args[1], args[3+n:], screenOptionNames, make([][]byte, 3)); err != nil {
		return err
	}
	if err := c.expectRead(n); err != nil {
		return err
	}

	type entry struct {
		position int
		member   []byte
		score    float64
	}
	entries := make([]entry, 0, Window)
	for batch, rest := cpucache.Split(args[3 : 3+n]); len(batch) > 0; batch, rest = cpucache.Split(rest) {
		var probes [Window]zset.Probe
		for i, member := range batch {
			probes[i] = zset.Probe{Member: member, Intent: zset.ToRank}
		}
		s.Prefetch(probes[:len(batch)])
		for _, member := range batch {
			if position, score, found := s.Position(member); found {
				entries = append(entries, entry{position, member, score})
			}
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return a.position - b.position })
	entries = slices.CompactFunc(entries, func(a, b entry) bool { return a.position == b.position })
	s.begin(len(entries), 0)
	for _, e := range entries {
		s.writeEntry(s.rank(e.position, e.score, false), e.member, e.score)
	}
	return s.end()
}

func rankGet(c *Call, args [][]byte) error {
	var s screen
	var options [4][]byte
	if err := s.open(c, args[1], args[3:], getOptionNames, options[:]); err != nil {
		return err
	}
	if hidden := options[3]; hidden != nil && s.view.board != nil {
		if c.Tx.IsShared() {
			return ErrShared
		}
		var release func()
		s.Ranking, release = s.view.board.AsIfShown(&s.view.Selection, s.Ranking, args[2])
		defer release()
	}
	position, score, found := s.Position(args[2])
	if !found {
		return c.Null()
	}
	w, rank := c.Reply, s.rank(position, score, false)
	w.Map(4 + One(s.withMeta) + One(s.withDetail))
	writeCount(w, "rank", rank)
	w.BulkString("score")
	w.Double(score)
	writeCount(w, "total", s.Len())
	w.BulkString("percentile")
	w.Double(100 * float64(s.Len()-rank+1) / float64(s.Len()))
	if s.withMeta {
		w.BulkString("meta")
		writeOptional(w, s.Meta(args[2]))
	}
	if s.withDetail {
		w.BulkString("detail")
		writeOptional(w, s.Detail(args[2]))
	}
	return nil
}

func readMeta(c *Call, args [][]byte) error {
	b, err := needBoard(c, args[1])
	if err == nil {
		writeOptional(c.Reply, b.Meta(args[2]))
	}
	return err
}
