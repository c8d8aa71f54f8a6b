package main

import (
	"context"
	"os"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/rankd/rankd/internal/transfer"
)

// connect reaches the server at url. A password that the URL lacks comes from the
// named variable of the environment.
func connect(ctx context.Context, endpoint transfer.Endpoint, url, passwordVariable string) (*redis.Client, error) {
	logging.Disable() // go-redis would print the errors that it also returns
	endpoint.URL, endpoint.Password = url, os.Getenv(passwordVariable)
	return transfer.Connect(ctx, endpoint)
}
