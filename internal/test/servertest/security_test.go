package servertest

import (
	"bytes"
	"crypto/tls"
	"log/slog"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/peer/peertest"
	"github.com/rankd/rankd/internal/test/resptest"
)

const (
	password         = "hunter2"
	readOnlyPassword = "peek-a-boo"
)

func start(t *testing.T, options rankd.Options) *rankd.Server {
	t.Helper()
	server, err := rankd.Start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return server
}

func open(t *testing.T, server *rankd.Server, lines ...string) *resptest.Client {
	t.Helper()
	client := resptest.Open(t, server.Addr(), resptest.RESP2)
	client.Prepare(lines...)
	return client
}

func expectRefusal(t *testing.T, options rankd.Options, phrase string) {
	t.Helper()
	server, err := rankd.Start(options)
	if err == nil {
		server.Close()
	}
	if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), password) {
		t.Errorf("got error %v, want one that says %q", err, phrase)
	}
}

func expectError(t *testing.T, client *resptest.Client, line, start string) {
	t.Helper()
	if reply := client.Do(resptest.Words(line)...); reply.Type != resptest.Error || !strings.HasPrefix(reply.Text, start) {
		t.Errorf("%s: got %v, want %s", line, reply, start)
	}
}

// compareWithRedis sends each script's lines to both servers, on a new connection.
// Greetings number the connection, so only their type is compared.
func compareWithRedis(t *testing.T, server *rankd.Server, redisAddr string, scripts ...[]string) {
	t.Helper()
	for _, script := range scripts {
		ours, theirs := open(t, server), resptest.Open(t, redisAddr, resptest.RESP2)
		for _, command := range resptest.Lines(script...) {
			got, want := ours.Do(command...), theirs.Do(command...)
			isGreeting := command.Name() == "HELLO" && want.IsAggregate()
			if got.Type != want.Type || !isGreeting && !bytes.Equal(got.Raw(), want.Raw()) {
				t.Errorf("%v, in %q:\n got %v\nwant %v", command, script, got, want)
			}
		}
	}
}

func TestAuthenticationAnswersAsRedis(t *testing.T) {
	compareWithRedis(t, start(t, rankd.Options{Password: password}), peertest.Redis(t, "--requirepass", password),
		[]string{"PING", "ZCARD key", "ZCARD", "BOGUS", "MULTI", "EXEC", "INFO", "CONFIG GET port", "COMMAND COUNT", "RESET", "QUIT"},
		[]string{"AUTH", "AUTH wrong", "AUTH a b c", "AUTH HUNTER2", "AUTH nobody hunter2", "AUTH DEFAULT hunter2", "PING"},
		[]string{"AUTH hunter2", "PING", "AUTH wrong", "PING", "RESET", "PING", "AUTH default hunter2", "PING"},
		[]string{"HELLO", "HELLO 3", "HELLO 4", "HELLO 3 AUTH default", "HELLO 3 SETNAME ann", "HELLO 4 AUTH default hunter2", "PING"},
		[]string{"HELLO 3 AUTH default wrong SETNAME ann", "AUTH hunter2", "CLIENT GETNAME", "ZSCORE key member"},
		[]string{"HELLO 3 SETNAME ann AUTH default hunter2", "CLIENT GETNAME", "ZSCORE key member"},
		[]string{"HELLO 2 AUTH default hunter2", "MULTI", "AUTH hunter2", "EXEC", "PING"},
	)
}

func TestAuthenticationWithNoPasswordAnswersAsRedis(t *testing.T) {
	compareWithRedis(t, start(t, rankd.Options{}), peertest.Redis(t),
		[]string{"AUTH any", "AUTH default any", "AUTH nobody any", "HELLO 3 AUTH nobody any", "HELLO 3 AUTH default any", "PING"})
}

func TestUnsafeOptionsAreRefused(t *testing.T) {
	expectRefusal(t, rankd.Options{Bind: "0.0.0.0"}, "with no password")
	expectRefusal(t, rankd.Options{ReadOnlyPassword: password}, "needs a main password")
	expectRefusal(t, rankd.Options{Password: password, ReadOnlyPassword: password}, "must differ")
	expectRefusal(t, rankd.Options{Password: strings.Repeat(password, 3000)}, "16 KiB")
	expectRefusal(t, rankd.Options{TLS: &tls.Config{}}, "no certificate")
	expectRefusal(t, rankd.Options{Bind: "0.0.0.0", AdminPassword: password}, "with no password")
	expectRefusal(t, rankd.Options{Password: password, AdminPassword: password}, "must differ")
	expectRefusal(t, rankd.Options{Password: "app", ReadOnlyPassword: password, AdminPassword: password}, "must differ")
	expectRefusal(t, rankd.Options{Password: password, PasswordFile: "file"}, "keep one")
	expectRefusal(t, rankd.Options{TLS: peertest.NewCertificate(t).Server, TLSCertFile: "file"}, "keep one")
	expectRefusal(t, rankd.Options{MaxClients: -1}, "negative")
	expectRefusal(t, rankd.Options{MaxMemory: -1}, "negative")
}

func TestUnauthenticatedClientMaySendLittle(t *testing.T) {
	longest := strings.Repeat("p", 16<<10)
	server := start(t, rankd.Options{Password: longest})
	many := "SADD key a b c d e f g h i"
	expectError(t, open(t, server), many, "ERR Protocol error")
	expectError(t, open(t, server), "AUTH p"+longest, "ERR Protocol error")

	client := open(t, server)
	client.Send("AUTH "+longest, many)
	client.Expect("+OK")
	client.Expect(":9")
}

func TestReadOnlyPassword(t *testing.T) {
	server := start(t, rankd.Options{Password: password, ReadOnlyPassword: readOnlyPassword, Dir: t.TempDir()})
	open(t, server, "AUTH "+password, "ZADD key 1 ann")
	reader := open(t, server, "AUTH "+readOnlyPassword, "INFO", "CONFIG GET *", "ZUNION 1 key", "SCAN 0", "LASTSAVE", "CLIENT INFO")
	for _, line := range []string{
		"ZADD key 2 ann", "ZPOPMIN key", "BZPOPMIN key 0", "ZUNIONSTORE key 1 none", "DEL key", "EXPIRE key 0", "FLUSHALL",
		"PUBLISH channel text", "CONFIG SET maxmemory 1", "CONFIG RESETSTAT", "SAVE", "BGSAVE", "SHUTDOWN",
		"SLOWLOG GET", "SLOWLOG RESET", "CLIENT LIST", "CLIENT KILL ID 1",
	} {
		expectError(t, reader, line, "NOPERM")
	}
	reader.Prepare("MULTI")
	expectError(t, reader, "DEL key", "NOPERM")
	expectError(t, reader, "EXEC", "EXECABORT")
	reader.Check("ZSCORE key ann", `"1"`)

	reader.Prepare("AUTH "+password, "ZADD key 2 ann", "HELLO 2 AUTH default "+readOnlyPassword)
	expectError(t, reader, "DEL key", "NOPERM")
}

func TestPasswordsAreNeverShown(t *testing.T) {
	var log bytes.Buffer
	server := start(t, rankd.Options{
		Password: password, ReadOnlyPassword: readOnlyPassword,
		Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	client := open(t, server, "AUTH "+password, "CONFIG SET slowlog-log-slower-than 0")
	var shown strings.Builder
	for _, reply := range client.Pipeline(resptest.Lines(
		"AUTH "+readOnlyPassword, "AUTH nobody "+password, "HELLO 2 AUTH default "+password,
		"MULTI", "AUTH "+password, "EXEC", "CONFIG SET requirepass "+password,
		"SLOWLOG GET -1", "CONFIG GET *", "INFO everything", "CLIENT LIST",
	)...) {
		shown.Write(reply.Raw())
	}
	server.Close()
	all := shown.String() + log.String()
	if strings.Contains(all, password) || strings.Contains(all, readOnlyPassword) || !strings.Contains(all, "(redacted)") {
		t.Errorf("the server has shown:\n%s", all)
	}
}

func ping(t *testing.T, options redis.Options) error {
	options.MaxRetries, options.DialerRetries, options.ReadTimeout = -1, 1, resptest.Patience
	client := redis.NewClient(&options)
	defer client.Close()
	return client.Ping(t.Context()).Err()
}

func TestTLSPortSpeaksNothingElse(t *testing.T) {
	certificate := peertest.NewCertificate(t)
	addr := start(t, rankd.Options{TLS: certificate.Server, Password: password}).Addr()
	if err := ping(t, redis.Options{Addr: addr, Password: password}); err == nil {
		t.Error("a client without TLS was served")
	}
	if err := ping(t, redis.Options{Addr: addr, TLSConfig: certificate.Client}); !redis.IsAuthError(err) {
		t.Errorf("with no password: %v", err)
	}
	if err := ping(t, redis.Options{Addr: addr, TLSConfig: certificate.Client, Password: password}); err != nil {
		t.Error(err)
	}
}

func TestReaderRedirectsOnlyToReaders(t *testing.T) {
	server := start(t, rankd.Options{Password: password, ReadOnlyPassword: readOnlyPassword})
	writer := open(t, server, "AUTH "+password)
	open(t, server, "AUTH "+readOnlyPassword)
	reader := open(t, server, "AUTH "+readOnlyPassword)

	expectError(t, reader, "CLIENT TRACKING ON BCAST REDIRECT 1", "NOPERM")
	reader.Check("CLIENT GETREDIR", ":-1")
	reader.Prepare("CLIENT TRACKING ON REDIRECT 2", "CLIENT TRACKING ON REDIRECT 3")
	writer.Prepare("CLIENT TRACKING ON REDIRECT 2")
}
