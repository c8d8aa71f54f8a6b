package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/tool/transfer"
)

// RestoreOptions say how a key of a backup is restored. A command embeds them as flags.
type RestoreOptions struct {
	As      string `placeholder:"NAME" help:"Give it this name on the server."`
	FromDB  *int   `name:"from-db" placeholder:"N" help:"The database of the backup that has it. The default is the one in the URL."`
	Replace bool   `help:"Replace the key that the server has under that name, atomically."`
	Persist bool   `help:"Drop its expiry."`
}

// Restore copies one key of a backup to a rankd server, and returns its kind. The key gets its name only
// once it is whole and verified. The backup is only read.
func Restore(ctx context.Context, dir, key string, to *redis.Client, options RestoreOptions) (kind string, err error) {
	m, name := &migration{Options: Options{Replace: options.Replace}, staging: newStaging()}, cmp.Or(options.As, key)
	if m.to, err = identify(ctx, "server", to); err != nil {
		return "", err
	}
	if !m.to.movesBoards {
		return "", errors.New("the server is not rankd, or is a release that has no RESTORE")
	}
	if board, _, isView := strings.Cut(name, "@"); isView {
		boards, err := m.to.boards(ctx, []string{board})
		if err != nil {
			return "", err
		}
		if boards[board] {
			return "", fmt.Errorf("%q is a view, and restore takes the whole board: name %q", name, board)
		}
	}
	errExists := fmt.Errorf("the server has a key %q: add --replace, or choose another name with --as", name)
	switch taken, err := to.Exists(ctx, name).Result(); {
	case err != nil:
		return "", m.to.blame(err)
	case taken > 0 && !options.Replace:
		return "", errExists
	}
	found, err := m.findInBackup(ctx, dir, key, options)
	if err != nil {
		return "", err
	}

	_, isSet := found.Value.(*state.SortedSet)
	var offsets map[string]string
	if isSet {
		if offsets, err = findOffsets(ctx, dir, found); err != nil {
			return "", err
		}
	}

	staged := m.staging + "restored"
	defer func() { err = cmp.Or(err, m.discard(ctx, staged)) }()
	if err := m.upload(ctx, found.Value, staged); err != nil {
		return "", err
	}
	if err := m.verifyUpload(ctx, found, staged); err != nil {
		return "", err
	}
	tx := to.TxPipeline()
	if isSet {
		if err := m.restoreOffsets(ctx, tx, name, offsets); err != nil {
			return "", err
		}
	}
	tx.Persist(ctx, staged)
	renamed := rename(ctx, tx, staged, name, found.Deadline, options.Replace)
	tx.Unlink(ctx, staged)
	if err := m.to.send(ctx, tx); err != nil {
		return "", err
	}
	if renamed.Val() == int64(0) {
		if offsets != nil { // they are not those of the key that took the name meanwhile
			return "", errors.Join(errExists, m.discard(ctx, transfer.OffsetsKey(name)))
		}
		return "", errExists
	}
	return state.KindOf(found.Value), nil
}

func (m *migration) findInBackup(ctx context.Context, dir, key string, options RestoreOptions) (*state.Finder, error) {
	found := &state.Finder{DB: *cmp.Or(options.FromDB, new(m.to.db())), Key: key}
	err := search(ctx, dir, found)
	switch board, _, isView := strings.Cut(key, "@"); {
	case err != nil:
		return nil, err
	case found.Value == nil && isView:
		return nil, fmt.Errorf("the backup has no key %q in database %d: if that is a view, restore takes the whole board, so name %q", key, found.DB, board)
	case found.Value == nil:
		return nil, fmt.Errorf("the backup has no key %q in database %d", key, found.DB)
	case options.Persist:
		found.Deadline = keyspace.Never
	}
	now, err := m.to.now(ctx)
	if err == nil && found.Deadline != keyspace.Never && found.Deadline <= now.UnixMilli() {
		err = fmt.Errorf("the key %q expired at %s: add --persist to restore it with no expiry", key, time.UnixMilli(found.Deadline).UTC().Format(time.RFC3339))
	}
	return found, err
}

func search(ctx context.Context, dir string, finder *state.Finder) error {
	return persist.ReadBackup(dir, func(chunks [][]byte) (bool, error) {
		isFound, err := finder.Search(chunks)
		return isFound, cmp.Or(err, ctx.Err())
	})
}

// upload makes a staging key hold a value.
func (m *migration) upload(ctx context.Context, value keyspace.Value, staged string) (err error) {
	list := m.staging + "pieces"
	defer func() { err = cmp.Or(err, m.discard(ctx, list)) }()
	if err := state.DumpPieces(value, m.pusher(ctx, list)); err != nil {
		return err
	}
	return m.to.blame(explainRestore(m.restoreFrom(ctx, "RESTORE.FROM", staged, list, stagingLease.Milliseconds())))
}

func (m *migration) verifyUpload(ctx context.Context, found *state.Finder, staged string) error {
	var copied boardDigest
	err := m.atOneInstant(ctx, func(at int64) (latest int64, _ error) {
		digests, err := m.to.digests(ctx, []string{staged}, at)
		if err == nil {
			copied = digests[0]
		}
		return copied.at, err
	})
	if err == nil && copied.hash != state.DigestAt(found.Value, found.State.TimeAt(copied.at)).String() {
		return errors.New("the server's copy differs from the backup, so nothing was restored")
	}
	return err
}
