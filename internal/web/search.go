package web

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/base/glob"
)

// maxMatch leaves room for a text to be escaped in a pattern.
const maxMatch = glob.MaxPattern/2 - 1

// A searchQuery asks for one page of the boards and sorted sets whose names hold a text. Pages are
// bounded by names, so that their addresses outlast a restart.
type searchQuery struct {
	db         int
	match      string
	count      int
	kind, name string // of the key that the page follows; empty for the first page
	isBackward bool   // the page precedes that key instead
}

type searchPage struct {
	Keys      []listedKey `json:"keys"`
	Offset    int         `json:"offset"`
	Total     int         `json:"total"`
	Progress  float64     `json:"progress"`
	AgeMillis int64       `json:"ageMillis"`
	Databases []database  `json:"databases"`
}

func parseSearch(c *call) (q searchQuery, err error) {
	q = searchQuery{db: c.db, match: c.query.Get("match"), isBackward: c.query.Has("before")}
	q.kind, q.name, _ = strings.Cut(cmp.Or(c.query.Get("before"), c.query.Get("after")), ":")
	switch {
	case q.isBackward && c.query.Has("after"):
		return q, failf(http.StatusBadRequest, "give only one of after and before")
	case len(q.match) > maxMatch:
		return q, failf(http.StatusBadRequest, "the text to match may have at most %d bytes", maxMatch)
	case q.isBackward && q.kind == "":
		q.kind = "~" // which follows both kinds
	case q.kind != "" && q.kind != kindBoard && q.kind != kindSortedSet:
		return q, failf(http.StatusBadRequest, "after and before take a kind and a key, such as board:hot, not %.64q", q.kind)
	}
	q.count, err = c.number("count", defaultPage, 1, maxEntries)
	return q, err
}

func (s *Server) searchKeys(c *call) (any, error) {
	q, err := parseSearch(c)
	if err != nil {
		return nil, err
	}
	replies, err := c.do(words("DBSIZE"))
	if err != nil {
		return nil, err
	}
	now := time.Now()
	found := s.searches.advance(q, now, c.ScanRankings)
	page := searchPage{Progress: 1, AgeMillis: now.Sub(found.began).Milliseconds(), Databases: s.databases()}
	if !found.isDone {
		page.Progress = min(float64(found.scanned)/float64(replies[0].int()+1), 0.99)
		if err := c.addBoardsByPrefix(&found); err != nil {
			return nil, err
		}
	}
	page.Keys, err = c.withSizes(found.page)
	page.Offset = found.offset()
	page.Total = max(found.total-(len(found.page)-len(page.Keys)), page.Offset+len(page.Keys))
	return page, err
}

// addBoardsByPrefix adds what the index of boards can tell at once to a scan that is under way.
func (c *call) addBoardsByPrefix(found *scan) error {
	q := found.query
	if q.isBackward || q.kind == kindSortedSet {
		return nil
	}
	list := words("RANK.LIST", "MATCH", globEscaper.Replace(q.match)+"*", "LIMIT", strconv.Itoa(q.count))
	if q.kind == kindBoard {
		list = append(list, words("AFTER", q.name)...)
	}
	replies, err := c.do(list)
	if err != nil {
		return err
	}
	for _, board := range replies[0].list() {
		found.keep(foundKey{kindBoard, board.Data})
	}
	return nil
}
