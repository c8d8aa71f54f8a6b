// Package listing turns a whole ranking into the rows of a file, for rankd export and
// the dashboard's download alike.
//
// A listing is one command, so its members, scores and ranks are of one instant. Its
// reply is transcribed as it arrives, so memory does not follow its size. The caller
// brings the connection.
package listing

import (
	"errors"
	"strings"

	"github.com/rankd/rankd/internal/base/rowfile"
	"github.com/rankd/rankd/internal/value/board"
)

// A Listing says how to read a whole ranking.
type Listing struct {
	Command []string
	Scored  bool          // or else it is a plain set, whose members tie at 0
	Notes   rowfile.Notes // none unless it ranks a board's members

	hasDetails bool
}

// OfSet lists a plain set.
func OfSet(key string) Listing { return Listing{Command: []string{"SMEMBERS", key}} }

// OfSortedSet lists a sorted set from one end.
func OfSortedSet(key string, ascending bool) Listing {
	command := "ZREVRANGE"
	if ascending {
		command = "ZRANGE"
	}
	return Listing{Command: []string{command, key, "0", "-1", "WITHSCORES"}, Scored: true}
}

// OfBoard lists a board or one of its views, in the board's order. A period past KEEP
// lists as empty, so ask RANK.TOP first.
func OfBoard(key string, def *board.Definition) Listing {
	_, view, _ := strings.Cut(key, "@")
	if !ParseView(view).RanksMembers() {
		return OfSortedSet(key, false)
	}
	l := OfSortedSet(key, def.Ascending)
	l.Notes, l.hasDetails = rowfile.WithMeta, def.Mode != board.Sum
	return l
}

// AddDetails adds that column.
func (l *Listing) AddDetails() error {
	if !l.hasDetails {
		return errors.New("only the members of a board with MODE best or latest have details")
	}
	l.Notes = rowfile.WithMetaAndDetail
	return nil
}
