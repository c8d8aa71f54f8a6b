package boardtest

import (
	"fmt"
	"maps"
	"slices"
)

// A view is a key, and what the model says it holds at present.
type view struct {
	key     string
	buckets []bucket
	merges  bool   // a window or a range
	order   string // "asc" if the ranking starts at the lowest score

	// rankingWith ranks the view as if one member were not hidden.
	rankingWith func(shown string) []event
	ofGroups    bool // its entries are sums
	ofVoters    bool

	start, end    expectation
	final, sealed bool
	expires       int64 // 0 if the manual does not say
	expired       bool  // a period past KEEP
	invalid       bool  // an error to every command
}

func (v view) ranking() []event {
	if v.expired {
		return nil
	}
	return v.rankingWith(nobody)
}

func (s *stream) viewOf(name string, merges bool, buckets ...bucket) view {
	v := s.over(view{key: "b@" + name, merges: merges, order: s.order, expires: never, final: true, sealed: true}, buckets)
	if buckets[0] != all {
		v.start, v.end = s.bounds(buckets[0]).start, s.bounds(buckets[len(buckets)-1]).end
	}
	for _, b := range buckets {
		v.final, v.sealed = v.final && s.isFinal(b), v.sealed && s.isSealed(b)
	}
	return v
}

// over makes the view read these buckets.
func (s *stream) over(v view, buckets []bucket) view {
	v.buckets = buckets
	v.rankingWith = func(shown string) []event {
		if len(buckets) > 1 {
			return s.rankingWith(shown, buckets...)
		}
		return s.rankingAlone(shown, buckets[0])
	}
	return v
}

// periodName names the period so many back, by offset or by date.
func (s *stream) periodName(u unit, back int, byDate bool) string {
	switch {
	case byDate || back < 0:
		return fmt.Sprintf("%v:%s", u, s.date(u, s.current(u)-back, s.random.IntN(90)))
	case back == 0:
		return u.String()
	}
	return fmt.Sprintf("%v-%d", u, back)
}

func (s *stream) periodView(u unit, back int, byDate bool) view {
	i := s.current(u) - back
	v := s.viewOf(s.periodName(u, back, byDate), false, bucket{unit: u, index: i})
	keep, declared := s.keep[u]
	v.expires, v.expired, v.invalid = s.start(u, i+keep+1), back > keep, !declared
	return v
}

func (s *stream) rangeView(u unit) view {
	from := s.random.IntN(s.keep[u] + 2)
	to := s.random.IntN(from + 1)
	byDate := s.chance(50)
	v := s.viewOf(s.periodName(u, from, byDate)+".."+s.periodName(u, to, byDate), true, periods(u, s.current(u)-from, s.current(u)-to)...)
	v.expires, v.invalid = 0, from > s.keep[u]
	return v
}

func (w window) String() string { return fmt.Sprint(w.length, w.unit.String()[:1]) }

func (s *stream) windowView(w window) view {
	now := s.current(w.unit)
	return s.viewOf(w.String(), true, periods(w.unit, now-w.length+1, now)...)
}

func (s *stream) votersView(member string) view {
	return view{key: "b@voters:" + member, order: "desc", ofVoters: true, rankingWith: func(string) []event { return s.voters(member) }}
}

func (s *stream) declaredUnits() []unit { return slices.Sorted(maps.Keys(s.keep)) }

// bucketViews lists the views of one bucket each, which corrections can name.
func (s *stream) bucketViews() []view {
	var views []view
	for _, u := range s.declaredUnits() {
		for back := range s.keep[u] + 1 {
			views = append(views, s.periodView(u, back, s.chance(30)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.spans)) {
		views = append(views, s.viewOf(name, false, bucket{name: name}))
	}
	if s.hasAll {
		views = append(views, s.viewOf("all", false, all))
	}
	return views
}

// keptViews lists the views that the board keeps ranked, except trending.
func (s *stream) keptViews() []view {
	views := s.bucketViews()
	for _, w := range s.windows {
		views = append(views, s.windowView(w))
	}
	return views
}

// firstView is what the board's own name reads as.
func (s *stream) firstView() view {
	views := s.keptViews()
	for _, u := range s.declaredUnits() {
		views = append(views, s.periodView(u, 0, false))
	}
	v := views[slices.IndexFunc(views, func(v view) bool { return v.key == "b@"+s.first })]
	v.key = "b"
	return v
}

// anyView draws a view of any kind but trending, and at times one that is not there.
func (s *stream) anyView() view {
	switch n := s.random.IntN(100); {
	case n < 10:
		return s.firstView()
	case n < 20 && s.mode == "sum":
		return s.votersView(s.member())
	case n < 65:
		return s.anyPartOf(s.wholeView())
	}
	return s.wholeView()
}

// wholeView draws a period, span, window or range.
func (s *stream) wholeView() view {
	switch n := s.random.IntN(100); {
	case n < 10 && s.hasLeague():
		return s.periodView(s.league.unit, s.random.IntN(2), false)
	case n < 25:
		u := pick(s, periodUnits...)
		return s.periodView(u, s.random.IntN(s.keep[u]+3)-1, s.chance(50))
	case n < 50 && len(s.keep) > 0:
		return s.rangeView(pick(s, s.declaredUnits()...))
	case n < 75 && len(s.windows) > 0:
		return s.windowView(pick(s, s.windows...))
	}
	return pick(s, s.keptViews()...)
}
