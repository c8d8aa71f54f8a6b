package main

import (
	"context"
	"os"

	"github.com/redis/go-redis/v9/logging"

	"github.com/rankd/rankd/internal/tool/transfer"
)

// locate completes an endpoint. A password that the URL lacks comes from the named
// variable of the environment.
func locate(endpoint transfer.Endpoint, url, passwordVariable string) transfer.Endpoint {
	logging.Disable() // go-redis would print the errors that it also returns
	endpoint.URL, endpoint.Password = url, os.Getenv(passwordVariable)
	return endpoint
}

// serverFlags name the one server, or replica set, that a tool works on.
type serverFlags struct {
	URL      string            `env:"RANKD_URL" default:"redis://127.0.0.1:6379" help:"The server, as redis://, rediss:// or unix://, or nodes of a replica set, as redis://a:7001,b:7002. A password that it lacks comes from RANKD_PASSWORD."`
	Endpoint transfer.Endpoint `embed:""`
}

func (f *serverFlags) endpoint() transfer.Endpoint {
	return locate(f.Endpoint, f.URL, "RANKD_PASSWORD")
}

// use runs work with a client.
func (f *serverFlags) use(work func(context.Context, *transfer.Client) error) error {
	ctx, stop := untilSignal()
	defer stop()
	client, err := transfer.Connect(ctx, f.endpoint())
	if err != nil {
		return err
	}
	defer client.Close()
	return work(ctx, client)
}

// useNodes runs work that chooses whom to ask.
func (f *serverFlags) useNodes(work func(context.Context, *transfer.Nodes) error) error {
	ctx, stop := untilSignal()
	defer stop()
	nodes, err := f.endpoint().Nodes()
	if err != nil {
		return err
	}
	return work(ctx, nodes)
}
