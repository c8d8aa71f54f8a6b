package main

import (
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/rankd/rankd/internal/server"
)

type recoverSet struct {
	Dir string `required:"" type:"existingdir" help:"The survivor's data folder. No server may be using it."`
}

func (c *recoverSet) Run() error {
	logger, _ := (&logFlags{Loglevel: "warning"}).logger()
	r, err := server.Recover(c.Dir, logger)
	if err != nil {
		return fmt.Errorf("cannot recover %s: %w", c.Dir, err)
	}
	fmt.Printf("%s is now the only member of a new replica set.\n", r.Addr)
	fmt.Printf("Keys: %d\nLast log entry: %d\nThe original files: %s\n\n", r.Keys, r.Entries, r.Originals)
	if len(r.Others) > 0 {
		fmt.Printf("Writes that reached only %s are lost, even if they were acknowledged.\n", strings.Join(r.Others, " and "))
	}
	if r.Unconfirmed > 0 {
		fmt.Printf("Entries kept that were not known to be committed, so that clients may have had no reply: %d\n", r.Unconfirmed)
	}
	peers := slices.Compact(slices.Sorted(slices.Values(append(r.Others, r.Addr))))
	_, port, _ := net.SplitHostPort(r.Addr)
	fmt.Printf(`
Start the node with the flags that it had, such as:

    rankd --dir %s --port %s --peers %s --advertise %s

Do not run init. Keep the old members stopped: if a majority of them ran, there would be two sets.
To grow the set again, start each new node with an empty folder, and run rankd replicas add ADDR.
`, c.Dir, port, strings.Join(peers, ","), r.Addr)
	return nil
}
