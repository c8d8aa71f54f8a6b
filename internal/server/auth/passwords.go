package auth

import (
	"crypto/sha256"
	"crypto/subtle"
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

// Passwords are those of a server. Any one in a list admits. With no Main password,
// clients need give none. With no Admin password, the main ones may do everything.
type Passwords struct{ Admin, Main, ReadOnly []string }

func (p *Passwords) isEmpty() bool { return len(p.Admin) == 0 && len(p.Main) == 0 }

func (p *Passwords) mainRole() Role {
	if len(p.Admin) == 0 {
		return Admin
	}
	return Writer
}

// firstRole is that of a client that has given no password.
func (p *Passwords) firstRole() Role {
	if len(p.Main) == 0 {
		return p.mainRole()
	}
	return Unauthenticated
}

// roleOf returns the role that a password gives. Its time tells nothing of the real
// ones: what it compares is digests, all of them and in full.
func (p *Passwords) roleOf(password []byte) Role {
	if p.isEmpty() {
		return Admin
	}
	given := sha256.Sum256(password)
	isAmong := func(known []string) bool {
		matches := 0
		for _, one := range known {
			digest := sha256.Sum256([]byte(one))
			matches |= subtle.ConstantTimeCompare(given[:], digest[:])
		}
		return matches == 1
	}
	switch admin, main, readOnly := isAmong(p.Admin), isAmong(p.Main), isAmong(p.ReadOnly); {
	case admin:
		return Admin
	case main:
		return p.mainRole()
	case readOnly:
		return Reader
	}
	return Unauthenticated
}
