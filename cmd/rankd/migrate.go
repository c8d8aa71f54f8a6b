package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/rankd/rankd/internal/tool/migrate"
	"github.com/rankd/rankd/internal/tool/transfer"
)

type migration struct {
	From    string `required:"" placeholder:"URL" help:"The server and database to read, as redis://host:6379/0, or nodes of a replica set, as redis://a:7001,b:7002/0. A password may be in the URL, or in RANKD_FROM_PASSWORD."`
	To      string `required:"" placeholder:"URL" help:"The server and database to write. A password may be in the URL, or in RANKD_TO_PASSWORD."`
	Match   string `default:"*" placeholder:"GLOB" help:"Copy only the keys that match, as in SCAN."`
	Replace bool   `help:"Replace keys that the destination has. Only a board replaces a board."`
	DryRun  bool   `help:"Say what would be copied and skipped, and write nothing."`

	Source      transfer.Endpoint `embed:"" prefix:"from-"`
	Destination transfer.Endpoint `embed:"" prefix:"to-"`
}

// Validate keeps an unset variable in a script from meaning every key.
func (m *migration) Validate() error {
	if m.Match == "" {
		return errors.New("--match is empty: leave it out to copy every key")
	}
	return nil
}

// Run fails unless every key that was asked for is in the destination, verified.
func (m *migration) Run() error {
	ctx, stop := untilSignal()
	defer stop()

	from, err := transfer.Connect(ctx, locate(m.Source, m.From, "RANKD_FROM_PASSWORD"))
	if err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	defer from.Close()
	to, err := transfer.Connect(ctx, locate(m.Destination, m.To, "RANKD_TO_PASSWORD"))
	if err != nil {
		return fmt.Errorf("--to: %w", err)
	}
	defer to.Close()

	summary, err := migrate.Run(ctx, from.Client, to.Client, migrate.Options{
		Match:    m.Match,
		Replace:  m.Replace,
		DryRun:   m.DryRun,
		Report:   func(result migrate.Result) { fmt.Println(result) },
		Terminal: os.Stderr,
	})
	switch {
	case err != nil && ctx.Err() != nil:
		return errors.New("interrupted: run it again to copy the rest and verify")
	case err != nil:
		return to.Explain(ctx, from.Explain(ctx, err))
	}
	fmt.Print(summary)
	switch {
	case summary.Counts[migrate.Faulty] > 0:
		return errors.New("the copy failed verification")
	case summary.Unfinished() > 0:
		return incompleteMigration{}
	}
	return nil
}

// An incompleteMigration ran to its end with no fault, which scripts can tell by its status.
type incompleteMigration struct{}

func (incompleteMigration) Error() string { return "not every key is copied and verified" }
func (incompleteMigration) ExitCode() int { return 2 }
