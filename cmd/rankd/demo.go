package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/tool/demo"
)

// showDemo reads nothing from the environment, whose settings are a real server's. Nor
// does it take Redis's port, where an application's writes would go to waste.
type showDemo struct {
	Port     uint16 `default:"7379" help:"TCP port to listen on. If it is taken, or 0, any free one."`
	HTTPPort uint16 `name:"http-port" default:"8080" help:"Port of the dashboard. If it is taken, or 0, any free one."`
}

// Run serves generated data until a signal or SHUTDOWN comes.
func (d *showDemo) Run() error {
	ctx, stop := untilSignal()
	defer stop()
	server, err := rankd.Start(rankd.Options{Port: ifFree(d.Port), HTTP: true, HTTPPort: ifFree(d.HTTPPort), OwnsProcess: true})
	if err != nil {
		return err
	}
	logging.Disable() // go-redis would complain of the server's stopping
	client := redis.NewClient(&redis.Options{Addr: server.Addr(), ClientName: "demo-traffic"})
	defer client.Close()

	generator := demo.New(client, time.Now())
	if err := generator.WriteHistory(context.WithoutCancel(ctx)); err != nil {
		return errors.Join(err, server.Close())
	}
	printWelcome(server)
	go generator.Run(ctx)
	select {
	case <-ctx.Done():
	case <-server.Done():
	}
	return server.Close()
}

// ifFree returns a loopback port if it can be listened on, and otherwise 0.
func ifFree(port uint16) int {
	listener, err := net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(int(port)))
	if err != nil {
		return 0
	}
	defer listener.Close()
	return int(port)
}

func printWelcome(server *rankd.Server) {
	_, port, _ := net.SplitHostPort(server.Addr())
	fmt.Println("This is a demo. All of its data is generated, and nothing is saved.")
	fmt.Printf("\nDashboard: http://%s/\n\nTry:\n", server.HTTPAddr())
	for _, suggestion := range demo.Suggestions {
		fmt.Println("  redis-cli -p", port, "--raw", suggestion) // or it would escape Chinese
	}
	fmt.Println("\nPress Ctrl-C to stop.")
}
