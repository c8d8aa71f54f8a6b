package main

import (
	"context"
	"os"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/rankd/rankd/internal/tool/transfer"
)

// connect reaches the server at url. A password that the URL lacks comes from the
// named variable of the environment.
func connect(ctx context.Context, endpoint transfer.Endpoint, url, passwordVariable string) (*redis.Client, error) {
	logging.Disable() // go-redis would print the errors that it also returns
	endpoint.URL, endpoint.Password = url, os.Getenv(passwordVariable)
	return transfer.Connect(ctx, endpoint)
}

// serverFlags name the one server of an import or an export.
type serverFlags struct {
	URL      string            `env:"RANKD_URL" default:"redis://127.0.0.1:6379" help:"The server, as redis://, rediss:// or unix://. A password that it lacks comes from RANKD_PASSWORD."`
	Endpoint transfer.Endpoint `embed:""`
}

// use runs work with a client.
func (f *serverFlags) use(work func(context.Context, *redis.Client) error) error {
	ctx, stop := untilSignal()
	defer stop()
	client, err := connect(ctx, f.Endpoint, f.URL, "RANKD_PASSWORD")
	if err != nil {
		return err
	}
	defer client.Close()
	return work(ctx, client)
}
