// Package backup fetches a snapshot from a running server, and makes a data folder of it.
//
// The server freezes its state, and sends it a piece at a time. Each piece is checked as it arrives,
// and the file is read back before the folder appears. Memory holds a few pieces, whatever the data.
//
// Fetching the server's snapshot file would be less code, but some servers keep none, and one
// whose disk is full could not be backed up.
package backup

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/base/payload"
	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/tool/transfer"
)

// A Result describes a backup.
type Result struct {
	Addr string // of the node that it came from
	persist.Summary
}

// Run backs up the first of the nodes that can, to a folder that is missing or empty. After an
// error that is as it was.
func Run(ctx context.Context, nodes *transfer.Nodes, dir string) (Result, error) {
	if err := persist.CheckVacant(dir); err != nil {
		return Result{}, err
	}
	var failures []error
	for _, addr := range nodes.Addrs {
		summary, err := fetch(ctx, nodes.Open(addr), dir)
		switch {
		case err == nil:
			return Result{addr, summary}, nil
		case ctx.Err() != nil:
			return Result{}, errors.New("interrupted: no backup was made")
		}
		failures = append(failures, fmt.Errorf("cannot back up %s: %w", addr, err))
	}
	return Result{}, errors.Join(failures...)
}

// fetch closes the client.
func fetch(ctx context.Context, client *redis.Client, dir string) (summary persist.Summary, err error) {
	defer client.Close()
	stop := context.AfterFunc(ctx, func() { _ = client.Close() })
	defer stop()
	conn := client.Conn()
	defer conn.Close()

	header, err := conn.Do(ctx, "DUMP.ALL").Int64Slice()
	switch {
	case err != nil:
		return summary, explain(err)
	case len(header) != 2:
		return summary, fmt.Errorf("DUMP.ALL has answered %v", header)
	}
	summary.Items, summary.Time = header[0], time.UnixMilli(header[1])
	summary.Size, err = persist.WriteBackup(dir, summary, func(w *persist.SnapshotWriter) error {
		return transfer.FetchPieces(ctx, conn, func(_, chunk []byte, flags payload.Flags) error {
			if flags&payload.Last != 0 {
				return nil
			}
			return w.Write(chunk, flags&payload.Continued != 0)
		})
	})
	return summary, err
}

func explain(err error) error {
	switch {
	case redis.HasErrorPrefix(err, "unknown command"):
		return errors.New("it is not rankd, or is a release that cannot send a backup")
	case redis.HasErrorPrefix(err, "NOPERM"), redis.HasErrorPrefix(err, "NOAUTH"):
		return fmt.Errorf("a backup needs the admin password, or the main one if there is none: %w", err)
	}
	return err
}
