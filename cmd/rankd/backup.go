package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/rankd/rankd/internal/tool/backup"
	"github.com/rankd/rankd/internal/tool/migrate"
	"github.com/rankd/rankd/internal/tool/transfer"
)

type backUp struct {
	Dir    string      `arg:"" help:"The folder to make. It must be missing or empty."`
	Server serverFlags `embed:""`
}

// Validate keeps an unset variable in a script from meaning the working directory.
func (c *backUp) Validate() error {
	if c.Dir == "" {
		return errors.New("name the folder to make")
	}
	return nil
}

func (c *backUp) Run() error {
	return c.Server.useNodes(func(ctx context.Context, nodes *transfer.Nodes) error {
		made, err := backup.Run(ctx, nodes, c.Dir)
		if err != nil {
			return err
		}
		fmt.Printf("Backed up %s to %s: %s in %s, as of %s.\n",
			made.Addr, c.Dir, count(made.Items, "key"), humanize.IBytes(uint64(made.Size)), made.Time.Format(time.RFC3339))
		return nil
	})
}

type restoreKey struct {
	Dir string `arg:"" type:"existingdir" help:"The backup. It is only read."`
	Key string `arg:"" help:"The board, or any other key."`

	Server  serverFlags            `embed:""`
	Options migrate.RestoreOptions `embed:""`
}

func (c *restoreKey) Run() error {
	return c.Server.use(func(ctx context.Context, client *transfer.Client) error {
		kind, err := migrate.Restore(ctx, c.Dir, c.Key, client.Client, c.Options)
		if err != nil {
			return client.Explain(ctx, err)
		}
		fmt.Printf("Restored and verified the %s %q.\n", kind, cmp.Or(c.Options.As, c.Key))
		return nil
	})
}
