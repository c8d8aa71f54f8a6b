package transfer

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// replyTimeout is how long a server may take over one command. A large one, or
// a sync of a busy disk, can outlast go-redis's default of a few seconds.
const replyTimeout = 10 * time.Minute

// An Endpoint says how to reach a server. A command embeds it as flags, under a
// prefix if it has two, and fills in the untagged fields itself.
type Endpoint struct {
	URL      string `kong:"-"` // redis://, rediss:// or unix://; the first two may list hosts
	Password string `kong:"-"` // used if the URL has none

	CACert string `name:"cacert" placeholder:"FILE" help:"Authorities to trust for a rediss:// server instead of the system's, in PEM."`
	Cert   string `placeholder:"FILE" help:"Client certificate for a rediss:// server, in PEM."`
	Key    string `name:"cert-key" placeholder:"FILE" help:"Its private key, in PEM."`
}

func unusable(addr string, err error) error {
	return fmt.Errorf("cannot use the server at %s: %w", addr, err)
}

// Nodes returns the servers that the URL names. It connects to none.
func (e Endpoint) Nodes() (*Nodes, error) {
	options, addrs, err := parseURL(e.URL)
	if err != nil {
		return nil, err
	}
	if err := e.Secure(options.TLSConfig); err != nil {
		return nil, err
	}
	options.Password = cmp.Or(options.Password, e.Password)
	options.ReadTimeout = cmp.Or(options.ReadTimeout, replyTimeout)
	options.MaxRetries, options.DialerRetries = -1, 1
	options.Protocol = 2
	options.DisableIdentity = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return &Nodes{Addrs: addrs, options: *options, routes: map[string]string{}}, nil
}

// urlParts matches what comes before a URL's hosts, those, and the rest.
var urlParts = regexp.MustCompile(`(?s)^(rediss?://(?:[^/?#]*@)?)([^/?#]*)(.*)$`)

// parseURL takes a URL that may have several hosts, with commas between them.
func parseURL(text string) (options *redis.Options, addrs []string, err error) {
	before, hosts, after := text, "", ""
	if parts := urlParts.FindStringSubmatch(text); parts != nil {
		before, hosts, after = parts[1], parts[2], parts[3]
	}
	for host := range strings.SplitSeq(hosts, ",") {
		options, err = parseServerURL(before + host + after)
		if err != nil {
			return nil, nil, err
		}
		addrs = append(addrs, options.Addr)
	}
	if options.TLSConfig != nil {
		options.TLSConfig.ServerName = "" // so it is the host that is dialled
	}
	return options, addrs, nil
}

// parseServerURL quotes the URL only once it is sure which part is the password.
func parseServerURL(text string) (*redis.Options, error) {
	u, err := url.Parse(text)
	switch {
	case err != nil, u.Scheme != "unix" && strings.Contains(u.EscapedPath()+u.RawQuery+u.EscapedFragment(), "@"):
		return nil, errors.New("the URL is malformed: in a password, percent-encode characters such as / ? # and %")
	case u.Opaque != "", u.Scheme != "redis" && u.Scheme != "rediss" && u.Scheme != "unix":
		return nil, errors.New("the URL must start with redis://, rediss:// or unix://")
	case u.Scheme != "unix" && u.Hostname() == "":
		return nil, errors.New("the URL names no host")
	}
	return redis.ParseURL(text)
}

// Secure adds the certificate files to config, which is nil without TLS.
func (e Endpoint) Secure(config *tls.Config) error {
	switch {
	case config == nil && e.CACert+e.Cert+e.Key != "":
		return errors.New("certificates need a rediss:// URL")
	case (e.Cert == "") != (e.Key == ""):
		return errors.New("a client certificate and its key must be given together")
	}
	if e.Cert != "" {
		certificate, err := tls.LoadX509KeyPair(e.Cert, e.Key)
		if err != nil {
			return fmt.Errorf("client certificate %s with key %s: %w", e.Cert, e.Key, err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	if e.CACert != "" {
		authorities, err := os.ReadFile(e.CACert)
		if err != nil {
			return err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(authorities) {
			return fmt.Errorf("%s holds no certificate in PEM", e.CACert)
		}
	}
	return nil
}
