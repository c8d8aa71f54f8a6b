package auth

import (
	"errors"
	"hash/maphash"
	"net"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	freeGuesses      = 20 // wrong passwords from one source that are answered at once
	guessesPerSecond = 10 // after those

	// Patience is the longest that a verdict on a password may be held back. It is
	// well within the time that a client has to authenticate.
	Patience = 5 * time.Second
)

// Why a password gives no role.
var (
	ErrWrongPassword  = errors.New("wrong password")
	ErrTooManyGuesses = errors.New("too many wrong passwords have come from this address: try again shortly")
)

// A State is what pacing needs to know of a connection, of any protocol.
type State struct {
	source netip.Prefix // zero unless it came by TCP
	proven Role         // the highest that it has given the password of, since its latest guess
}

// NewState returns the state of a new connection from an address.
func NewState(addr net.Addr) (a State) {
	if tcp, isTCP := addr.(*net.TCPAddr); isTCP {
		const hostBits = 64 // one IPv6 host may use a whole /64
		ip := tcp.AddrPort().Addr().Unmap()
		a.source, _ = ip.Prefix(min(ip.BitLen(), hostBits)) // fails only for a length out of range
	}
	return a
}

// A throttle paces the guesses of each source. Sources share a fixed number of
// limiters by a secret hash, so that no crowd of them takes memory or more guesses.
type throttle struct {
	seed maphash.Seed

	mu       sync.Mutex
	limiters [1024]*rate.Limiter
}

// pace returns how long a verdict must be held back, unless that is longer than
// patience. A right password waits as a wrong one would, or the wait itself would be
// the verdict, but it uses up no turn.
func (t *throttle) pace(source netip.Prefix, isRight bool, patience time.Duration) (wait time.Duration, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	limiter := &t.limiters[maphash.Comparable(t.seed, source)%uint64(len(t.limiters))]
	if *limiter == nil {
		*limiter = rate.NewLimiter(guessesPerSecond, freeGuesses)
	}
	now := time.Now()
	turn := (*limiter).ReserveN(now, 1)
	wait = turn.DelayFrom(now)
	if isRight || wait > patience {
		turn.CancelAt(now)
	}
	return wait, wait <= patience
}

// CheckPassword returns the role that a user's password gives. The caller must let the wait,
// which is at most patience, pass before it tells the client either way. One that
// only repeats a password that it has proved never waits.
func (g *Guard) CheckPassword(a *State, user, password []byte, patience time.Duration) (role Role, wait time.Duration, err error) {
	if string(user) == User {
		role = g.passwords.Load().roleOf(password)
	}
	if isRight := role != Unauthenticated; g.HasPassword() && (!isRight || role > a.proven) {
		// A proxy's connection may carry a guesser's requests next, and would otherwise
		// pick out the right password by answering it at once.
		a.proven = Unauthenticated
		var ok bool
		wait, ok = g.throttle.pace(a.source, isRight, patience)
		if !ok {
			g.Failures.Add(1) // right or wrong, or INFO would give the verdict away
			return Unauthenticated, 0, ErrTooManyGuesses
		}
	}
	if role == Unauthenticated {
		g.Failures.Add(1)
		return Unauthenticated, wait, ErrWrongPassword
	}
	a.proven = max(a.proven, role)
	return role, wait, nil
}
