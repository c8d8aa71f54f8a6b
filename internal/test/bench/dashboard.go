package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankd/rankd/internal/test/peer"
)

const (
	dashboards   = 20
	pollInterval = time.Second
)

// polledPaths are what the page asks for each second in its dearest state: a
// ranking with a member open.
var polledPaths = []string{
	"/api/ranking?key=" + largeKey + "&offset=0&count=20",
	"/api/member?key=" + largeKey + "&count=5&member=" + member(0),
}

// dashboardCost gives the CPU per command of row 1 with dashboards open on its key,
// as a multiple of that with none.
func dashboardCost(ctx context.Context, r *rig) (sample, error) {
	if err := r.rest(); err != nil {
		return sample{}, err
	}
	addr, port, err := peer.FreeAddr()
	if err != nil {
		return sample{}, err
	}
	c := r.contender
	c.command = slices.Concat(c.command, []string{"--http-port", port})
	own := newRig(c, r.cores, r.members)
	defer own.close()
	s, err := own.serve(ctx, large, writing)
	if err != nil {
		return sample{}, err
	}

	w := incrementRandom
	w.commands *= 8 // to last for several polls
	cpu := map[int]float64{}
	for _, open := range []int{0, dashboards, dashboards, 0} { // in this order a steady drift cancels
		closeAll := openDashboards(ctx, addr, open)
		result, err := w.run(ctx, own, s)
		if err := errors.Join(err, closeAll()); err != nil {
			return sample{}, err
		}
		cpu[open] += result.cpu / 2
	}
	return sample{value: cpu[dashboards] / cpu[0], cpu: cpu[dashboards]}, nil
}

// openDashboards spreads n pollers over the interval. closeAll reports any failed poll.
func openDashboards(ctx context.Context, addr string, n int) (closeAll func() error) {
	ctx, cancel := context.WithCancel(ctx)
	var pollers errgroup.Group
	for i := range n {
		pollers.Go(func() error {
			browser := &http.Client{Transport: new(http.Transport), Timeout: time.Minute}
			defer browser.CloseIdleConnections()
			for next := time.Now().Add(pollInterval * time.Duration(i) / time.Duration(n)); peer.Pause(ctx, time.Until(next)) == nil; next = next.Add(pollInterval) {
				if err := poll(browser, addr); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return func() error {
		cancel()
		return pollers.Wait()
	}
}

func poll(browser *http.Client, addr string) error {
	for _, path := range polledPaths {
		response, err := browser.Get("http://" + addr + path)
		if err != nil {
			return err
		}
		body, err := io.ReadAll(response.Body)
		if err := errors.Join(err, response.Body.Close()); err != nil {
			return err
		}
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s: %s: %s", path, response.Status, body)
		}
	}
	return nil
}
