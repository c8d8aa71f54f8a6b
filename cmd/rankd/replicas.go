package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/tool/transfer"
)

type replicas struct {
	Init     initSet      `cmd:"" help:"Make a replica set of a node's peers, with that node's data. It is needed once."`
	Status   showSet      `cmd:"" help:"List the members, and how far behind each is. Fails if there is no leader."`
	Transfer transferLead `cmd:"" help:"Have another member lead."`
	Add      addMember    `cmd:"" help:"Add a running, empty node, and wait until it votes."`
	Remove   removeMember `cmd:"" help:"Remove a member, whether it is running or not."`
	Recover  recoverSet   `cmd:"" help:"Make a stopped member a set of one, when a majority is gone for good."`
}

type initSet struct {
	Server serverFlags `embed:""`
}

func (c *initSet) Run() error {
	return c.Server.useNodes(func(ctx context.Context, nodes *transfer.Nodes) error {
		founder := nodes.Addrs[0] // one with data, listed later, refuses and says so
		if err := request(ctx, nodes, founder, "INIT"); err != nil {
			return err
		}
		fmt.Printf("Made a replica set with the data of %s.\n", founder)
		return printSet(ctx, nodes)
	})
}

type transferLead struct {
	Addr   string      `arg:"" optional:"" help:"The member to lead, as it advertises itself. By default, the one that is furthest along."`
	Server serverFlags `embed:""`
}

func (c *transferLead) Run() error {
	return c.Server.useNodes(func(ctx context.Context, nodes *transfer.Nodes) error {
		return handOver(ctx, nodes, c.Addr)
	})
}

// handOver takes any successor if that is "".
func handOver(ctx context.Context, nodes *transfer.Nodes, successor string) error {
	old, err := nodes.Leader(ctx)
	if err != nil {
		return err
	}
	// A leader that steps down closes its connections, so its successor is the proof.
	failure := request(ctx, nodes, old.Addr, "TRANSFER", successor)
	if failure != nil && !errors.Is(failure, errUnanswered) {
		return failure
	}
	next, err := nodes.Leader(ctx)
	switch {
	case err != nil:
		return err
	case successor != "" && next.Addr != successor, successor == "" && next.Addr == old.Addr:
		return errors.Join(fmt.Errorf("the transfer failed: the leader is %s", next.Addr), failure)
	}
	fmt.Printf("The leader is %s.\n", next.Addr)
	return nil
}

type addMember struct {
	Addr   string      `arg:"" help:"The node's host and port, as it advertises itself."`
	Server serverFlags `embed:""`
}

func (c *addMember) Run() error {
	return c.Server.useNodes(func(ctx context.Context, nodes *transfer.Nodes) error {
		if err := requestOfLeader(ctx, nodes, "ADD", c.Addr); err != nil {
			return err
		}
		fmt.Printf("Added %s.\n", c.Addr)
		return nil
	})
}

type removeMember struct {
	Addr   string      `arg:"" help:"The member's host and port, as status lists it."`
	Server serverFlags `embed:""`
}

func (c *removeMember) Run() error {
	return c.Server.useNodes(func(ctx context.Context, nodes *transfer.Nodes) error {
		leader, err := nodes.Leader(ctx)
		if err != nil {
			return err
		}
		hasOthers := slices.ContainsFunc(leader.Members, func(m transfer.Member) bool { return m.Addr != c.Addr })
		if leader.Addr == c.Addr && hasOthers {
			if err := handOver(ctx, nodes, ""); err != nil {
				return fmt.Errorf("cannot remove the leader: %w", err)
			}
		}
		if err := requestOfLeader(ctx, nodes, "REMOVE", c.Addr); err != nil {
			return err
		}
		fmt.Printf("Removed %s.\n", c.Addr)
		return nil
	})
}

var errUnanswered = errors.New("the request may yet take effect, so see rankd replicas status")

func requestOfLeader(ctx context.Context, nodes *transfer.Nodes, args ...any) error {
	for {
		leader, err := nodes.Leader(ctx)
		if err != nil {
			return err
		}
		err = request(ctx, nodes, leader.Addr, args...)
		if !redis.IsReadOnlyError(err) { // or it has just stopped leading, and did nothing
			return err
		}
	}
}

// request runs a subcommand of REPLICAS, however long that takes.
func request(ctx context.Context, nodes *transfer.Nodes, addr string, args ...any) error {
	_, err := nodes.Do(ctx, addr, append([]any{"REPLICAS"}, args...)...)
	_, isReply := errors.AsType[redis.Error](err)
	failure, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case err == nil:
		return nil
	case redis.HasErrorPrefix(err, "NOPERM"):
		return fmt.Errorf("this needs the admin password: %w", err)
	case isReply && strings.HasPrefix(err.Error(), "ERR "):
		return errors.New(strings.TrimPrefix(err.Error(), "ERR "))
	case isReply, isNetwork && failure.Op == "dial":
		return fmt.Errorf("cannot use the server at %s: %w", addr, err)
	}
	return fmt.Errorf("no answer from %s (%w): %w", addr, err, errUnanswered)
}
