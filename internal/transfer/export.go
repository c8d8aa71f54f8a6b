package transfer

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/rowfile"
	"github.com/rankd/rankd/protocol"
)

// ExportOptions say how a ranking is written. The tags make the fields into kong flags.
type ExportOptions struct {
	Format string `enum:",csv,tsv,jsonl" default:"" placeholder:"csv|tsv|jsonl" help:"The format. By default the output's extension tells, or else it is csv."`
	Asc    bool   `help:"For a plain sorted set: rank the lowest score first."`

	Log io.Writer `kong:"-"` // for a progress bar, if it is a terminal
}

// A listing is the one command whose reply is a whole ranking.
type listing struct {
	command    []any
	scored     bool   // or else it is a plain set, whose members tie at 0
	mayBeEmpty bool   // whether it exists even when empty
	metaFrom   string // the board, if withMeta
	withMeta   bool
}

// Export writes a sorted set, a plain set, a board or a view as of one instant, and
// returns the number of rows. It reads the server's reply as it writes, so the
// size does not matter. A board's metadata is read along the way, and may be newer.
func Export(ctx context.Context, client *redis.Client, key string, w io.Writer, o ExportOptions) (rows int, err error) {
	l, err := findListing(ctx, client, key, o.Asc)
	if err != nil {
		return 0, err
	}
	out := rowfile.NewWriter(w, o.Format, l.withMeta)
	stream := interruptible(ctx, func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, replyBuffer)
		// The reply comes only as fast as the output is taken, so it has no deadline.
		err := client.WithTimeout(0).Process(ctx, redis.NewRawWriteToCmd(ctx, buffered, l.command...))
		return errors.Join(err, buffered.Flush())
	})
	defer stream.Close()
	reply := replyReader{bufio.NewReaderSize(stream, replyBuffer)}
	total, err := reply.length('*')
	if err != nil {
		return 0, err
	}
	if total == 0 && !l.mayBeEmpty {
		return 0, fmt.Errorf("there is no key %q", key)
	}
	if l.scored {
		total /= 2
	}

	bar := NewProgress(o.Log, "Exporting", int64(total))
	defer bar.Close()
	page := make([]rowfile.Row, pageRows)
	for ; rows < total; rows += len(page) {
		page = page[:min(len(page), total-rows)]
		if err := l.read(reply, page); err != nil {
			return 0, err
		}
		if err := l.addMeta(ctx, client, page); err != nil {
			return 0, err
		}
		for i, r := range page {
			rank := 1
			if l.scored {
				rank += rows + i
			}
			if err := out.Write(rank, r.Member, r.Score, r.Meta); err != nil {
				return 0, err
			}
		}
		bar.Add(len(page))
	}
	return rows, out.Flush()
}

func findListing(ctx context.Context, client *redis.Client, key string, ascending bool) (l listing, err error) {
	name, view, _ := strings.Cut(key, "@")
	d, err := describe(ctx, client, name)
	switch {
	case err != nil:
		return l, err
	case d != nil && ascending:
		return l, fmt.Errorf("%q is a board, which has its own order: --asc is for plain sorted sets", name)
	case d != nil:
		// To ZRANGE a period past KEEP is merely empty.
		if err := client.Do(ctx, "RANK.TOP", key, 1).Err(); err != nil {
			return l, err
		}
		l.mayBeEmpty, l.metaFrom, l.withMeta = true, name, !strings.HasPrefix(view, "voters:")
		ascending = d.definition.Ascending && l.withMeta
	default:
		switch holds, err := client.Type(ctx, key).Result(); {
		case err != nil:
			return l, err
		case holds == "set":
			return listing{command: []any{"SMEMBERS", key}}, nil
		case holds != "zset" && holds != "none":
			return l, fmt.Errorf("%q holds a %s, not a set, a sorted set or a board", key, holds)
		}
	}
	if l.scored, l.command = true, []any{"ZREVRANGE", key, 0, -1, "WITHSCORES"}; ascending {
		l.command[0] = "ZRANGE"
	}
	return l, nil
}

// read fills a page with the next entries, reusing its bytes.
func (l *listing) read(reply replyReader, page []rowfile.Row) (err error) {
	var score []byte
	for i := range page {
		r, ok := &page[i], true
		if r.Member, err = reply.bulk(r.Member); err == nil && l.scored {
			score, err = reply.bulk(score)
			r.Score, ok = protocol.ParseDouble(score)
		}
		if err != nil {
			return err
		} else if !ok {
			return fmt.Errorf("the server sent %.64q as a score", score)
		}
	}
	return nil
}

func (l *listing) addMeta(ctx context.Context, client *redis.Client, page []rowfile.Row) error {
	if !l.withMeta {
		return nil
	}
	pipeline := client.Pipeline()
	replies := make([]*redis.Cmd, len(page))
	for i, r := range page {
		replies[i] = pipeline.Do(ctx, "RANK.META", l.metaFrom, r.Member)
	}
	_, _ = pipeline.Exec(ctx) // each command has its own error
	for i, reply := range replies {
		meta, err := reply.Text()
		if err != nil && !errors.Is(err, redis.Nil) {
			return err
		}
		page[i].Meta = append([]byte(nil), meta...) // nil if empty
	}
	return nil
}

const (
	replyBuffer = 64 << 10
	pageRows    = 1024 // whose metadata is one round trip
)

// A replyReader takes apart a reply whose framing go-redis has checked.
type replyReader struct{ *bufio.Reader }

// length reads the line that opens an array or a string.
func (r replyReader) length(mark byte) (int, error) {
	line, err := r.ReadSlice('\n')
	if err != nil {
		return 0, fmt.Errorf("the server's reply broke off: %w", err)
	}
	text := bytes.TrimRight(line[1:], "\r\n")
	n, ok := protocol.ParseInt(text)
	if line[0] != mark || !ok || n < 0 {
		return 0, fmt.Errorf("the server answered %.200q", text)
	}
	return int(n), nil
}

// bulk reads a string into buffer, which grows only as the bytes arrive.
func (r replyReader) bulk(buffer []byte) ([]byte, error) {
	n, err := r.length('$')
	for buffer = buffer[:0]; err == nil && len(buffer) < n; {
		var part []byte
		part, err = r.Peek(min(n-len(buffer), r.Size()))
		buffer = append(buffer, part...)
		_, _ = r.Discard(len(part)) // which is buffered
	}
	if err == nil {
		_, err = r.Discard(len("\r\n"))
	}
	return buffer, err
}
