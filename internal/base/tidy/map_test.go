package tidy

import "testing"

func TestOnlyAMapThatHasGrownIsDropped(t *testing.T) {
	for entries, wantKept := range map[int]bool{1: false, 2: true, small + 1: true, small + 2: false} {
		var m Map[int, int]
		for i := range entries {
			m.Add(i, -i)
		}
		if m.Len() != entries {
			t.Errorf("%d entries count as %d", entries, m.Len())
		}
		for key, value := range m.All() {
			if value != -key || m.Get(key) != value {
				t.Errorf("%d has %d and %d", key, value, m.Get(key))
			}
			m.Delete(key)
		}
		if isKept := m.rest != nil; m.Len() > 0 || isKept != wantKept {
			t.Errorf("of %d entries %d are left, and the map is kept: %v", entries, m.Len(), isKept)
		}
	}
}
