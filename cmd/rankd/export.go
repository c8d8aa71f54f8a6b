package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"github.com/rankd/rankd/internal/tool/transfer"
)

type exportRows struct {
	Key    string `arg:"" help:"A sorted set, a plain set, a board, or a view such as board@7d or board@week/country:NZ."`
	Output string `short:"o" default:"-" placeholder:"FILE" help:"Write this file, whole or not at all, instead of standard output."`

	Server  serverFlags            `embed:""`
	Options transfer.ExportOptions `embed:""`
}

var formatByExtension = map[string]string{".tsv": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl"}

func (c *exportRows) Run() error {
	c.Options.Format = cmp.Or(c.Options.Format, formatByExtension[strings.ToLower(filepath.Ext(c.Output))])
	if c.Output != "-" || !term.IsTerminal(int(os.Stdout.Fd())) { // a bar would garble the rows
		c.Options.Log = os.Stderr
	}
	return c.Server.use(func(ctx context.Context, client *transfer.Client) error {
		rows := 0
		export := func(w io.Writer) (err error) {
			rows, err = transfer.Export(ctx, client, c.Key, w, c.Options)
			return err
		}
		if c.Output == "-" {
			return export(os.Stdout)
		}
		if err := transfer.WriteWhole(c.Output, export); err != nil {
			return err
		}
		fmt.Printf("Rows written to %s: %d\n", c.Output, rows)
		return nil
	})
}
