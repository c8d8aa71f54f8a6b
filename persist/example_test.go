package persist_test

import (
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/rankd/rankd/persist"
)

// A printer is a Loader that prints what it is given.
type printer struct{}

func (printer) LoadSection(chunks [][]byte, _ func()) error {
	_, err := fmt.Printf("snapshot: %q\n", chunks)
	return err
}

func (printer) Replay(record []byte) error {
	_, err := fmt.Printf("log: %q\n", record)
	return err
}

// write returns once a record is durable.
func write(l *persist.Log, record string) error {
	size := len(record) + 64 // with room for its framing
	if err := l.Reserve(size); err != nil {
		return err // the disk is full, and the change must not be applied
	}
	return l.Wait(l.Append([]byte(record), size))
}

func Example() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)

	store, err := persist.Open(dir, persist.Options{}, printer{})
	check(err)
	check(errors.Join(write(store.Log, "add 1"), write(store.Log, "add 2")))
	_, err = store.WriteSnapshot(persist.Summary{Position: store.Log.Cut()}, func(w *persist.SnapshotWriter) error {
		return w.Write([]byte("total 3"), false)
	})
	check(err)
	check(write(store.Log, "add 4"))
	check(store.Close())

	store, err = persist.Open(dir, persist.Options{}, printer{})
	check(err)
	check(store.Close())
	// Output:
	// snapshot: ["total 3"]
	// log: "add 4"
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
