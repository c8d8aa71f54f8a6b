package set

import (
	"unsafe"

	"github.com/rankd/rankd/internal/base/dict"
	"github.com/rankd/rankd/internal/base/packed"
)

// A Set is a set of byte strings. The zero Set is empty.
//
// It is one word, since there may be millions and most hold only a few bytes more. That points
// to the first byte of any of its forms, and the byte says which.
type Set struct{ head *byte }

type form uint8

const (
	listForm form = iota // as [packed.List] has it, where no entry has a number
	largeForm
	integersForm // or any byte above
)

type large struct {
	form  byte
	names dict.Dict
}

func (s *Set) form() form {
	if s.head == nil {
		return listForm
	}
	return min(form(*s.head), integersForm)
}

func (s *Set) list() packed.List  { return packed.List{Head: s.head} }
func (s *Set) integers() integers { return integersAt(s.head) }

// large is for a set of that form, whose head setLarge has put at the start of one.
func (s *Set) large() *dict.Dict { return &(*large)(unsafe.Pointer(s.head)).names }

func (s *Set) setLarge(names dict.Dict) {
	l := &large{byte(largeForm), names}
	s.head = &l.form
}

// IsCompact reports whether the set is in a form for small ones.
func (s *Set) IsCompact() bool { return s.form() != largeForm }

// IsIntegers reports whether the set keeps its members as numbers.
func (s *Set) IsIntegers() bool { return s.form() == integersForm }

// Size returns the bytes that the set holds.
func (s *Set) Size() int {
	switch s.form() {
	case listForm:
		return s.list().Size()
	case largeForm:
		return int(unsafe.Sizeof(large{})) + s.large().Size()
	}
	return s.integers().size()
}

// Packed returns the start of the set's memory without loading it, so that the holder
// of many can prefetch them together. Its bytes mean nothing to the caller.
func (s *Set) Packed() []byte { return s.list().Start() }

// Dict returns the members of a large set, or nil, for the same purpose.
func (s *Set) Dict() *dict.Dict {
	if s.form() != largeForm {
		return nil
	}
	return s.large()
}

// List returns the members of a set that is a list, or an empty one, for the same purpose.
func (s *Set) List() packed.List {
	if s.form() != listForm {
		return packed.List{}
	}
	return s.list()
}
