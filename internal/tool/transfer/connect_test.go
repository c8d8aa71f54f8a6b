package transfer

import (
	"strings"
	"testing"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/peer/peertest"
)

func TestAMalformedURLIsNeverRepeated(t *testing.T) {
	for _, url := range []string{
		"redis://:sesame%@host", "redis://:1/sesame@host", "redis://u:1?sesame@host", "redis://u:1#sesame@host",
		"sesame:x@host", "http://:sesame@host", "redis://:sesame@", "redis://:sesame@host/zero", "",
		"redis://:sesame@a:1,", "redis://:1,sesame/@a,b",
	} {
		if _, _, err := parseURL(url); err == nil || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%q: %v", url, err)
		}
	}
}

func TestConnectWithTLSAndAPassword(t *testing.T) {
	certificate := peertest.NewCertificate(t)
	server, err := rankd.Start(rankd.Options{Password: "sesame", TLS: certificate.Server})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	addr, ca := server.Addr(), certificate.CertFile

	for _, e := range []Endpoint{
		{URL: "rediss://" + addr, Password: "sesame", CACert: ca},
		{URL: "rediss://:sesame@" + addr + "?max_retries=5", Password: "other", CACert: ca, Cert: ca, Key: certificate.KeyFile},
	} {
		client, err := Connect(t.Context(), e)
		if err != nil {
			t.Fatal(err)
		}
		if retries := client.Options().MaxRetries; retries != 0 {
			t.Errorf("%s retries %d times", e.URL, retries)
		}
		client.Close()
	}
	for want, e := range map[string]Endpoint{
		"WRONGPASS":      {URL: "rediss://:not-sesame@" + addr, CACert: ca},
		"certificate":    {URL: "rediss://:sesame@" + addr},
		"rediss://":      {URL: "redis://:sesame@" + addr, CACert: ca},
		"together":       {URL: "rediss://" + addr, Cert: ca},
		"no certificate": {URL: "rediss://" + addr, CACert: certificate.KeyFile},
	} {
		_, err := Connect(t.Context(), e)
		expectFailure(t, err, want)
		if strings.Contains(err.Error(), "sesame") {
			t.Errorf("the password is in %q", err)
		}
	}
}
