package transfer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/rankd/rankd/internal/codec"
	"github.com/rankd/rankd/internal/rowfile"
)

// A row remembers its file, for reports.
type row struct {
	rowfile.Row
	file *string
}

func (r row) clone() row {
	r.Member, r.ID, r.Meta = bytes.Clone(r.Member), bytes.Clone(r.ID), bytes.Clone(r.Meta)
	return r
}

// A batch is rows of one file, packed as the spool keeps them.
type batch struct {
	codec.Encoder
	file *string
	rows int
}

// A batch is one round trip and one sync, so it is large. It is sent as several
// commands, and the server works on the first while the rest are on their way.
const (
	batchRows  = 32 << 10
	batchBytes = 1 << 20
)

func (b *batch) isFull() bool { return b.rows >= batchRows || len(b.Buffer) >= batchBytes }

func (b *batch) add(r *row) {
	b.Bytes(r.Member)
	b.Float(r.Score)
	b.Int(r.Time)
	b.Bytes(r.ID)
	b.Bytes(r.Meta)
	b.Uint(uint64(r.Line))
	b.file, b.rows = r.file, b.rows+1
}

// all yields rows whose bytes are the batch's.
func (b *batch) all(yield func(row) bool) {
	for d := codec.NewDecoder(b.Buffer); d.More(); {
		r := rowfile.Row{Member: d.Bytes(), Score: d.Float(), Time: d.Int(), ID: d.Bytes(), Meta: d.Bytes(), Line: int(d.Uint())}
		if !yield(row{r, b.file}) {
			return
		}
	}
}

// batches yields batches that the receiver may keep, and ends at an error.
type batches = iter.Seq2[*batch, error]

// An input is the files of an import.
type input struct {
	paths  []string // "-" is stdin
	stdin  io.Reader
	format rowfile.Options
	target *target
	bar    *Progress // of bytes
}

// size returns the files' length, or 0 if any of them has none to tell.
func (in *input) size() (total int64) {
	for _, path := range in.paths {
		info, err := os.Stat(path)
		if path == "-" || err != nil || !info.Mode().IsRegular() {
			return 0
		}
		total += info.Size()
	}
	return total
}

// read calls good with each row that passes check, whose bytes it must not keep,
// and bad with each other.
func (in *input) read(ctx context.Context, check, good func(*row) error, bad func(error)) error {
	if i := slices.Index(in.paths, "-"); i >= 0 && slices.Contains(in.paths[i+1:], "-") {
		return errors.New("standard input can be read only once")
	}
	for _, path := range in.paths {
		if err := in.readFile(ctx, path, check, good, bad); err != nil {
			return err
		}
	}
	return nil
}

func (in *input) readFile(ctx context.Context, path string, check, good func(*row) error, bad func(error)) error {
	name, source := "standard input", in.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		name, source = path, file
	}
	stream := interruptible(ctx, func(w io.Writer) error {
		_, err := io.Copy(meter{w, in.bar}, source)
		return err
	})
	defer stream.Close()
	reader, err := rowfile.NewReader(name, stream, in.target.reading(in.format))
	if err != nil {
		return err
	}

	r := row{file: &name}
	for {
		next, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if _, isRow := errors.AsType[*rowfile.RowError](err); isRow {
			bad(err)
			continue
		} else if err != nil {
			return err
		}
		if r.Row = *next; in.target.inDoubt && (r.Time != 0 || r.ID != nil) {
			return fmt.Errorf("%s has times or IDs, but %w", name, noBoard(in.target.key))
		}
		if err := check(&r); err != nil {
			bad(&rowfile.RowError{File: name, Line: r.Line, Cause: err})
		} else if err := good(&r); err != nil {
			return err
		}
	}
}

// interruptible returns what produce writes. Reading it fails as soon as ctx ends,
// even while produce is blocked.
func interruptible(ctx context.Context, produce func(io.Writer) error) io.ReadCloser {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })
	go func() {
		defer stop()
		w.CloseWithError(produce(w))
	}()
	return r
}

// A meter shows the bytes that pass through it.
type meter struct {
	io.Writer
	bar *Progress
}

func (m meter) Write(p []byte) (int, error) {
	m.bar.Add(len(p))
	return m.Writer.Write(p)
}
