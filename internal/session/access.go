package session

import (
	"context"
	"errors"
	"time"
)

// A Role is what a client may do.
type Role uint8

// The roles, from the lowest.
const (
	Unauthenticated Role = iota // may only authenticate
	Reader
	Writer
	Admin // may also flush, reconfigure and stop the server
)

// User is the name of the only user, whichever password it gives.
const User = "default"

// Authenticate gives the session the role of a password. After an error, nothing has
// changed. If it may wait for its turn, see [Hub.CheckPassword], it lets go of its locks to do so.
func (s *Session) Authenticate(user, password []byte, mayWait bool) error {
	var patience time.Duration
	if mayWait && s.Conn != nil {
		patience = Patience
	}
	role, wait, err := s.hub.CheckPassword(&s.auth, user, password, patience)
	if wait > 0 {
		s.Tx.Unlock()
		turn, cancel := context.WithTimeout(context.Background(), wait)
		defer cancel()
		if !s.Conn.Await(turn.Done()) {
			return ErrLeft
		}
	}
	if err == nil {
		s.setRole(role)
	}
	return err
}

// ErrLeft says that the client disconnected while it waited.
var ErrLeft = errors.New("the connection is closing")

func (s *Session) setRole(role Role) {
	if s.Role = role; s.Conn != nil {
		s.Conn.SetTrusted(role != Unauthenticated)
		if role == Reader {
			s.Conn.SetAllowance(Allowance)
		} else {
			s.Conn.SetAllowance(0)
		}
	}
}
