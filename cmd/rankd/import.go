package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/rankd/rankd/internal/tool/transfer"
)

type importRows struct {
	Key   string   `arg:"" help:"A sorted set, a board, or one period such as board@day-1 or board@day-1/country:NZ."`
	Files []string `arg:"" name:"file" help:"CSV, TSV, JSON Lines or a JSON array. - is standard input."`

	Server  serverFlags            `embed:""`
	Options transfer.ImportOptions `embed:""`
}

// Run fails if any row was bad, even one that a stream skipped, unless --skip-bad allows that.
func (c *importRows) Run() error {
	return c.Server.use(func(ctx context.Context, client *transfer.Client) error {
		c.Options.Stdin, c.Options.Log = os.Stdin, os.Stderr
		imported, err := transfer.Import(ctx, client, c.Key, c.Files, c.Options)
		if err != nil {
			return err
		}
		fmt.Println(imported)
		if imported.Skipped > 0 && !c.Options.SkipBad {
			return errors.New("the stream had bad rows, which are listed above")
		}
		return nil
	})
}
