package servertest

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/durability"
)

func TestSaveLeavesNoErasedNameOnDisk(t *testing.T) {
	if testing.Short() {
		t.Skip("many snapshots")
	}
	const name = "Erika.Mustermann"
	for _, c := range []struct{ other, add, erase string }{
		{"RANK.ADD board %s 1", "RANK.ADD board NAME 5", "RANK.REM board NAME"},
		{"ZADD key 1 %s", "ZADD key 5 NAME", "ZREM key NAME"},
		{"SADD key %s", "SADD key NAME", "SREM key NAME"},
		{"HSET key %s 1", "HSET key field NAME", "HDEL key field"},
		{"SET %s 1", "SET key NAME", "SET key anonymous"},
		{"SET %s 1", "SET NAME 1", "DEL NAME"},
	} {
		for _, others := range []int{1, 300} { // small and large values are stored differently
			t.Run(fmt.Sprint(c.erase, " beside ", others), func(t *testing.T) {
				dir := t.TempDir()
				client := open(t, start(t, rankd.Options{Dir: dir, SyncEverySecond: true}), "RANK.CREATE board ROLLING 7d")
				holders := func() (files []string) {
					for file, data := range durability.ReadFiles(t, dir) {
						if bytes.Contains(data, []byte(name)) {
							files = append(files, file)
						}
					}
					return files
				}
				for i := range others {
					client.Prepare(fmt.Sprintf(c.other, fmt.Sprint("other", i)))
				}
				client.Prepare(strings.ReplaceAll(c.add, "NAME", name), "SAVE")
				if holders() == nil {
					t.Fatal("the search cannot find the name even while it is stored")
				}
				client.Prepare(strings.ReplaceAll(c.erase, "NAME", name), "SAVE")
				if files := holders(); files != nil {
					t.Errorf("the name is still in %v", files)
				}
			})
		}
	}
}
