package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/base/payload"
	"github.com/rankd/rankd/internal/tool/transfer"
)

// A board has more than its views show, so it travels as a payload of DUMP.

// copyBoards finishes or postpones each of a group of boards.
func (m *migration) copyBoards(ctx context.Context, group []*entry) error {
	switch {
	case m.DryRun:
		for _, e := range group {
			m.finish(e, WouldCopy)
		}
		return nil
	case group[0].isLarge():
		return m.copyLargeBoard(ctx, group[0])
	}
	if err := m.readDeadlines(ctx, group); err != nil {
		return err
	}
	reads, dumps := m.from.Pipeline(), make([]*redis.StringCmd, len(group))
	for i, e := range group {
		dumps[i] = reads.Dump(ctx, e.Name)
	}
	if err := m.from.send(ctx, reads); err != nil {
		return err
	}
	writes, restores := m.to.Pipeline(), make([]*redis.Cmd, len(group))
	for i, e := range group {
		if dumps[i].Err() == nil && !e.Read.Missing {
			restores[i] = writes.Do(ctx, e.withOptions("RESTORE", e.Name, e.Read.Deadline, dumps[i].Val())...)
		}
	}
	if err := m.to.send(ctx, writes, anyRefusal); err != nil {
		return err
	}
	for i, e := range group {
		if restores[i] == nil {
			m.finish(e, Vanished)
		} else if err := m.noteRestored(e, restores[i].Err()); err != nil {
			return err
		}
	}
	return nil
}

// withOptions completes a command that restores. Only a key that admit has seen is replaced.
func (e *entry) withOptions(args ...any) []any {
	if e.exists {
		args = append(args, "REPLACE")
	}
	return append(args, "ABSTTL")
}

// noteRestored takes the answer to that command.
func (m *migration) noteRestored(e *entry, err error) error {
	switch {
	case err == nil, refusedAs(err, "BUSYKEY"):
		e.Written = err == nil
		return m.postpone(e)
	case refusedAs(err, boardRefusals...):
		m.report(Result{Key: e.Name, Outcome: BoardRefused, Detail: "because " + strings.TrimPrefix(err.Error(), "ERR ")})
		m.meter.add(1)
		return nil
	}
	return m.to.blame(explainRestore(err))
}

// boardRefusals begin the errors that concern one board, and not the whole run.
var boardRefusals = []string{"a board of that name", "the board's time", "this server does not know", "Bad data format"}

func explainRestore(err error) error {
	if refusedAs(err, "NOPERM") {
		return fmt.Errorf("restoring needs the admin password: %w", err)
	}
	return err
}

// readDeadlines notes those of the source's keys, as sample does.
func (m *migration) readDeadlines(ctx context.Context, group []*entry) error {
	readings, err := m.readLifetimes(ctx, m.from, group)
	for i, r := range readings {
		group[i].Read = r
	}
	return err
}

// copyLargeBoard gathers the pieces in a list in the destination, which then makes the board of that.
func (m *migration) copyLargeBoard(ctx context.Context, e *entry) (err error) {
	if err := m.readDeadlines(ctx, []*entry{e}); err != nil {
		return err
	}
	conn := m.from.Conn()
	defer conn.Close()
	found, err := conn.Do(ctx, "DUMP.KEY", e.Name).Bool()
	if err != nil {
		return m.from.blame(err)
	}
	if !found {
		m.finish(e, Vanished)
		return nil
	}

	m.meter.hide()
	sent := meter{terminal: m.Terminal, label: fmt.Sprintf("Copying %.30q, in KiB", e.Name)}
	defer sent.hide()
	list := m.staging + "pieces"
	defer func() { err = cmp.Or(err, m.discard(ctx, list)) }()
	push, refusal := m.pusher(ctx, list), error(nil)
	err = transfer.FetchPieces(ctx, conn, func(piece, _ []byte, _ payload.Flags) error {
		sent.add(len(piece) >> 10)
		refusal = push(piece)
		return refusal
	})
	if err != nil {
		return cmp.Or(refusal, m.from.blame(err))
	}
	return m.noteRestored(e, m.restoreFrom(ctx, e.withOptions("RESTORE.FROM", e.Name, list, e.Read.Deadline)...))
}

// pusher returns what adds a piece of a payload to a staging list.
func (m *migration) pusher(ctx context.Context, list string) func([]byte) error {
	hasBegun := false
	return func(data []byte) error {
		continues := hasBegun
		hasBegun = true
		return m.stage(ctx, list, piece{kind: kindList, words: []string{string(data)}}, continues)
	}
}

func (m *migration) restoreFrom(ctx context.Context, args ...any) error {
	err := m.to.Do(ctx, args...).Err()
	if refusedAs(err, noSuchKey) {
		return errors.Join(errStagingLost, err)
	}
	return err
}
