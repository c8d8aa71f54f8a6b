package web

import (
	"bytes"
	"cmp"
	"errors"
	"mime"
	"net/http"
	"regexp"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/base/rowfile"
	"github.com/rankd/rankd/internal/web/listing"
)

// A download keeps the pages of its ranking frozen, so writers have to copy them.
const (
	maxDownloads = 4
	downloadTime = 10 * time.Minute
)

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN_@-]+`)

func (s *Server) export(c *call, w http.ResponseWriter, r *http.Request) error {
	subject, subjectErr := c.subject()
	withDetail, detailErr := c.number("detail", 0, 0, 1)
	if err := cmp.Or(detailErr, subjectErr); err != nil {
		return err
	}
	select {
	case s.downloads <- struct{}{}:
		defer func() { <-s.downloads }()
	default:
		w.Header().Set("Retry-After", "5")
		return failf(http.StatusTooManyRequests, "%d downloads are under way: try again when one has ended", maxDownloads)
	}
	file := &attachment{
		response: w, deadline: time.Now().Add(downloadTime),
		name: unsafeInFileName.ReplaceAllString(subject.ranking(), "_") + ".csv",
	}
	// To ZRANGE a single period past KEEP is merely empty.
	if !subject.view.IsRange() {
		replies, err := c.do(words("RANK.TOP", subject.ranking(), "1"))
		if err != nil {
			return err
		}
		if periods := subject.series(subject.view.Base); periods != nil && withDetail == 1 {
			subject.view.Base = periods.nameAt(screenOf(replies[0]).start()) // or a roll-over would lose the rest of them
		}
	}
	metaReader, err := s.newReader(c.db)
	if err != nil {
		return err
	}
	defer metaReader.Close()

	l := listing.OfSortedSet(subject.ranking(), false)
	if subject.board != nil {
		l = listing.OfBoard(subject.ranking(), subject.board)
	}
	if withDetail == 1 {
		if err := l.AddDetails(); err != nil {
			return failf(http.StatusBadRequest, "%v", err)
		}
	}
	if r.Method == http.MethodHead {
		l.Command = []string{"ZRANGE", subject.ranking(), "0", "0", "WITHSCORES"} // enough to meet any refusal
	}
	rows := &listing.Transcriber{Listing: l, Out: rowfile.NewWriter(file, "csv", l.Notes)}
	rows.Meta = func(members [][]byte) ([][]byte, error) {
		metas, err := metaReader.Meta([]byte(subject.key), members...)
		if err != nil {
			return nil, errUncommitted
		}
		return metas, nil
	}
	rows.Details = func(members [][]byte) ([]listing.Detail, error) {
		return metaReader.details(subject.ranking(), members)
	}
	if err = c.Stream(words(l.Command...), rows); err == nil {
		_, err = rows.Finish()
	}
	if refusal, ok := errors.AsType[listing.Refusal](err); ok {
		return refused(string(refusal))
	}
	if err != nil && file.hasBegun {
		panic(http.ErrAbortHandler) // the one way to tell a client that what it has is not the whole
	}
	return err
}

// details reads those of the first few members.
func (r reader) details(key string, members [][]byte) ([]listing.Detail, error) {
	const most = 16 // which keeps the replies too short for the budget of long reads, where the download has a share
	var batch []protocol.Command
	for _, member := range members[:min(len(members), most)] {
		batch = append(batch, words("RANK.GET", key, string(member), "WITHDETAIL"))
	}
	all, err := r.borrow(batch)
	replies := all.list()
	if err := cmp.Or(err, firstError(replies)); err != nil {
		return nil, err
	}
	details := make([]listing.Detail, len(replies))
	for i, own := range replies {
		fields := own.fields()
		details[i] = listing.Detail{Text: bytes.Clone(fields["detail"].Data), Score: float64(fields["score"].score())}
	}
	return details, nil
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
