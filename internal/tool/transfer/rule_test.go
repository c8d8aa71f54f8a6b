package transfer

import "testing"

func TestXXAndIncr(t *testing.T) {
	onBothSites(t, func(_ *testing.T, s *site) {
		for want, rule := range map[string]ScoreRule{
			"ann 3":        {XX: true},
			"ann 7":        {XX: true, GT: true},
			"ann 15 bob 1": {Incr: true},
			"ann 15":       {XX: true, Incr: true},
		} {
			for _, follow := range []bool{false, true} {
				s.Prepare("DEL z", "ZADD z 5 ann")
				s.mustLoad("z", ImportOptions{ScoreRule: rule, Follow: follow}, "ann,7\nbob,1\nann,3\n")
				s.holds("z", want)
			}
		}
		s.mustLoad("new", ImportOptions{XX: true}, numbered(overlapFrom/10))
		s.counts(0, "EXISTS", "new")
	})
}

func TestXXAndIncrAreForPlainSets(t *testing.T) {
	s := rankdSite(t, "RANK.CREATE b")
	for _, key := range []string{"b", "b@day"} {
		_, err := s.load(key, ImportOptions{Incr: true}, "ann,1\n")
		expectFailure(t, err, "plain sorted sets")
	}
	_, err := s.load("z", ImportOptions{XX: true, Replace: true}, "ann,1\n")
	expectFailure(t, err, "--replace")
	s.counts(0, "ZCARD", "b")
}
