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

	list := keyList{Keys: []listedKey{}, Databases: s.databases()}
	unlisted := boards[min(at.boards, uint64(len(boards))):]
	page := unlisted[:min(len(unlisted), boardsPerPage)]
	at.boards += uint64(len(page))
	if err := list.add(c, kindBoard, page); err != nil {
		return nil, err
	}
	if len(page) < len(unlisted) {
		list.Next = new(at.String())
		return list, nil
	}

	var scannedBoards, sets []reply
	for _, key := range slices.SortedFunc(slices.Values(step[1].list()), func(a, b reply) int { return bytes.Compare(a.Data, b.Data) }) {
		if c.Definition(key.Data) == nil {
			sets = append(sets, key)
		} else if !areBoardsFirst {
			scannedBoards = append(scannedBoards, key)
		}
	}
	at.scan = uint64(step[0].int())
	if at.scan != 0 {
		list.Next = new(at.String())
	}
	err = cmp.Or(list.add(c, kindBoard, scannedBoards), list.add(c, kindSortedSet, sets))
	return list, err
}

// add lists keys with their sizes, except any that has changed its type meanwhile.
func (l *keyList) add(c *call, kind string, keys []reply) error {
	batch := make([]protocol.Command, len(keys))
	for i, key := range keys {
		batch[i] = words("ZCARD", key.text())
	}
	sizes, err := c.try(batch...)
	for i, size := range sizes {
		if size.err() == nil {
			l.Keys = append(l.Keys, listedKey{nameOf(keys[i].Data), kind, size.int()})
		}
	}
	return err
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
