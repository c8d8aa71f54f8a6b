package auth

import (
	"errors"
	"net"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"
)

func clientAt(addr string) *State {
	return new(NewState(net.TCPAddrFromAddrPort(netip.AddrPortFrom(netip.MustParseAddr(addr), 1))))
}

func TestGuessesArePaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // whose clock moves only when it is told to
		g, err := NewGuard(Sources{Password: "full", ReadOnlyPassword: "read"})
		if err != nil {
			t.Fatal(err)
		}
		expect := func(a *State, password string, wantWait time.Duration, wantErr error) {
			t.Helper()
			role, wait, err := g.CheckPassword(a, []byte(User), []byte(password), Patience)
			if wait.Round(time.Millisecond) != wantWait || !errors.Is(err, wantErr) || (err == nil) != (role != Unauthenticated) {
				t.Fatalf("%s: got role %d after %v (%v), want %v (%v)", password, role, wait, err, wantWait, wantErr)
			}
		}
		const here, turn = "192.0.2.1", time.Second / guessesPerSecond
		for range 2 * freeGuesses {
			expect(clientAt(here), "full", 0, nil)
		}
		reader, proxy := clientAt(here), clientAt(here)
		expect(reader, "read", 0, nil)
		expect(proxy, "full", 0, nil)

		for range freeGuesses {
			expect(clientAt(here), "guess", 0, ErrWrongPassword)
		}
		for wait := turn; wait <= Patience; wait += turn {
			expect(clientAt(here), "full", wait, nil)
			expect(clientAt(here), "guess", wait, ErrWrongPassword)
		}
		expect(clientAt(here), "guess", 0, ErrTooManyGuesses)
		expect(reader, "read", 0, nil)

		// A proxy's connection carries many people's passwords. After a guess, right or
		// wrong, a quick answer must not single out the right one.
		expect(reader, "full", 0, ErrTooManyGuesses)
		expect(reader, "read", 0, ErrTooManyGuesses)
		expect(proxy, "guess", 0, ErrTooManyGuesses)
		expect(proxy, "full", 0, ErrTooManyGuesses)

		// A source may share the guesser's limiter, but three do once in a billion runs.
		isAnyServed := false
		for _, elsewhere := range []string{"192.0.2.2", "192.0.2.3", "2001:db8::1"} {
			_, wait, err := g.CheckPassword(clientAt(elsewhere), []byte(User), []byte("full"), Patience)
			isAnyServed = isAnyServed || wait == 0 && err == nil
		}
		if !isAnyServed {
			t.Error("other addresses are held up too")
		}

		<-time.After(Patience + 2*turn)
		expect(reader, "full", 0, nil)
	})
}

func TestAHostIsOneSource(t *testing.T) {
	for one, other := range map[string]string{"2001:db8::1": "2001:db8::2:1", "192.0.2.1": "::ffff:192.0.2.1"} {
		if a, b := clientAt(one), clientAt(other); a.source != b.source || !a.source.IsValid() {
			t.Errorf("%s is %v, and %s is %v", one, a.source, other, b.source)
		}
	}
}
