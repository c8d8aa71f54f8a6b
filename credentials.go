package rankd

import (
	"crypto/tls"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/rankd/rankd/internal/session"
)

// credentials are a server's passwords and certificates, as they were last loaded.
type credentials struct {
	source Options
	tls    atomic.Pointer[tls.Config] // nil unless it comes from files

	reloading sync.Mutex // so that an older reading never replaces a newer
	passwords session.Passwords
}

// load reads all the files. After an error, nothing has changed.
func (c *credentials) load() error {
	passwords, passwordsErr := c.source.loadPasswords()
	config, tlsErr := c.source.loadTLS()
	if err := errors.Join(passwordsErr, tlsErr); err != nil {
		return err
	}
	c.passwords = passwords
	c.tls.Store(config)
	return nil
}

// listenerTLS returns what the ports speak, which follows the latest load.
func (c *credentials) listenerTLS() *tls.Config {
	if c.tls.Load() == nil {
		return c.source.TLS
	}
	return &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return c.tls.Load(), nil }}
}

// Reload reads the password files and the TLS files again, and logs the outcome.
// Connected clients keep their connections and their rights. If any file is bad,
// nothing changes.
func (s *Server) Reload() error {
	s.credentials.reloading.Lock()
	defer s.credentials.reloading.Unlock()
	if err := s.credentials.load(); err != nil {
		s.engine.Logger().Error("cannot reload, so the passwords and certificates stay as they were", "because", err)
		return err
	}
	s.hub.SetPasswords(s.credentials.passwords)
	s.engine.Logger().Info("reloaded the passwords and certificates")
	return nil
}
