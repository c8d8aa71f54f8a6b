package auth

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
)

// loadTLS returns the configuration that the TLS files give, or nil if there are none.
func (o *Sources) loadTLS() (*tls.Config, error) {
	switch {
	case o.TLSCertFile == "" && o.TLSKeyFile == "" && o.TLSCACertFile == "":
		return nil, nil
	case o.TLS != nil:
		return nil, errors.New("TLS is given both as a configuration and by files: keep one")
	case o.TLSCertFile == "" || o.TLSKeyFile == "":
		return nil, errors.New("TLS needs both --tls-cert-file and --tls-key-file (in Go, Options.TLSCertFile and TLSKeyFile)")
	}
	certificate, err := tls.LoadX509KeyPair(o.TLSCertFile, o.TLSKeyFile)
	if err != nil {
		return nil, fmt.Errorf("the TLS certificate %s with the key %s: %w", o.TLSCertFile, o.TLSKeyFile, err)
	}
	config := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	if o.TLSCACertFile == "" {
		return config, nil
	}
	authorities, err := os.ReadFile(o.TLSCACertFile)
	if err != nil {
		return nil, fmt.Errorf("the TLS authorities: %w", err)
	}
	config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
	if !config.ClientCAs.AppendCertsFromPEM(authorities) {
		return nil, fmt.Errorf("the TLS authorities: %s holds no certificate in PEM", o.TLSCACertFile)
	}
	return config, nil
}
