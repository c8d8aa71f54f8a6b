package main

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankd/rankd/internal/test/peer"
)

// These follow the page's scripts, in internal/web/static.
const (
	dashboards   = 20
	pollInterval = time.Second
	previews     = 6 // boards on the first page whose leaders are shown
	previewPolls = 3 // from one reading of those to the next
	statusPath   = "/api/server?since=9007199254740991"
)

// listRenewal is how often the server scans a million keys for an open list.
const listRenewal = 10 * time.Second

var asQuickPage = within(100 * time.Millisecond)

func dashboardRow(title string, u unit, t target, m measure) row {
	return row{id: "dashboards", title: title, unit: u, target: t, measure: m, rankdOnly: true}
}

// withDashboard measures on a server of its own, which has an HTTP port.
func withDashboard[T any](ctx context.Context, r *rig, d dataset, measure func(own *rig, s *server, addr string) (T, error)) (none T, _ error) {
	if err := r.rest(); err != nil {
		return none, err
	}
	addr, port, err := peer.FreeAddr()
	if err != nil {
		return none, err
	}
	c := r.contender
	c.command = slices.Concat(c.command, []string{"--http-port", port})
	own := newRig(c, r.cores, r.members)
	defer own.close()
	s, err := own.serve(ctx, d, writing)
	if err != nil {
		return none, err
	}
	return measure(own, s, addr)
}

// dashboardCost gives the CPU per command of row 1 with dashboards open on its key,
// as a multiple of that with none.
func dashboardCost(ctx context.Context, r *rig) (sample, error) {
	return withDashboard(ctx, r, large, func(own *rig, s *server, addr string) (sample, error) {
		w := incrementRandom
		w.commands *= 8 // to last for several polls
		cpu := map[int]float64{}
		for _, open := range []int{0, dashboards, dashboards, 0} { // in this order a steady drift cancels
			closeAll := openDashboards(ctx, addr, open, (*browser).pollRanking)
			result, err := w.run(ctx, own, s)
			if err := errors.Join(err, closeAll()); err != nil {
				return sample{}, err
			}
			cpu[open] += result.cpu / 2
		}
		return sample{value: cpu[dashboards] / cpu[0], cpu: cpu[dashboards]}, nil
	})
}

// boardPerMember has as many boards as a large set has members.
var boardPerMember = dataset{name: "a board for each member", load: func(ctx context.Context, s *server, boards int) error {
	err := s.send(ctx, 2*boards, func(i int) []string {
		if i%2 == 0 {
			return []string{"RANK.CREATE", levelKey(i / 2), "PERIOD", "all"}
		}
		return []string{"RANK.ADD", levelKey(i / 2), member(i), "1"}
	})
	return errors.Join(err, s.expect(ctx, boards, "DBSIZE"), s.awaitRest(ctx))
}}

// listFigures are in seconds.
type listFigures struct{ firstPage, byPrefix, byPart, cpu float64 }

func listFigure(figure func(listFigures) float64) measure {
	return func(ctx context.Context, r *rig) (sample, error) {
		figures, err := once(ctx, r, "the list of boards", measureList)
		return sample{value: figure(figures)}, err
	}
}

func measureList(ctx context.Context, r *rig) (listFigures, error) {
	return withDashboard(ctx, r, boardPerMember, func(_ *rig, s *server, addr string) (listFigures, error) {
		b := newBrowser(addr)
		defer b.CloseIdleConnections()
		firstPage, firstErr := timed(func() error { return b.drawList("") })
		byPrefix, prefixErr := timed(func() error { return b.drawList("level:77") })
		byPart, partErr := timed(func() error { return b.pollList("EL:78") })

		cpu, err := listCPU(ctx, s, addr, max(time.Duration(r.scaled(int(listRenewal))), pollInterval))
		return listFigures{firstPage.Seconds(), byPrefix.Seconds(), byPart.Seconds(), cpu}, errors.Join(firstErr, prefixErr, partErr, err)
	})
}

// listCPU gives the server's CPU in a second with dashboards open on the list. It is the median of several
// periods, to leave out the collections that the server makes after a load and every two minutes,
// dashboards or none.
func listCPU(ctx context.Context, s *server, addr string, period time.Duration) (float64, error) {
	closeAll := openDashboards(ctx, addr, dashboards, func(b *browser) error { return b.pollList("") })
	var cpu [5]float64
	for i := range cpu {
		used, err := s.cpuDuring(func() error { return peer.Pause(ctx, period) })
		if err != nil {
			return 0, errors.Join(err, closeAll())
		}
		cpu[i] = used / period.Seconds()
	}
	return quantile(cpu[:], 0.5), closeAll()
}

// openDashboards spreads n pollers over the interval. closeAll reports any failed poll.
func openDashboards(ctx context.Context, addr string, n int, poll func(*browser) error) (closeAll func() error) {
	ctx, cancel := context.WithCancel(ctx)
	var pollers errgroup.Group
	for i := range n {
		pollers.Go(func() error {
			b := newBrowser(addr)
			defer b.CloseIdleConnections()
			for next := time.Now().Add(pollInterval * time.Duration(i) / time.Duration(n)); peer.Pause(ctx, time.Until(next)) == nil; next = next.Add(pollInterval) {
				if err := poll(b); err != nil {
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

// A browser makes the calls of one dashboard, though one after another.
type browser struct {
	http.Client
	addr  string
	polls int
	list  struct {
		Keys []struct {
			Key struct{ URL string }
		}
		Progress float64
	}
}

func newBrowser(addr string) *browser {
	return &browser{Transport: new(http.Transport), Timeout: time.Minute, addr: addr}
}

// pollRanking is a second of a ranking with a member open.
func (b *browser) pollRanking() error {
	_, err := b.get(statusPath, "/api/ranking?key="+largeKey+"&offset=0&count=20", "/api/member?key="+largeKey+"&count=5&member="+member(0))
	return err
}

// pollList is a second of the list, which the page reads again at once while its search is unfinished.
func (b *browser) pollList(match string) error {
	for {
		if err := b.readList(match); err != nil {
			return err
		}
		if b.list.Progress == 1 {
			break
		}
	}
	b.polls++
	if b.polls%previewPolls != 1 {
		return nil
	}
	return b.readPreviews()
}

// drawList reads all that the list needs to appear.
func (b *browser) drawList(match string) error {
	if err := b.readList(match); err != nil {
		return err
	}
	return b.readPreviews()
}

func (b *browser) readList(match string) error {
	body, err := b.get(statusPath, "/api/search?count=50&match="+match)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, &b.list, json.MatchCaseInsensitiveNames(true))
}

func (b *browser) readPreviews() error {
	if len(b.list.Keys) < previews {
		return fmt.Errorf("the list has only %d boards", len(b.list.Keys))
	}
	var paths []string
	for _, board := range b.list.Keys[:previews] {
		paths = append(paths, "/api/ranking?count=5&key="+board.Key.URL)
	}
	_, err := b.get(paths...)
	return err
}

// get returns the last body.
func (b *browser) get(paths ...string) (body []byte, _ error) {
	for _, path := range paths {
		response, err := b.Get("http://" + b.addr + path)
		if err != nil {
			return nil, err
		}
		body, err = io.ReadAll(response.Body)
		if err := errors.Join(err, response.Body.Close()); err != nil {
			return nil, err
		}
		if response.StatusCode != http.StatusOK {
			return nil, fmt.Errorf("%s: %s: %s", path, response.Status, body)
		}
	}
	return body, nil
}
