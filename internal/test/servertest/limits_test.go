package servertest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/resptest"
)

var megabyte = strings.Repeat("x", 1<<20)

// refusal sends commands, and returns the first error among their replies, or "".
func refusal(client *resptest.Client, commands ...resptest.Command) string {
	for _, reply := range client.Pipeline(commands...) {
		if reply.Type == resptest.Error {
			return reply.Text
		}
	}
	return ""
}

func TestReaderMayHoldLittle(t *testing.T) {
	if testing.Short() {
		t.Skip("fills a quota")
	}
	server := start(t, rankd.Options{Password: password, ReadOnlyPassword: readOnlyPassword})
	for _, name := range []string{"WATCH", "SUBSCRIBE", "GET"} {
		for given, isRefused := range map[string]bool{password: false, readOnlyPassword: true} {
			client, got := open(t, server, "AUTH "+given), ""
			if name == "GET" {
				client.Prepare("MULTI")
			}
			for i := 0; i < 5 && got == ""; i++ {
				got = refusal(client, resptest.Command{name, fmt.Sprint(i, megabyte)})
			}
			if strings.Contains(got, "at most 4 MiB") != isRefused {
				t.Errorf("%s with %s: got %q", name, given, got)
			}
			client.Prepare("RESET", "AUTH "+given, "WATCH "+megabyte)
		}
	}

	huge := "ECHO " + strings.Repeat(megabyte, 5)
	expectError(t, open(t, server, "AUTH "+readOnlyPassword), huge, "ERR Protocol error")
	open(t, server, "AUTH "+readOnlyPassword, "AUTH "+password).Prepare(huge)
}

func TestTransactionStaysSmallWhileMemoryIsFull(t *testing.T) {
	client := open(t, start(t, rankd.Options{MaxMemory: 1}), "MULTI", "DEL "+megabyte, "EXEC", "MULTI")
	if got := refusal(client, slices.Repeat([]resptest.Command{{"GET", megabyte}}, 5)...); !strings.HasPrefix(got, "OOM") {
		t.Errorf("got %q", got)
	}
	expectError(t, client, "EXEC", "EXECABORT")
}

func TestGuesserIsSlowedAndDelaysNobodyWhoIsIn(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for real delays")
	}
	server := start(t, rankd.Options{Password: password, ReadOnlyPassword: readOnlyPassword, HTTP: true})
	member, guesser := open(t, server, "AUTH "+password), open(t, server, "AUTH "+readOnlyPassword)

	// A transaction cannot wait, so there a guess that would have to is refused.
	guesses := slices.Repeat(resptest.Lines("AUTH wrong", "HELLO 2 AUTH default wrong"), 50)
	replies := guesser.Pipeline(resptest.Transaction(guesses...)...)
	if got := replies[len(replies)-1].String(); !strings.Contains(got, "WRONGPASS") || !strings.Contains(got, "too many wrong passwords") {
		t.Errorf("got %s", got)
	}
	replies = member.Pipeline(resptest.Transaction(resptest.Command{"AUTH", password})...)
	if got := replies[len(replies)-1].String(); strings.Contains(got, "too many") {
		t.Errorf("a client that is in got %s", got)
	}

	// Newcomers from the same address get their answers in turn.
	expectError(t, open(t, server), "AUTH wrong", "WRONGPASS")
	open(t, server, "AUTH "+password, "PING")
	browser := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	for given, want := range map[string]int{"wrong": http.StatusUnauthorized, password: http.StatusOK} {
		response, err := browser.Get("http://ann:" + given + "@" + server.HTTPAddr() + "/api/server")
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != want {
			t.Errorf("%s: got %s", given, response.Status)
		}
	}
}

func TestReaderMayTrackLittle(t *testing.T) {
	if testing.Short() {
		t.Skip("fills a quota")
	}
	server := start(t, rankd.Options{Password: password, ReadOnlyPassword: readOnlyPassword})
	reader := open(t, server, "AUTH "+readOnlyPassword, "CLIENT TRACKING ON")
	for i := range 20 {
		reader.Prepare(fmt.Sprint("EXISTS ", i, megabyte))
	}
	expectInfo(t, reader, map[string]string{"tracking_total_items": "7"})

	reader.Prepare("CLIENT TRACKING OFF", "CLIENT TRACKING ON BCAST PREFIX a"+megabyte, "CLIENT TRACKING ON BCAST PREFIX b"+megabyte)
	expectError(t, reader, "CLIENT TRACKING ON BCAST PREFIX c"+megabyte, "ERR a read-only client holds")
}
