package server

import (
	"errors"

	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/commit"
	"github.com/rankd/rankd/internal/keyspace"
)

var persistenceCommands = []command.Spec{
	{Name: "save", Arity: 1, Flags: command.NoMulti | command.Admin, Run: onClient(saveNow),
		Summary: "Writes a snapshot, and answers when it is on disk. Other clients go on."},
	{Name: "bgsave", Arity: -1, Flags: command.Admin | command.NoScript, Run: onClient(saveInBackground),
		Syntax:  "[SCHEDULE]",
		Summary: "Starts to write a snapshot."},
	{Name: "lastsave", Arity: 1, Run: onClient(lastSave),
		Summary: "Gives the Unix time of the latest snapshot."},
	{Name: "shutdown", Arity: -1, Flags: command.NoMulti | command.Admin | command.Dangerous | command.WhileBusy, Run: onClient(shutdown),
		Syntax:  "[NOSAVE|SAVE] [NOW] [FORCE]",
		Summary: "Stops the server, after writing a snapshot if SAVE is given. The log is synced either way."},
}

func snapshotError(err error) error {
	if errors.Is(err, commit.ErrSaving) {
		return command.Error("ERR Background save already in progress")
	}
	return command.Errorf("ERR the save failed: %v", err)
}

var errEphemeral = errors.New("this server keeps no files")

// Persistence reports on the files, and whether there are any.
func (s *Server) Persistence() (status commit.Status, keepsFiles bool) {
	if s.log == nil {
		return commit.Status{SavedAt: s.Started}, false
	}
	return s.log.Snapshots().Status(), true
}

// save writes a snapshot in one way or the other.
func (s *Server) save(write func(*commit.Snapshots) error) error {
	if s.log == nil {
		return errEphemeral
	}
	return write(s.log.Snapshots())
}

// checkFresh keeps a node that serves no reads from passing its data off as a backup.
func (s *Server) checkFresh() error {
	if s.replica == nil {
		return nil
	}
	return refusalOf(s.replica.View())
}

func saveNow(c *Client, _ [][]byte) error {
	if err := c.server.checkFresh(); err != nil {
		return err
	}
	// A snapshot would wait for a stuck script for good, where a command gives up with BUSY.
	if err := c.Lock(nil, keyspace.Hint{}, command.AllKeys); err != nil {
		return err
	}
	c.Tx.Unlock()
	if err := c.server.save((*commit.Snapshots).Save); err != nil {
		return snapshotError(err)
	}
	return c.OK()
}

func saveInBackground(c *Client, args [][]byte) error {
	if len(args) > 2 || len(args) == 2 && !command.Is(args[1], "schedule") {
		return command.ErrSyntax
	}
	if err := c.server.checkFresh(); err != nil {
		return err
	}
	if err := c.server.save((*commit.Snapshots).SaveInBackground); err != nil {
		return snapshotError(err)
	}
	c.Reply.Simple("Background saving started")
	return nil
}

func lastSave(c *Client, _ [][]byte) error {
	status, _ := c.server.Persistence()
	c.Reply.Int(status.SavedAt.Unix())
	return nil
}

func shutdown(c *Client, args [][]byte) error {
	var save, noSave, force bool
	for _, option := range args[1:] {
		switch {
		case command.Is(option, "save"):
			save = true
		case command.Is(option, "nosave"):
			noSave = true
		case command.Is(option, "force"):
			force = true
		case !command.Is(option, "now"): // a hand-over takes no time worth saving
			return command.ErrSyntax
		}
	}
	if save && noSave {
		return command.ErrSyntax
	}
	if !noSave && c.server.runner.isBusy.Load() {
		return command.ErrBusy
	}
	if save {
		if err := c.server.save((*commit.Snapshots).Save); err != nil && !force {
			return snapshotError(err)
		}
	}
	c.leave()
	c.stopServer = true
	return nil
}

func okOrErr(ok bool) string {
	if ok {
		return "ok"
	}
	return "err"
}

func reportPersistence(c *Client, r *report) {
	status, keepsFiles := c.server.Persistence()
	r.add("loading", 0) // connections are served only once the data is in
	r.add("rdb_bgsave_in_progress", command.One(status.IsSaving))
	r.add("rdb_last_save_time", status.SavedAt.Unix())
	r.add("rdb_last_bgsave_status", okOrErr(status.LastError == nil))
	r.add("rdb_last_bgsave_time_sec", int64(status.LastDuration.Seconds()))
	r.add("rdb_saves", status.Saves)
	r.add("aof_enabled", command.One(keepsFiles))
	r.add("aof_rewrite_in_progress", 0)
	r.add("aof_last_write_status", okOrErr(!status.IsFull))
	r.add("aof_current_size", status.SnapshotSize+status.LogSize)
	r.add("aof_base_size", status.SnapshotSize)
}
