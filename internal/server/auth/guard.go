// Package auth decides who a client is: it holds the passwords and certificates, and paces
// wrong guesses.
package auth

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"hash/maphash"
	"sync"
	"sync/atomic"
)

// Sources are where passwords and certificates come from. The fields are those of rankd.Options.
type Sources struct {
	Password, ReadOnlyPassword, AdminPassword             string
	PasswordFile, ReadOnlyPasswordFile, AdminPasswordFile string

	TLS                                    *tls.Config
	TLSCertFile, TLSKeyFile, TLSCACertFile string
}

// A Guard is a server's passwords and certificates, as they were last loaded. It is safe
// for concurrent use.
type Guard struct {
	// Failures counts the passwords that have been refused.
	Failures atomic.Int64

	sources   Sources
	reloading sync.Mutex // so that an older reading never replaces a newer
	passwords atomic.Pointer[Passwords]
	tls       atomic.Pointer[tls.Config] // nil unless it comes from files
	throttle  throttle
}

// NewGuard reads the files.
func NewGuard(sources Sources) (*Guard, error) {
	g := &Guard{sources: sources}
	g.throttle.seed = maphash.MakeSeed()
	return g, g.Reload()
}

// Reload reads the files again. After an error, nothing has changed. Clients that have
// authenticated keep their roles.
func (g *Guard) Reload() error {
	g.reloading.Lock()
	defer g.reloading.Unlock()
	passwords, passwordsErr := g.sources.loadPasswords()
	config, tlsErr := g.sources.loadTLS()
	if err := errors.Join(passwordsErr, tlsErr); err != nil {
		return err
	}
	g.passwords.Store(&passwords)
	g.tls.Store(config)
	return nil
}

// TLS returns what the ports speak, which follows the latest load, or nil.
func (g *Guard) TLS() *tls.Config {
	if g.tls.Load() == nil {
		return g.sources.TLS
	}
	return &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return g.tls.Load(), nil }}
}

// PeerPasswords returns the strongest that there are.
func (g *Guard) PeerPasswords() []string {
	p := g.passwords.Load()
	if len(p.Admin) > 0 {
		return p.Admin
	}
	return p.Main
}

// PeerTLS returns what to dial the other nodes of a set with, or nil. It presents this node's
// certificate. It trusts that one too, and those of the authorities for clients, or if there
// are none the system's.
func (g *Guard) PeerTLS() *tls.Config {
	own := cmp.Or(g.tls.Load(), g.sources.TLS)
	if own == nil {
		return nil
	}
	roots := cmp.Or(own.RootCAs, own.ClientCAs)
	if roots == nil {
		roots, _ = x509.SystemCertPool() // nil if it has none
	}
	roots = cmp.Or(roots, x509.NewCertPool()).Clone()
	for _, certificate := range own.Certificates {
		if leaf, err := x509.ParseCertificate(certificate.Certificate[0]); err == nil {
			roots.AddCert(leaf)
		}
	}
	return &tls.Config{Certificates: own.Certificates, GetClientCertificate: own.GetClientCertificate, RootCAs: roots, MinVersion: tls.VersionTLS12}
}

// HasPassword reports whether there is any password to give.
func (g *Guard) HasPassword() bool { return !g.passwords.Load().isEmpty() }

// FirstRole is that of a client that has given no password.
func (g *Guard) FirstRole() Role { return g.passwords.Load().firstRole() }

// RequiresPassword reports whether clients must authenticate.
func (g *Guard) RequiresPassword() bool { return g.FirstRole() == Unauthenticated }
