package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"text/tabwriter"

	"github.com/rankd/rankd/internal/tool/transfer"
)

type showSet struct {
	Server serverFlags `embed:""`
}

func (c *showSet) Run() error { return c.Server.useNodes(printSet) }

// printSet fails if it finds no leader, having printed what another node knows.
func printSet(ctx context.Context, nodes *transfer.Nodes) error {
	status, err := nodes.Status(ctx)
	switch {
	case err != nil:
		return err
	case status.Set == "":
		return fmt.Errorf("%s: %s", status.Addr, status.Problem)
	}
	fmt.Printf("Replica set %s, term %d, as %s sees it:\n\n", status.Set, status.Term, status.Addr)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ADDRESS\tROLE\tANSWERING\tLAG\tID")
	for _, m := range status.Members {
		answering, lag := "?", "?"
		if status.IsLeader {
			answering, lag = map[bool]string{true: "yes", false: "no"}[m.IsAnswering], strconv.FormatInt(m.Lag, 10)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", m.Addr, roleOf(m, status), answering, lag, m.ID)
	}
	if err := table.Flush(); err != nil || status.IsLeader {
		return err
	}
	return errors.Join(fmt.Errorf("%w that answers, and %s says: %s", transfer.ErrNoLeader, status.Addr,
		cmp.Or(status.Problem, "an election may be under way")), status.Unreached)
}

func roleOf(m transfer.Member, status *transfer.Status) string {
	switch {
	case m.Suffrage != "voter":
		return m.Suffrage
	case !status.IsLeader:
		return "voter"
	case m.Addr == status.Addr:
		return "leader"
	}
	return "follower"
}
