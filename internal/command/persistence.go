package command

import (
	"errors"

	"github.com/rankd/rankd/internal/engine"
)

var persistenceCommands = []spec{
	{name: "save", arity: 1, flags: noMulti | admin, run: saveNow,
		summary: "Writes a snapshot, and answers when it is on disk. Other clients go on."},
	{name: "bgsave", arity: -1, flags: admin, run: saveInBackground,
		syntax:  "[SCHEDULE]",
		summary: "Starts to write a snapshot."},
	{name: "lastsave", arity: 1, run: lastSave,
		summary: "Gives the Unix time of the latest snapshot."},
	{name: "shutdown", arity: -1, flags: noMulti | admin | dangerous, run: shutdown,
		syntax:  "[NOSAVE|SAVE] [NOW] [FORCE]",
		summary: "Stops the server, after writing a snapshot if SAVE is given. The log is synced either way."},
}

func snapshotError(err error) error {
	if errors.Is(err, engine.ErrSaving) {
		return replyError("ERR Background save already in progress")
	}
	return errorf("ERR no snapshot was written: %v", err)
}

func saveNow(c *Client, _ [][]byte) error {
	if err := c.engine.Save(); err != nil {
		return snapshotError(err)
	}
	return c.ok()
}

func saveInBackground(c *Client, args [][]byte) error {
	if len(args) > 2 || len(args) == 2 && !is(args[1], "schedule") {
		return errSyntax
	}
	if err := c.engine.SaveInBackground(); err != nil {
		return snapshotError(err)
	}
	c.reply.Simple("Background saving started")
	return nil
}

func lastSave(c *Client, _ [][]byte) error {
	status, _ := c.engine.Persistence()
	c.reply.Int(status.SavedAt.Unix())
	return nil
}

func shutdown(c *Client, args [][]byte) error {
	var save, noSave, force bool
	for _, option := range args[1:] {
		switch {
		case is(option, "save"):
			save = true
		case is(option, "nosave"):
			noSave = true
		case is(option, "force"):
			force = true
		case !is(option, "now"): // there are no replicas to wait for
			return errSyntax
		}
	}
	if save && noSave {
		return errSyntax
	}
	if save {
		if err := c.engine.Save(); err != nil && !force {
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
	status, keepsFiles := c.engine.Persistence()
	r.add("loading", 0) // connections are served only once the data is in
	r.add("rdb_bgsave_in_progress", one(status.IsSaving))
	r.add("rdb_last_save_time", status.SavedAt.Unix())
	r.add("rdb_last_bgsave_status", okOrErr(status.LastError == nil))
	r.add("rdb_last_bgsave_time_sec", int64(status.LastDuration.Seconds()))
	r.add("rdb_saves", status.Saves)
	r.add("aof_enabled", one(keepsFiles))
	r.add("aof_rewrite_in_progress", 0)
	r.add("aof_last_write_status", okOrErr(!status.IsFull))
	r.add("aof_current_size", status.SnapshotSize+status.LogSize)
	r.add("aof_base_size", status.SnapshotSize)
}
