package main

import (
	"log/slog"
	"os"

	"github.com/rankd/rankd/internal/server/process"
)

type logFlags struct {
	Loglevel  string `env:"RANKD_LOGLEVEL" default:"notice" enum:"${loglevels}" help:"How much to log: debug, verbose, notice, warning or nothing."`
	LogFormat string `env:"RANKD_LOG_FORMAT" default:"text" enum:"text,json" help:"How to write the log to standard error: text or json."`
}

func (f *logFlags) logger() (*slog.Logger, *slog.LevelVar) {
	initial, _ := process.ParseLogLevel(f.Loglevel) // kong has checked it
	level := new(slog.LevelVar)
	level.Set(initial)
	options := &slog.HandlerOptions{Level: level}
	if f.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options)), level
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options)), level
}
