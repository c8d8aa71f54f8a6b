package server

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/manual"
)

const settingsIntroduction = `<!-- Generated from the settings: go test ./internal/server -run Reference -update -->

# Settings

'CONFIG SET' changes these settings until the server stops. It applies all of its pairs or none.

| Setting | Default | Meaning |
| --- | --- | --- |
`

var settingMeanings = map[string]string{
	"busy-reply-threshold":    "Milliseconds until a [script counts as stuck](scripts.md#a-script-that-does-not-end). 0 is never.",
	"loglevel":                "How much to log, as `--loglevel`.",
	"lua-time-limit":          "Another name for `busy-reply-threshold`.",
	"maxclients":              "The most [connections](limits.md#connections), as `--maxclients`.",
	"maxmemory":               "The [limit on memory](limits.md#memory), as `--maxmemory`. `kb`, `mb` and `gb` are powers of 1024, and `k`, `m` and `g` of 1000.",
	"slowlog-log-slower-than": "Microseconds after which a command enters the slow log. 0 logs every command, and -1 none.",
	"slowlog-max-len":         "How many entries the slow log keeps.",
	"tracking-table-max-keys": "How many keys are [tracked](caching.md) for each connection.",
}

func TestReferenceOfSettings(t *testing.T) {
	s := start(t, Options{Dir: t.TempDir(), LogLevel: new(slog.LevelVar)}, nil)
	s.Tunables.MaxClients.Store(defaultMaxClients) // whatever this machine's descriptors allow

	var page strings.Builder
	page.WriteString(strings.ReplaceAll(settingsIntroduction, "'", "`"))
	var fixed []string
	for _, setting := range s.settings {
		name := "`" + setting.name + "`"
		if _, isFixed := s.fixedSettings()[setting.name]; isFixed {
			fixed = append(fixed, name)
			continue
		}
		meaning, found := settingMeanings[setting.name]
		if !found {
			t.Errorf("settingMeanings lacks %s", setting.name)
		}
		page.WriteString(manual.Row(name, setting.value(), meaning))
	}
	page.WriteString("\n`CONFIG GET` also gives these, which cannot be changed: " + strings.Join(fixed, ", ") + ".\n" +
		"With TLS, `port` is 0 and `tls-port` has the port. Everything else is set by [flags](flags.md).\n")
	manual.ExpectPage(t, "../../docs/settings.md", page.String())
}
