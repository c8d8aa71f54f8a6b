package servertest

import (
	"net/http"
	"testing"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/peer/peertest"
	"github.com/rankd/rankd/internal/test/resptest"
)

const adminPassword = "open-sesame"

// adminCommands are all that need the admin password, but SHUTDOWN.
var adminCommands = []string{
	"FLUSHALL", "FLUSHDB ASYNC", "CONFIG SET maxmemory 0", "CONFIG RESETSTAT", "SLOWLOG RESET", "CLIENT KILL ID 999",
}

func TestOnlyTheAdminPasswordHarmsEveryClient(t *testing.T) {
	for name, main := range map[string]string{"with a main password": password, "alone": ""} {
		t.Run(name, func(t *testing.T) {
			server := start(t, rankd.Options{Password: main, AdminPassword: adminPassword, Dir: t.TempDir()})
			app := open(t, server)
			if main != "" {
				app.Prepare("AUTH " + main)
			}
			app.Prepare("ZADD key 1 ann", "SAVE", "CONFIG GET *", "CLIENT LIST", "SLOWLOG GET")
			expectError(t, app, "AUTH wrong", "WRONGPASS")
			for _, line := range append(adminCommands, "SHUTDOWN") {
				expectError(t, app, line, "NOPERM")
				app.Prepare("MULTI")
				expectError(t, app, line, "NOPERM")
				expectError(t, app, "EXEC", "EXECABORT")
			}
			app.Check("DBSIZE", ":1")

			admin := open(t, server, "AUTH "+adminPassword, "ZADD key 2 bob")
			admin.Prepare(adminCommands...)
			app.Check("DBSIZE", ":0")
			admin.Prepare("RESET")
			expectError(t, admin, "FLUSHALL", "NO") // NOAUTH or NOPERM
			admin.Prepare("HELLO 2 AUTH default " + adminPassword)
			admin.Send("SHUTDOWN")
			<-server.Done()
		})
	}
}

func TestAdminCommandsAreRefusedInTheWordsOfRedis(t *testing.T) {
	redisAddr := peertest.Redis(t)
	resptest.Open(t, redisAddr, resptest.RESP2).Prepare("ACL SETUSER default -@dangerous")
	compareWithRedis(t, start(t, rankd.Options{AdminPassword: adminPassword}), redisAddr, adminCommands)
}

func TestFlushByTheAdminSurvivesARestart(t *testing.T) {
	options := rankd.Options{AdminPassword: adminPassword, Dir: t.TempDir()}
	server := start(t, options)
	open(t, server, "AUTH "+adminPassword, "SADD gone ann", "FLUSHALL", "SADD kept ann")
	server.Close()
	open(t, start(t, options)).Check("KEYS *", `["kept"]`)
}

func httpStatus(t *testing.T, server *rankd.Server, method, password string) int {
	request := must(http.NewRequestWithContext(t.Context(), method, "http://"+server.HTTPAddr()+"/api/keys", nil))
	request.SetBasicAuth("", password)
	request.Close = true
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	return response.StatusCode
}

func TestAdminPasswordOnlyReadsOverHTTP(t *testing.T) {
	server := start(t, rankd.Options{Password: password, AdminPassword: adminPassword, HTTP: true})
	for method, want := range map[string]int{http.MethodGet: http.StatusOK, http.MethodPost: http.StatusMethodNotAllowed} {
		if got := httpStatus(t, server, method, adminPassword); got != want {
			t.Errorf("%s: got status %d, want %d", method, got, want)
		}
	}
}
