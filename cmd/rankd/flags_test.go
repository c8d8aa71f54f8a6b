package main

import (
	"bufio"
	"encoding/json"
	"os"
	"regexp"
	"testing"
)

func TestHelpAndManualListEveryFlag(t *testing.T) {
	cmd := program(t.Context(), t, "--help")
	cmd.Env = append(cmd.Env, "RANKD_REQUIREPASS="+hunter2, "RANKD_READONLY_PASS="+hunter2)
	help, err := cmd.Output()
	must(t, err)
	expectNoPassword(t, string(help))
	manual, err := os.ReadFile("../../docs/flags.md")
	must(t, err)

	flags := regexp.MustCompile(`(?m)^  (--[a-z-]+)`).FindAllStringSubmatch(run(t, 0, "serve", "--help"), -1)
	if len(flags) == 0 {
		t.Fatal("serve has no flags")
	}
	for _, flag := range flags {
		expectMention(t, string(help), flag[1])
		expectMention(t, string(manual), "| `"+flag[1]+"`")
	}
}

func TestVersionIsThatOfInfo(t *testing.T) {
	expectMention(t, run(t, 0, "--version"), "rankd "+start(t, "--ephemeral").Info()["rankd_version"]+"\n")
}

func TestJSONLog(t *testing.T) {
	cmd := program(t.Context(), t, "--dir", t.TempDir(), "--log-format", "json")
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	var entry struct{ Level, Msg, Addr string }
	for lines := bufio.NewScanner(stderr); entry.Msg != "ready" && lines.Scan(); {
		must(t, json.Unmarshal(lines.Bytes(), &entry))
	}
	if entry.Level != "INFO" || entry.Addr == "" {
		t.Errorf("the last entry is %+v", entry)
	}
}
