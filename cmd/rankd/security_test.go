package main

import (
	"context"
	"crypto/tls"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/test/peer/peertest"
	"github.com/rankd/rankd/internal/test/resptest"
)

const hunter2 = "hunter2"

func fileOf(t *testing.T, contents string) (path string) {
	path = filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(contents), 0o600))
	return path
}

func expectNoPassword(t *testing.T, output string) {
	t.Helper()
	if strings.Contains(output, hunter2) {
		t.Errorf("the password is in:\n%s", output)
	}
}

func TestSourcesOfAPassword(t *testing.T) {
	for name, c := range map[string]struct {
		args      []string
		env, want string
	}{
		"flag":            {args: []string{"--requirepass", hunter2}, want: hunter2},
		"leading dash":    {args: []string{"--requirepass", "-hunter2"}, want: "-hunter2"},
		"environment":     {env: "RANKD_REQUIREPASS=hunter2,$x", want: "hunter2,$x"},
		"flag wins":       {args: []string{"--requirepass=hunter2"}, env: "RANKD_REQUIREPASS=other", want: hunter2},
		"file":            {args: []string{"--requirepass-file", fileOf(t, "hunter2\n")}, want: hunter2},
		"Notepad's file":  {env: "RANKD_REQUIREPASS_FILE=" + fileOf(t, "\uFEFFhunter2\r\n\r\n"), want: hunter2},
		"several lines":   {args: []string{"--requirepass-file", fileOf(t, "old\r\n\nhunter2\nnew")}, want: hunter2},
		"admin":           {args: []string{"--requirepass=app"}, env: "RANKD_ADMIN_PASS=hunter2", want: hunter2},
		"file with space": {args: []string{"--requirepass-file", fileOf(t, " hunter2 ")}, want: " hunter2 "},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := program(t.Context(), t, append(c.args, "--ephemeral", "--loglevel=debug", "--readonly-pass-file", fileOf(t, "peek\n"))...)
			cmd.Env = append(cmd.Env, c.env)
			p := launch(t, cmd)
			p.Check("PING", "-NOAUTH Authentication required.")
			p.Check("AUTH peek", "+OK")
			if reply := p.Do("AUTH", c.want); reply.Type == resptest.Error {
				t.Fatal(reply)
			}
			p.Send("SHUTDOWN")
			log, err := p.wait()
			must(t, err)
			expectNoPassword(t, p.startLog+log)
		})
	}
}

func TestUnsafeFlagsAreRefused(t *testing.T) {
	certificate := peertest.NewCertificate(t)
	withTLS := []string{"--tls-cert-file", certificate.CertFile, "--tls-key-file", certificate.KeyFile}
	for says, args := range map[string][]string{
		"set one with --requirepass-file": {"--bind", "0.0.0.0"},
		"--requirepass is empty":          {"--requirepass="},
		"a password must follow":          {"--requirepass"},
		"--requirepass-file is empty":     {"--requirepass-file="},
		"file is empty":                   {"--requirepass-file", fileOf(t, "\uFEFF\r\n")},
		"--admin-pass is empty":           {"--admin-pass="},
		"admin password's file: open":     {"--admin-pass-file", filepath.Join(t.TempDir(), "missing")},
		"admin password must differ":      {"--admin-pass", hunter2, "--requirepass-file", fileOf(t, "other\nhunter2\n")},
		"not a list of passwords":         {"--requirepass-file", certificate.KeyFile},
		"UTF-16":                          {"--requirepass-file", fileOf(t, "\xff\xfeh\x00i\x00")},
		"keep one":                        {"--requirepass", hunter2, "--requirepass-file", fileOf(t, hunter2)},
		"needs a main password":           {"--readonly-pass", hunter2},
		"must differ":                     {"--requirepass", hunter2, "--readonly-pass-file", fileOf(t, "hunter2\n")},
		"TLS needs both":                  {"--tls-ca-cert-file", certificate.CertFile},
		"with the key":                    {"--tls-cert-file", certificate.KeyFile, "--tls-key-file", certificate.CertFile},
		"holds no certificate":            append(withTLS, "--tls-ca-cert-file", certificate.KeyFile),
		"not a size":                      {"--maxmemory", "1.5gb"},
		"at least 1":                      {"--maxclients", "0"},
	} {
		t.Run(says, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), resptest.Patience)
			defer cancel()
			output, err := program(ctx, t, append([]string{"--ephemeral"}, args...)...).CombinedOutput()
			if err == nil {
				t.Error("rankd has exited with success")
			}
			expectMention(t, string(output), says)
			expectNoPassword(t, string(output))
		})
	}
}

func TestClientCertificates(t *testing.T) {
	ours, known, unknown := peertest.NewCertificate(t), peertest.NewCertificate(t), peertest.NewCertificate(t)
	p := start(t, "--ephemeral", "--tls-cert-file", ours.CertFile, "--tls-key-file", ours.KeyFile, "--tls-ca-cert-file", known.CertFile)
	ping := func(presented []tls.Certificate) error {
		config := ours.Client.Clone()
		config.Certificates = presented
		client := redis.NewClient(&redis.Options{Addr: p.addr, TLSConfig: config, MaxRetries: -1, ReadTimeout: resptest.Patience})
		defer client.Close()
		return client.Ping(t.Context()).Err()
	}
	must(t, ping(known.Server.Certificates))
	if ping(nil) == nil || ping(unknown.Server.Certificates) == nil {
		t.Error("a client without a known certificate was served")
	}
}
