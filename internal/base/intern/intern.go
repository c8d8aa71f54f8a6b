// Package intern lets equal values share one copy, for as long as anything refers to it. It
// is the standard package unique for values that Go cannot compare.
package intern

import (
	"runtime"
	"sync"
	"weak"
)

// A Table finds values by their encoding. The zero Table is empty, and safe for concurrent use.
type Table[T any] struct {
	mu     sync.Mutex
	values map[string]weak.Pointer[T]
}

// Get returns the value with an encoding. If there is none it keeps what create returns, which
// must never be modified, unless that is nil.
func (t *Table[T]) Get(encoding []byte, create func() *T) *T {
	t.mu.Lock()
	defer t.mu.Unlock()
	if value := t.values[string(encoding)].Value(); value != nil {
		return value
	}
	value := create()
	if value == nil {
		return nil
	}
	if t.values == nil {
		t.values = map[string]weak.Pointer[T]{}
	}
	key := string(encoding)
	t.values[key] = weak.Make(value)
	runtime.AddCleanup(value, t.forget, key)
	return value
}

func (t *Table[T]) forget(key string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.values[key].Value() == nil { // or else a new value has the encoding
		delete(t.values, key)
	}
}
