package main

import (
	"testing"

	"github.com/alecthomas/kong"
)

func parse(t *testing.T, args ...string) (*serve, error) {
	parsed := new(commands)
	parser, err := kong.New(parsed, parserOptions()...)
	must(t, err)
	_, err = parser.Parse(args)
	return &parsed.Serve, err
}

func TestServiceLinksAreNotSettings(t *testing.T) {
	t.Setenv("RANKD_PORT", "tcp://10.0.0.1:7000")
	t.Setenv("RANKD_HTTP_PORT", "udp://[fd00::1]:8080")
	t.Setenv("RANKD_REQUIREPASS", "tcp://hunter2")
	for _, args := range [][]string{nil, {"serve"}, {"--ephemeral"}} {
		s, err := parse(t, args...)
		must(t, err)
		if s.Port != 6379 || s.HTTPPort != nil || *s.Security.Requirepass != "tcp://hunter2" {
			t.Errorf("%q gives %+v", args, s)
		}
	}

	cmd := program(t.Context(), t, "--ephemeral", "--port", "0")
	cmd.Env = append(cmd.Env, "RANKD_PORT=tcp://10.0.0.1:7000")
	launch(t, cmd).Check("PING", "+PONG")
}

func TestFlagHidesItsBadVariable(t *testing.T) {
	for variable, flag := range map[string]string{
		"RANKD_PORT":        "--port=1",
		"RANKD_HTTP_PORT":   "--http-port=1",
		"RANKD_MAXMEMORY":   "--maxmemory=1gb",
		"RANKD_EPHEMERAL":   "--ephemeral",
		"RANKD_APPENDFSYNC": "--appendfsync=always",
	} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, "nonsense")
			_, err := parse(t, flag)
			must(t, err)
			if _, err := parse(t); err == nil {
				t.Error("with no flag, the variable is accepted")
			}
		})
	}
}
