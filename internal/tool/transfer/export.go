package transfer

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/base/rowfile"
	"github.com/rankd/rankd/internal/web/listing"
)

// ExportOptions say how a ranking is written. The tags make the fields into kong flags.
type ExportOptions struct {
	Format string `enum:",csv,tsv,jsonl" default:"" placeholder:"csv|tsv|jsonl" help:"The format. By default the output's extension tells, or else it is csv."`
	Asc    bool   `help:"For a plain sorted set: rank the lowest score first."`
	Detail bool   `help:"Add a column with the detail of each score."`

	Log io.Writer `kong:"-"` // for a progress bar, if it is a terminal
}

// replyBuffer is how much of the reply is transcribed at once. Its metadata is one round trip.
const replyBuffer = 64 << 10

// Export writes a sorted set, a plain set, a board or a view as of one instant, and
// returns the number of rows. It reads the server's reply as it writes, so the
// size does not matter. A board's metadata and details are read along the way, and may be newer.
// If it fails midway, what it has written ends in a row that no import accepts.
func Export(ctx context.Context, client *Client, key string, w io.Writer, o ExportOptions) (rows int, err error) {
	rows, err = export(ctx, client.Client, key, w, o)
	return rows, client.Explain(ctx, err)
}

func export(ctx context.Context, client *redis.Client, key string, w io.Writer, o ExportOptions) (rows int, err error) {
	name, view, isView := strings.Cut(key, "@")
	d, err := describe(ctx, client, name)
	if err != nil {
		return 0, err
	}
	if d != nil && o.Detail { // or a roll-over would lose the rest of them
		if !isView {
			view = d.definition.Views[0].Name()
		}
		key = name + "@" + d.pin(view)
	}
	l, err := findListing(ctx, client, key, d, o.Asc)
	if err != nil {
		return 0, err
	}
	if o.Detail {
		if err := l.AddDetails(); err != nil {
			return 0, blame("--detail", err)
		}
	}

	t := &listing.Transcriber{Listing: l, Out: rowfile.NewWriter(w, o.Format, l.Notes)}
	t.Meta = func(members [][]byte) ([][]byte, error) { return readMeta(ctx, client, name, members) }
	t.Details = func(members [][]byte) ([]listing.Detail, error) { return readDetails(ctx, client, key, members) }
	var bar *Progress
	defer func() { bar.Close() }()
	t.Begin = func(rows int) error {
		if rows == 0 && d == nil { // only a board exists when empty
			return fmt.Errorf("there is no key %q", key)
		}
		bar = NewProgress(o.Log, "Exporting", int64(rows))
		t.Progress = bar.Add
		return nil
	}

	reply := streamReply(ctx, client, l.Command)
	defer reply.Close()
	if _, err = io.CopyBuffer(t, reply, make([]byte, replyBuffer)); err == nil {
		rows, err = t.Finish()
	}
	if err != nil {
		t.Out.BreakOff()
	}
	return rows, err
}

// findListing is given the description of the key's board, if it has one.
func findListing(ctx context.Context, client *redis.Client, key string, d *description, ascending bool) (l listing.Listing, err error) {
	if d != nil && ascending {
		return l, fmt.Errorf("%q is a board's, which has its own order: --asc is for plain sorted sets", key)
	} else if d != nil {
		return listing.OfBoard(key, d.definition), client.Do(ctx, "RANK.TOP", key, 1).Err()
	}
	switch holds, err := client.Type(ctx, key).Result(); {
	case err != nil:
		return l, err
	case holds == "set":
		return listing.OfSet(key), nil
	case holds != "zset" && holds != "none":
		return l, fmt.Errorf("%q holds a %s, not a set, a sorted set or a board", key, holds)
	}
	return listing.OfSortedSet(key, ascending), nil
}

// streamReply runs a command. Its reply comes only as fast as it is read, so it has no deadline.
func streamReply(ctx context.Context, client *redis.Client, command []string) io.ReadCloser {
	var args []any
	for _, word := range command {
		args = append(args, word)
	}
	return interruptible(ctx, func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, replyBuffer)
		err := client.WithTimeout(0).Process(ctx, redis.NewRawWriteToCmd(ctx, buffered, args...))
		if err = errors.Join(err, buffered.Flush()); err != nil {
			return fmt.Errorf("the server's reply broke off: %w", err)
		}
		return nil
	})
}

func readMeta(ctx context.Context, client *redis.Client, boardName string, members [][]byte) ([][]byte, error) {
	replies, err := askEach(ctx, client, members, func(member []byte) []any { return []any{"RANK.META", boardName, member} })
	metas := make([][]byte, len(replies))
	for i, reply := range replies {
		meta, _ := reply.(string)
		metas[i] = []byte(meta)
	}
	return metas, err
}

func readDetails(ctx context.Context, client *redis.Client, key string, members [][]byte) ([]listing.Detail, error) {
	replies, err := askEach(ctx, client, members, func(member []byte) []any { return []any{"RANK.GET", key, member, "WITHDETAIL"} })
	details := make([]listing.Detail, len(replies))
	for i, reply := range replies {
		fields := fieldsOf(reply)
		if text, ok := fields["detail"].(string); ok {
			score, _ := strconv.ParseFloat(fmt.Sprint(fields["score"]), 64) // as the server formats it
			details[i] = listing.Detail{Text: []byte(text), Score: score}
		}
	}
	return details, err
}
