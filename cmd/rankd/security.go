package main

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kong"
)

type securityFlags struct {
	Requirepass      *secret `env:"RANKD_REQUIREPASS" placeholder:"PASSWORD" help:"Password that clients must give. Other users can read a command line, so prefer the file or the environment."`
	RequirepassFile  *string `env:"RANKD_REQUIREPASS_FILE" placeholder:"FILE" help:"File whose one line is that password."`
	ReadonlyPass     *secret `env:"RANKD_READONLY_PASS" placeholder:"PASSWORD" help:"Second password, for clients that may only read."`
	ReadonlyPassFile *string `env:"RANKD_READONLY_PASS_FILE" placeholder:"FILE" help:"File whose one line is the second password."`
	TLSCertFile      string  `env:"RANKD_TLS_CERT_FILE" placeholder:"FILE" help:"The server's certificate chain, in PEM. The TCP port then speaks only TLS."`
	TLSKeyFile       string  `env:"RANKD_TLS_KEY_FILE" placeholder:"FILE" help:"Its private key, in PEM."`
	TLSCACertFile    string  `env:"RANKD_TLS_CA_CERT_FILE" placeholder:"FILE" name:"tls-ca-cert-file" help:"Require of each TLS client a certificate from one of these authorities, in PEM."`
}

// A secret is a flag's value that no error repeats.
type secret string

// Decode takes the next word whatever it is. For a string, kong would refuse one
// that starts with a dash, and quote it.
func (s *secret) Decode(ctx *kong.DecodeContext) error {
	token := ctx.Scan.Pop()
	if token.IsEOL() {
		return errors.New("a password must follow")
	}
	*s = secret(token.String())
	return nil
}

// password returns what a flag or its twin with "-file" gives, or "" if neither is set.
// An empty one is most likely an unset variable, and must not leave the server open.
func password(flag string, given *secret, file *string) (string, error) {
	switch {
	case given != nil && file != nil:
		return "", fmt.Errorf("both %s and %[1]s-file are set, as flags or in the environment: keep one", flag)
	case file != nil:
		text, err := readPassword(*file)
		if err != nil {
			return "", fmt.Errorf("%s-file: %w", flag, err)
		}
		return text, nil
	case given == nil:
		return "", nil
	case *given == "":
		return "", fmt.Errorf("%s is empty: give a password, or leave it out of the flags and the environment", flag)
	}
	return string(*given), nil
}

// readPassword drops what editors add to a line: a byte order mark and line ends.
func readPassword(path string) (string, error) {
	contents, err := os.ReadFile(path)
	text := strings.TrimRight(strings.TrimPrefix(string(contents), "\uFEFF"), "\r\n")
	switch {
	case err != nil:
		return "", err
	case strings.TrimSpace(text) == "":
		return "", fmt.Errorf("%s is empty", path)
	case strings.Contains(text, "\x00"):
		return "", fmt.Errorf("%s is UTF-16 or binary: save it as UTF-8", path)
	case strings.ContainsAny(text, "\r\n"):
		return "", fmt.Errorf("%s has more than one line", path)
	}
	return text, nil
}

// tlsConfig returns nil if TLS is not asked for.
func (f *securityFlags) tlsConfig() (*tls.Config, error) {
	switch {
	case f.TLSCertFile == "" && f.TLSKeyFile == "" && f.TLSCACertFile == "":
		return nil, nil
	case f.TLSCertFile == "" || f.TLSKeyFile == "":
		return nil, errors.New("TLS needs both --tls-cert-file and --tls-key-file")
	}
	certificate, err := tls.LoadX509KeyPair(f.TLSCertFile, f.TLSKeyFile)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert-file %s with --tls-key-file %s: %w", f.TLSCertFile, f.TLSKeyFile, err)
	}
	config := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	if f.TLSCACertFile == "" {
		return config, nil
	}
	authorities, err := os.ReadFile(f.TLSCACertFile)
	if err != nil {
		return nil, fmt.Errorf("--tls-ca-cert-file: %w", err)
	}
	config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
	if !config.ClientCAs.AppendCertsFromPEM(authorities) {
		return nil, fmt.Errorf("--tls-ca-cert-file: %s holds no certificate in PEM", f.TLSCACertFile)
	}
	return config, nil
}
