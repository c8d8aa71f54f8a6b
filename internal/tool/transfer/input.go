package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/rankd/rankd/internal/base/rowfile"
)

// An input is the files of an import.
type input struct {
	*ImportOptions
	paths   []string // "-" is Stdin
	target  *target
	bar     *Progress // of bytes
	skipped int       // bad rows that have been listed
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
	name, source := "standard input", in.Stdin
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
	format := in.target.reading(in.File)
	format.Stream, format.MayBeTruncated = in.Follow, in.Follow || in.Replace && !isRegular(source)
	reader, err := rowfile.NewReader(name, stream, format)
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
		r.Row = *next
		if in.target.inDoubt && (r.Time != 0 || r.ID != nil) {
			return fmt.Errorf("%s has times or IDs, but %w", name, noBoard(in.target.key))
		}
		if in.target.kind == events && !in.Add && reader.IsExport() {
			return fmt.Errorf("%s is an export, whose scores are totals and would count again as events: to restore it name its period, as in %q or %q, or else give --add",
				name, in.target.key+"@day-1", in.target.key+"@all")
		}
		if err := check(&r); err != nil {
			bad(&rowfile.RowError{File: name, Line: r.Line, Cause: err})
		} else if err := good(&r); err != nil {
			return err
		}
	}
}

// isRegular tells a file from a pipe, whose writer may have died midway.
func isRegular(source io.Reader) bool {
	file, ok := source.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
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
