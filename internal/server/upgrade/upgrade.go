// Package upgrade loads a folder of format 3, so that the rest of the code knows one format.
//
// A record of format 3 is commands, each as its database, its number of arguments and those.
// They are run by their handlers, at the instant 0, as that release did. Its snapshots differ
// from the present ones only in their boards, and in having no tags and no time.
package upgrade

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/value/board"
)

// An Upgrader is a [persist.Loader] that takes format 3, and passes on anything newer.
type Upgrader struct {
	table       *command.Table
	loader      *state.Loader
	call        command.Call
	hasUpgraded atomic.Bool
}

// New returns an upgrader for one folder.
func New(table *command.Table) *Upgrader { return &Upgrader{table: table} }

// Wrap has it fill a state in front of that state's loader.
func (u *Upgrader) Wrap(s *state.State, loader persist.Loader) persist.Loader {
	u.loader = loader.(*state.Loader)
	u.call = command.Call{Tx: s.NewTx(nil), Reply: new(protocol.Writer), Caller: nobody{}, WasAccepted: true}
	return u
}

// HasUpgraded reports whether any part of the folder was of format 3.
func (u *Upgrader) HasUpgraded() bool { return u.hasUpgraded.Load() }

func isCurrent(data []byte) bool { return len(data) == 0 || data[0] >= state.FirstTag }

// LoadSection is as in [persist.Loader].
func (u *Upgrader) LoadSection(chunks [][]byte, progress func()) error {
	if isCurrent(chunks[0]) {
		return u.loader.LoadSection(chunks, progress)
	}
	u.hasUpgraded.Store(true)
	return u.loader.LoadKeys(state.NewSectionDecoder(chunks, progress), board.DecodeFormat3)
}

// Replay is as in [persist.Loader].
func (u *Upgrader) Replay(record []byte) (err error) {
	if isCurrent(record) {
		return u.loader.Replay(record)
	}
	u.hasUpgraded.Store(true)
	u.loader.EndSnapshot()
	d := codec.NewDecoder(record)
	for d.More() {
		u.call.Tx.DB = d.Below(keyspace.Databases)
		var args [][]byte
		for n := d.Uint(); n > 0 && d.Err == nil; n-- {
			args = append(args, d.Bytes())
		}
		if len(args) == 0 || d.Err != nil {
			return errors.Join(err, codec.ErrMalformed)
		}
		err = errors.Join(err, u.run(args))
	}
	return err
}

func (u *Upgrader) run(args [][]byte) error {
	c := &u.call
	defer c.Reply.Reset()
	defer c.Unlock()
	if len(args) == 3 && string(args[0]) == "RANK.APPLY" {
		c.Tx.Lock(args[1:2])
		return c.Tx.ReplayBoard(args[1], func(b *board.Board) error { return b.ReplayFormat3(args[2]) })
	}
	s, err := u.table.Resolve(args)
	if err != nil || s.Flags&command.Writes == 0 {
		return fmt.Errorf("%.32q is not a write that this rankd knows", args[0])
	}
	if err := c.Lock(c.KeysOf(s, args), keyspace.Hint{}, s.Flags&command.AllKeys); err != nil {
		return err
	}
	defer c.End(c.Reply.Mark())
	return c.Run(s, args)
}

// nobody is a caller who neither waits nor reads replies.
type nobody struct{}

func (nobody) Block([][]byte, time.Duration, command.Taker) (bool, error) { return true, nil }
func (nobody) Stream([][]byte, func(*protocol.Writer, func() bool))       {}
