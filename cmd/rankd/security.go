package main

import (
	"errors"
	"fmt"

	"github.com/alecthomas/kong"

	"github.com/rankd/rankd"
)

type securityFlags struct {
	Requirepass      *secret `env:"RANKD_REQUIREPASS" placeholder:"PASSWORD" help:"Password that clients must give. Other users can read a command line, so prefer the file or the environment."`
	RequirepassFile  *string `env:"RANKD_REQUIREPASS_FILE" placeholder:"FILE" help:"File of such passwords, one to a line. SIGHUP rereads this and the files below."`
	ReadonlyPass     *secret `env:"RANKD_READONLY_PASS" placeholder:"PASSWORD" help:"Password for clients that may only read."`
	ReadonlyPassFile *string `env:"RANKD_READONLY_PASS_FILE" placeholder:"FILE" help:"File of read-only passwords."`
	AdminPass        *secret `env:"RANKD_ADMIN_PASS" placeholder:"PASSWORD" help:"Password that alone can FLUSHALL, SHUTDOWN, CONFIG SET and the like."`
	AdminPassFile    *string `env:"RANKD_ADMIN_PASS_FILE" placeholder:"FILE" help:"File of admin passwords."`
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

// apply copies the flags to the options.
func (f *securityFlags) apply(o *rankd.Options) error {
	o.TLSCertFile, o.TLSKeyFile, o.TLSCACertFile = f.TLSCertFile, f.TLSKeyFile, f.TLSCACertFile
	return errors.Join(
		copyFlag(&o.Password, "--requirepass", f.Requirepass),
		copyFlag(&o.PasswordFile, "--requirepass-file", f.RequirepassFile),
		copyFlag(&o.ReadOnlyPassword, "--readonly-pass", f.ReadonlyPass),
		copyFlag(&o.ReadOnlyPasswordFile, "--readonly-pass-file", f.ReadonlyPassFile),
		copyFlag(&o.AdminPassword, "--admin-pass", f.AdminPass),
		copyFlag(&o.AdminPasswordFile, "--admin-pass-file", f.AdminPassFile),
	)
}

// copyFlag sets an option if its flag is given. An empty flag is most likely an unset
// variable, and must not leave the server open.
func copyFlag[T ~string](option *string, flag string, given *T) error {
	switch {
	case given == nil:
		return nil
	case *given == "":
		return fmt.Errorf("%s is empty: give it a value, or leave it out of the flags and the environment", flag)
	}
	*option = string(*given)
	return nil
}
