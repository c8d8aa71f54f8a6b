package session

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"time"
)

// A Role is what a client may do.
type Role uint8

// The roles, from the lowest.
const (
	Stranger Role = iota // may only authenticate
	Reader
	Writer
)

// Passwords are those of a server. With no Full password, every client is a Writer.
type Passwords struct{ Full, ReadOnly string }

func (p Passwords) firstRole() Role {
	if p.Full == "" {
		return Writer
	}
	return Stranger
}

// roleOf returns the role that a password gives. Its time tells nothing of the real
// ones: what it compares is digests, in full.
func (p Passwords) roleOf(password []byte) Role {
	if p.Full == "" {
		return Writer
	}
	given := sha256.Sum256(password)
	matches := func(known string) bool {
		digest := sha256.Sum256([]byte(known))
		return subtle.ConstantTimeCompare(given[:], digest[:]) == 1 && known != ""
	}
	switch full, readOnly := matches(p.Full), matches(p.ReadOnly); {
	case full:
		return Writer
	case readOnly:
		return Reader
	}
	return Stranger
}

// User is the name of the only user, whichever password it gives.
const User = "default"

// Authenticate gives the session the role of a password. After an error, nothing has
// changed. If it may wait for its turn, see [Hub.Judge], it lets go of its locks to do so.
func (s *Session) Authenticate(user, password []byte, mayWait bool) error {
	var patience time.Duration
	if mayWait && s.Conn != nil {
		patience = Patience
	}
	role, wait, err := s.hub.Judge(&s.applicant, user, password, patience)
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
		s.Conn.SetTrusted(role != Stranger)
		if role == Reader {
			s.Conn.SetAllowance(Allowance)
		} else {
			s.Conn.SetAllowance(0)
		}
	}
}
