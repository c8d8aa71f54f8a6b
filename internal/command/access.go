package command

import (
	"errors"

	"github.com/rankd/rankd/internal/session"
)

const (
	errNoAuth      replyError = "NOAUTH Authentication required."
	errWrongPass   replyError = "WRONGPASS invalid username-password pair or user is disabled."
	errOutOfMemory replyError = "OOM command not allowed when used memory > 'maxmemory'."
)

var errAllowance = errorf("ERR %v", session.ErrAllowance)

// admit returns why the client may not run a command just now, or nil.
func (c *Client) admit(s *spec) error {
	switch {
	case c.Role == session.Unauthenticated && s.flags&beforeAuth == 0:
		return errNoAuth
	case c.Role == session.Reader && s.flags&(writes|admin|publishes) != 0:
		return errorf("NOPERM the read-only password gives no permissions to run the '%s' command", s.name)
	case c.Role != session.Admin && s.flags&dangerous != 0:
		return errorf("NOPERM User %s has no permissions to run the '%s' command", session.User, s.name)
	case s.flags&grows != 0 && c.engine.IsOutOfMemory(c.Tx.Unlock):
		return errOutOfMemory
	case c.onlyListens() && s.flags&whileSubscribed == 0:
		return errorf("ERR Can't execute '%s': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context", s.name)
	}
	return nil
}

func auth(c *Client, args [][]byte) error {
	user, password := []byte(session.User), args[len(args)-1]
	switch {
	case len(args) > 3:
		return errSyntax
	case len(args) == 3:
		user = args[1]
	case !c.server.hub.HasPassword():
		return replyError("ERR AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?")
	}
	if err := c.authenticate(user, password); err != nil {
		return err
	}
	return c.ok()
}

func (c *Client) authenticate(user, password []byte) error {
	c.endStreak()
	defer c.startClock() // a wait for its turn is not the command's time
	switch err := c.Authenticate(user, password, !c.inExec); {
	case err == nil:
		return nil
	case errors.Is(err, session.ErrWrongPassword):
		return errWrongPass
	default:
		if errors.Is(err, session.ErrLeft) {
			c.leave()
		}
		return errorf("ERR %v", err)
	}
}
