package web

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/rankd/rankd/internal/base/protocol"
)

const (
	boardsPerPage = 100
	keysPerScan   = 500
	// Up to so many boards are listed first. More come as the scan meets them.
	mostBoardsFirst = 1000

	kindBoard, kindSortedSet = "board", "zset"
)

type keyList struct {
	Keys      []listedKey `json:"keys"`
	Next      *string     `json:"next"`
	Databases []database  `json:"databases"`
}

type listedKey struct {
	Key  name   `json:"key"`
	Kind string `json:"kind"`
	Size int64  `json:"size"`
}

type database struct {
	DB   int `json:"db"`
	Keys int `json:"keys"`
}

// A cursor is how many boards have been listed, and then where SCAN has got to.
type cursor struct{ boards, scan uint64 }

func (c cursor) String() string {
	return strconv.FormatUint(c.boards, 10) + "-" + strconv.FormatUint(c.scan, 10)
}

func parseCursor(text string) (cursor, error) {
	first, second, _ := strings.Cut(cmp.Or(text, cursor{}.String()), "-")
	boards, firstErr := strconv.ParseUint(first, 10, 64)
	scan, secondErr := strconv.ParseUint(second, 10, 64)
	if firstErr != nil || secondErr != nil {
		return cursor{}, failf(http.StatusBadRequest, "the cursor %.64q is not the next of an earlier page", text)
	}
	return cursor{boards, scan}, nil
}

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

func (s *Server) listKeys(c *call) (any, error) {
	at, err := parseCursor(c.query.Get("cursor"))
	if err != nil {
		return nil, err
	}
	match := c.query.Get("match")
	replies, err := c.together(words("RANK.LIST", "LIMIT", strconv.Itoa(mostBoardsFirst+1)), words("SCAN", strconv.FormatUint(at.scan, 10),
		"MATCH", "*"+globEscaper.Replace(match)+"*", "COUNT", strconv.Itoa(keysPerScan), "TYPE", "zset"))
	if err != nil {
		return nil, err
	}
	boards := replies[0].list()
	areBoardsFirst := len(boards) <= mostBoardsFirst
	boards = slices.DeleteFunc(boards, func(key reply) bool { return !areBoardsFirst || !strings.Contains(key.text(), match) })
	step := replies[1].list()

	var found []foundKey
	unlisted := boards[min(at.boards, uint64(len(boards))):]
	for _, key := range unlisted[:min(len(unlisted), boardsPerPage)] {
		found = append(found, foundKey{kindBoard, key.Data})
	}
	at.boards += uint64(len(found))
	hasMore := len(found) < len(unlisted)
	if !hasMore {
		for _, key := range step[1].list() {
			if isBoard := c.Definition(key.Data) != nil; !isBoard || !areBoardsFirst {
				found = append(found, foundKey{kindOf(isBoard), key.Data})
			}
		}
		slices.SortFunc(found, foundKey.compare)
		at.scan = uint64(step[0].int())
		hasMore = at.scan != 0
	}

	list := keyList{Databases: s.databases()}
	if hasMore {
		list.Next = new(at.String())
	}
	list.Keys, err = c.withSizes(found)
	return list, err
}

// A foundKey is a board or a sorted set.
type foundKey struct {
	kind string
	name []byte
}

func kindOf(isBoard bool) string {
	if isBoard {
		return kindBoard
	}
	return kindSortedSet
}

// compare puts boards first, and each kind in byte order.
func (k foundKey) compare(other foundKey) int {
	return cmp.Or(strings.Compare(k.kind, other.kind), bytes.Compare(k.name, other.name))
}

// withSizes leaves out any key that has gone, or changed its type, since it was found.
func (c *call) withSizes(keys []foundKey) (listed []listedKey, _ error) {
	batch := make([]protocol.Command, len(keys))
	for i, key := range keys {
		batch[i] = protocol.Command{[]byte("ZCARD"), key.name}
	}
	sizes, err := c.try(batch...)
	for i, size := range sizes {
		if size.err() == nil && (size.int() > 0 || c.Definition(keys[i].name) != nil) {
			listed = append(listed, listedKey{nameOf(keys[i].name), keys[i].kind, size.int()})
		}
	}
	return listed, err
}

func (s *Server) databases() []database {
	databases := []database{}
	for db, keys := range s.rankd.State.Census().Keys {
		if keys > 0 {
			databases = append(databases, database{db, keys})
		}
	}
	return databases
}
