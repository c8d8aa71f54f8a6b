package servertest

import (
	"crypto/tls"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/peer/peertest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestPasswordChangesWithNoOutage(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(file, contents string) { check(t, os.WriteFile(file, []byte(contents), 0o600)) }
	write("main", "old\n")
	write("reader", "peek\n")
	write("admin", "boss\n")
	server := start(t, rankd.Options{PasswordFile: "main", ReadOnlyPasswordFile: "reader", AdminPasswordFile: "admin", HTTP: true})
	connected := open(t, server, "AUTH old")

	write("main", "old\n \nnew\n")
	check(t, server.Reload())
	open(t, server, "AUTH old", "SADD key ann", "AUTH new", "SADD key bob")
	expectError(t, open(t, server), `AUTH ""`, "WRONGPASS")
	expectError(t, open(t, server), `AUTH " "`, "WRONGPASS")

	write("main", "new\n")
	write("reader", "look\n")
	write("admin", "chief\n")
	check(t, server.Reload())
	for _, revoked := range []string{"old", "peek", "boss"} {
		expectError(t, open(t, server), "AUTH "+revoked, "WRONGPASS")
	}
	if got := httpStatus(t, server, http.MethodGet, "old"); got != http.StatusUnauthorized {
		t.Errorf("the old password gets status %d", got)
	}
	connected.Check("SCARD key", ":2")

	write("reader", "unused\n")
	for _, bad := range []string{"", "\n", "chief\n", "n\x00e\x00w\x00"} {
		write("main", bad)
		if server.Reload() == nil {
			t.Errorf("reloaded %q", bad)
		}
		client := open(t, server)
		expectError(t, client, "PING", "NOAUTH")
		client.Prepare("AUTH look", "AUTH new", "AUTH chief", "FLUSHALL")
	}
}

func TestReloadReplacesCertificates(t *testing.T) {
	old, renewed := peertest.NewCertificate(t), peertest.NewCertificate(t)
	server := start(t, rankd.Options{TLSCertFile: old.CertFile, TLSKeyFile: old.KeyFile, HTTP: true})
	expectServed := func(trusting *tls.Config) {
		t.Helper()
		for _, addr := range []string{server.Addr(), server.HTTPAddr()} {
			conn, err := tls.Dial("tcp", addr, trusting)
			check(t, err)
			conn.Close()
		}
	}
	check(t, os.Rename(renewed.CertFile, old.CertFile))
	if server.Reload() == nil {
		t.Error("reloaded a certificate without its key")
	}
	expectServed(old.Client)

	check(t, os.Rename(renewed.KeyFile, old.KeyFile))
	check(t, server.Reload())
	expectServed(renewed.Client)
}

func TestReloadShutsOutARemovedAuthority(t *testing.T) {
	ours, former, next := peertest.NewCertificate(t), peertest.NewCertificate(t), peertest.NewCertificate(t)
	authorities := filepath.Join(t.TempDir(), "ca.pem")
	check(t, os.Rename(former.CertFile, authorities))
	server := start(t, rankd.Options{TLSCertFile: ours.CertFile, TLSKeyFile: ours.KeyFile, TLSCACertFile: authorities})
	presenting := func(certificates []tls.Certificate) redis.Options {
		config := ours.Client.Clone()
		config.Certificates = certificates
		config.ClientSessionCache = tls.NewLRUClientSessionCache(1) // resuming must be no way back in
		return redis.Options{Addr: server.Addr(), TLSConfig: config}
	}
	formerClient := presenting(former.Server.Certificates)
	check(t, ping(t, formerClient))

	check(t, os.Rename(next.CertFile, authorities))
	check(t, server.Reload())
	check(t, ping(t, presenting(next.Server.Certificates)))
	if ping(t, formerClient) == nil {
		t.Error("a client of the removed authority was served")
	}
}
