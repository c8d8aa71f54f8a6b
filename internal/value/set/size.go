package set

import "github.com/rankd/rankd/internal/base/paged"

// Size returns the bytes that the set holds.
func (s *Set) Size() int {
	if s.large == nil {
		return s.small.Size()
	}
	return paged.SizeOf(s.large) + s.large.Size()
}

// IsCompact reports whether the set is in the form for small ones.
func (s *Set) IsCompact() bool { return s.large == nil }
