package main

import (
	"fmt"
	"os"

	"github.com/rankd/rankd/internal/tool/consume"
)

type consumeTopic struct {
	Key string `arg:"" help:"A board or a plain sorted set."`

	Server  serverFlags     `embed:""`
	Options consume.Options `embed:""`
}

// Run does not fail for bad messages, which a supervisor could not cure by starting it again.
func (c *consumeTopic) Run() error {
	ctx, stop := untilSignal()
	defer stop()
	c.Options.Log, c.Options.Kafka.Password = os.Stderr, os.Getenv("RANKD_KAFKA_PASSWORD")
	tally, err := consume.Run(ctx, c.Server.endpoint(), c.Key, c.Options)
	if err == nil || tally != (consume.Tally{}) {
		fmt.Printf("Messages of %q into %q: %v.\n", c.Options.Topic, c.Key, tally)
	}
	return err
}
