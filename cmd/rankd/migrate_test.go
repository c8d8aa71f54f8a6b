package main

import (
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/peer/peertest"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

func TestMigrateTellsByItsStatus(t *testing.T) {
	source, destination := peertest.Redis(t), rankdtest.Start(t).Addr()
	resptest.Open(t, source, resptest.RESP2).Prepare("ZADD top 1 ann", "XADD queue * job 1", "SELECT 2", "SET other 1")
	migrate := func(status int, flags ...string) string {
		t.Helper()
		return run(t, status, append([]string{"migrate", "--from", "redis://" + source, "--to", "redis://" + destination}, flags...)...)
	}
	expectMention(t, migrate(2, "--dry-run"), "1 key would be copied", `"queue" of type "stream"`)
	expectMention(t, migrate(0, "--match", "t*"), "1 key copied", "Database 2 of the source has 1 key")
	expectMention(t, migrate(2), "1 key already there", "1 key skipped")
	expectMention(t, migrate(0, "--match", "t*", "--replace"), "1 key copied")
	expectMention(t, migrate(80, "--match", ""), "--match is empty")
	expectMention(t, run(t, 1, "migrate", "--from", "redis://"+source, "--to", "redis://"+source+"/0"), "same database")
}

func TestMigrateWithPasswordsAndTLS(t *testing.T) {
	const secret = "open-sesame-open-sesame"
	plain, certificate := peertest.Redis(t), peertest.NewCertificate(t)
	client := resptest.Open(t, plain, resptest.RESP2)
	client.Prepare("ZADD top 1 ann", "HSET names ann Ann", "CONFIG SET requirepass "+secret,
		"ACL SETUSER reader on >"+secret+" ~* +@read +info +ping +select")
	secure := start(t, "--ephemeral", "--requirepass", secret, "--tls-cert-file", certificate.CertFile, "--tls-key-file", certificate.KeyFile).addr

	there := []string{"migrate", "--from", "redis://reader:" + secret + "@" + plain, "--to", "rediss://:" + secret + "@" + secure}
	refusal := run(t, 1, there...)
	expectMention(t, refusal, "--to", "certificate")
	if strings.Contains(refusal, secret) {
		t.Errorf("the password is shown: %s", refusal)
	}
	expectMention(t, run(t, 0, append(there, "--to-cacert", certificate.CertFile)...), "2 keys copied")

	back := []string{"migrate", "--from", "rediss://" + secure, "--from-cacert", certificate.CertFile, "--to", "redis://" + plain + "/1"}
	expectMention(t, run(t, 1, back...), "--from", "NOAUTH")
	cmd := program(t.Context(), t, back...)
	cmd.Env = append(cmd.Env, "RANKD_FROM_PASSWORD="+secret, "RANKD_TO_PASSWORD="+secret)
	must(t, cmd.Run())
	client.Prepare("SELECT 1")
	client.Check("ZSCORE top ann", `"1"`)
}
