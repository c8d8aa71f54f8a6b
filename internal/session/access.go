package session

import (
	"crypto/sha256"
	"crypto/subtle"
)

// A Role is what a client may do.
type Role uint8

// The roles.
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

// RoleOf returns the role that a password gives. Its time tells nothing of the real
// ones: what it compares is digests, in full.
func (p Passwords) RoleOf(password []byte) Role {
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

// Authenticate gives the session the role of a password. If that is wrong, nothing
// changes.
func (s *Session) Authenticate(user, password []byte) bool {
	role := s.hub.passwords.RoleOf(password)
	if role == Stranger || string(user) != User {
		s.hub.authFailures.Add(1)
		return false
	}
	s.setRole(role)
	return true
}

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
