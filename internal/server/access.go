package server

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/server/auth"
	"github.com/rankd/rankd/internal/server/quota"
)

const (
	errNoAuth    command.Error = "NOAUTH Authentication required."
	errWrongPass command.Error = "WRONGPASS invalid username-password pair or user is disabled."
)

const errClosing command.Error = "ERR the connection is closing"

const errQuota command.Error = "ERR a read-only client holds at most 4 MiB of queued commands, watched keys, subscriptions and prefixes"

// admit returns why the client may not run a command just now, or nil.
func admit(c *Client, s *command.Spec) error {
	refusal := checkRole(c.Role, s)
	switch {
	case c.isExtra && s.Name != "auth" && !strings.HasPrefix(s.Name, "peer|"):
		c.leave()
		return errFull
	case refusal != nil:
		return refusal
	case c.server.runner.isBusy.Load() && s.Flags&(command.WhileBusy|command.BeforeAuth) == 0 && c.peer == nil:
		return command.ErrBusy
	case s.Flags&command.Grows != 0 && c.isOverMaxMemory():
		return command.ErrOutOfMemory
	case onlyListens(c) && s.Flags&command.WhileSubscribed == 0:
		return command.Errorf("ERR Can't execute '%s': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context", s.Name)
	case c.server.replica != nil && s.Flags&usesData != 0:
		return admitToSet(c, s)
	}
	return nil
}

func checkRole(role auth.Role, s *command.Spec) error {
	switch {
	case role == auth.Unauthenticated && s.Flags&command.BeforeAuth == 0:
		return errNoAuth
	case role == auth.Reader && s.Flags&(command.Writes|command.Admin|command.Publishes) != 0:
		return command.Errorf("NOPERM the read-only password gives no permissions to run the '%s' command", s.Name)
	case role != auth.Admin && s.Flags&command.Dangerous != 0:
		return command.Errorf("NOPERM User %s has no permissions to run the '%s' command", auth.User, s.Name)
	}
	return nil
}

func authCommand(c *Client, args [][]byte) error {
	user, password := []byte(auth.User), args[len(args)-1]
	switch {
	case len(args) > 3:
		return command.ErrSyntax
	case len(args) == 3:
		user = args[1]
	case !c.server.Guard.HasPassword():
		return command.Error("ERR AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?")
	}
	if err := authenticate(c, user, password); err != nil {
		return err
	}
	return c.OK()
}

// authenticate gives the client the role of a password. After an error, nothing has changed.
// Outside a transaction it may wait for its turn, and lets go of its locks to do so.
func authenticate(c *Client, user, password []byte) error {
	var patience time.Duration
	if !c.InTransaction && c.Conn != nil {
		patience = auth.Patience
	}
	role, wait, err := c.server.Guard.CheckPassword(&c.auth, user, password, patience)
	if wait > 0 {
		turn, cancel := context.WithTimeout(context.Background(), wait)
		defer cancel()
		c.await(turn.Done())
		if c.hasLeft {
			return errClosing
		}
	}
	switch {
	case errors.Is(err, auth.ErrWrongPassword):
		return errWrongPass
	case err != nil:
		return command.Errorf("ERR %v", err)
	}
	setRole(c, role)
	return nil
}

func setRole(c *Client, role auth.Role) {
	c.Role = role
	if c.Conn == nil {
		return
	}
	c.Conn.SetTrusted(role != auth.Unauthenticated)
	if role == auth.Reader {
		c.Conn.SetAllowance(quota.Held)
	} else {
		c.Conn.SetAllowance(0)
	}
}
