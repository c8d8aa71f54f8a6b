package clienttest

import (
	"crypto/tls"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/peer/peertest"
)

const (
	programDir = "testdata"
	password   = "open-sesame"
)

// noon keeps the scenario's board away from a change of day.
var noon = time.Date(2027, time.January, 6, 12, 0, 0, 0, time.UTC)

// An endpoint is all that a client is told of its server.
type endpoint struct {
	addr     string
	password string
	caFile   string      // empty without TLS
	tls      *tls.Config // nil without TLS
}

func (e endpoint) url() string {
	u := url.URL{Scheme: "redis", Host: e.addr}
	if e.password != "" {
		u.User = url.UserPassword("", e.password)
	}
	if e.tls != nil {
		u.Scheme = "rediss"
	}
	return u.String()
}

// serve starts an empty server whose clock stands at noon.
func serve(t *testing.T, options rankd.Options) endpoint {
	t.Helper()
	options.Clock = func() time.Time { return noon }
	server, err := rankd.Start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return endpoint{addr: server.Addr(), password: options.Password}
}

// forEachAccess runs a test on a new server of each kind.
func forEachAccess(t *testing.T, test func(*testing.T, endpoint)) {
	t.Run("open", func(t *testing.T) { test(t, serve(t, rankd.Options{})) })
	t.Run("password", func(t *testing.T) { test(t, serve(t, rankd.Options{Password: password})) })
	t.Run("TLS", func(t *testing.T) {
		certificate := peertest.NewCertificate(t)
		server := serve(t, rankd.Options{Password: password, TLS: certificate.Server})
		server.caFile, server.tls = certificate.CertFile, certificate.Client
		test(t, server)
	})
}

// checkScenario requires a client, through each kind of access, to report the JSON
// object in expected.json.
func checkScenario(t *testing.T, play func(*testing.T, endpoint) (report []byte)) {
	want := decode(t, must(os.ReadFile(filepath.Join(programDir, "expected.json")))(t))
	forEachAccess(t, func(t *testing.T, server endpoint) {
		if diff := cmp.Diff(want, decode(t, play(t, server))); diff != "" {
			t.Errorf("results (-want +got):\n%s", diff)
		}
	})
}

func decode(t *testing.T, report []byte) (results map[string]any) {
	t.Helper()
	if err := json.Unmarshal(report, &results); err != nil {
		t.Fatalf("%v in:\n%s", err, report)
	}
	return results
}

// must takes the results of a call, and then the test to fail if the call did.
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
