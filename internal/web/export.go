package web

import (
	"bytes"
	"mime"
	"net/http"
	"regexp"
	"time"

	"github.com/tidwall/redcon"

	"github.com/rankd/rankd/internal/rowfile"
)

// A download keeps the pages of its ranking frozen, so writers have to copy them.
const (
	maxDownloads = 4
	downloadTime = 10 * time.Minute
)

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN_@-]+`)

func (s *Server) export(c *call, w http.ResponseWriter, r *http.Request) error {
	subject, err := c.subject()
	if err != nil {
		return err
	}
	select {
	case s.downloads <- struct{}{}:
		defer func() { <-s.downloads }()
	default:
		w.Header().Set("Retry-After", "5")
		return failf(http.StatusTooManyRequests, "%d downloads are under way: try again when one has ended", maxDownloads)
	}
	// To ZRANGE a single period past KEEP is merely empty.
	if !subject.isRange() {
		if _, err := c.do(words("RANK.TOP", subject.ranking(), "1")); err != nil {
			return err
		}
	}
	metaReader, err := s.newReader(c.db)
	if err != nil {
		return err
	}
	defer metaReader.Close()

	listing := words("ZREVRANGE", subject.ranking(), "0", "-1", "WITHSCORES")
	if subject.hasMeta() && subject.board.Ascending {
		listing[0] = []byte("ZRANGE")
	}
	if r.Method == http.MethodHead {
		listing[3] = []byte("0")
	}
	file := &attachment{
		response: w, deadline: time.Now().Add(downloadTime),
		name: unsafeInFileName.ReplaceAllString(subject.ranking(), "_") + ".csv",
	}
	rows := &transcriber{subject: subject, reader: metaReader, out: rowfile.NewWriter(file, "csv", subject.hasMeta())}
	if err = c.Stream(listing, rows); err == nil {
		err = rows.out.Flush()
	}
	if err != nil && file.hasBegun {
		panic(http.ErrAbortHandler) // the one way to tell a client that what it has is not the whole
	}
	return err
}

// An attachment is a response that can still become an error until its first byte.
type attachment struct {
	response http.ResponseWriter
	name     string
	deadline time.Time
	hasBegun bool
}

func (a *attachment) Write(p []byte) (int, error) {
	if !a.hasBegun {
		a.hasBegun = true
		a.response.Header().Set("Content-Type", "text/csv; charset=utf-8")
		a.response.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": a.name}))
	}
	allowed := min(writeTime, time.Until(a.deadline))
	if err := http.NewResponseController(a.response).SetWriteDeadline(time.Now().Add(allowed)); err != nil {
		return 0, err
	}
	return a.response.Write(p)
}

// A transcriber turns a reply of members and scores into rows as it arrives.
type transcriber struct {
	subject subject
	reader  reader // not the one that is streaming
	out     *rowfile.Writer

	unread []byte
	isOpen bool // whether the array's first line has been read
	rank   int

	// The entries of the latest Write:
	members [][]byte
	scores  []score
}

func (t *transcriber) Write(p []byte) (int, error) {
	t.unread = append(t.unread, p...)
	rest := t.unread
	if !t.isOpen {
		line, elements, isWhole := bytes.Cut(rest, []byte("\n"))
		if !isWhole {
			return len(p), nil
		}
		if line[0] == redcon.Error {
			refusal, _ := nextReply(rest)
			return 0, refusal.err()
		}
		t.isOpen, rest = true, elements
	}

	t.members, t.scores = t.members[:0], t.scores[:0]
	for {
		member, memberSize := nextReply(rest)
		score, scoreSize := nextReply(rest[memberSize:])
		if scoreSize == 0 {
			break
		}
		t.members, t.scores = append(t.members, member.Data), append(t.scores, score.score())
		rest = rest[memberSize+scoreSize:]
	}
	err := t.writePage()
	t.unread = append(t.unread[:0], rest...)
	return len(p), err
}

func (t *transcriber) writePage() (err error) {
	var metas [][]byte
	if t.subject.hasMeta() {
		if metas, err = t.reader.Meta([]byte(t.subject.key), t.members...); err != nil {
			return errDisk
		}
	}
	for i, member := range t.members {
		var meta []byte
		if metas != nil {
			meta = metas[i]
		}
		t.rank++
		if err := t.out.Write(t.rank, member, float64(t.scores[i]), meta); err != nil {
			return err
		}
	}
	return nil
}
