package conformance

import (
	"strconv"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

func TestObjectNamesEachForm(t *testing.T) {
	c := resptest.Open(t, rankdtest.Start(t).Addr(), resptest.RESP2)
	long := strings.Repeat("x", 65)
	c.Prepare("ZADD z 1 a", "ZADD Z 1 "+long, "SADD s a", "SADD S "+long, "RANK.CREATE b PERIOD day", "RANK.ADD b a 1", "SET t text", "HSET h a 1")
	for key, want := range map[string]string{
		"z": "listpack", "Z": "skiplist", "s": "listpack", "S": "hashtable", "b": "skiplist", "b@day": "skiplist",
		"t": "embstr", "h": "listpack",
	} {
		if got := c.Do("OBJECT", "ENCODING", key); got.Text != want {
			t.Errorf("%s is %v, want %s", key, got, want)
		}
	}
	for _, key := range []string{"missing", "b@day-1"} {
		for _, command := range resptest.Lines("OBJECT ENCODING", "OBJECT REFCOUNT", "MEMORY USAGE") {
			if got := c.Do(append(command, key)...); !got.Nil {
				t.Errorf("%v %s is %v, want null", command, key, got)
			}
		}
	}
}

func TestMemoryUsageOfABoardExceedsItsViews(t *testing.T) {
	c := resptest.Open(t, rankdtest.Start(t).Addr(), resptest.RESP2)
	const members, leafEntry = 2000, 13
	c.Prepare("RANK.CREATE b PERIOD day PERIOD all")
	for i := range members {
		c.Prepare("RANK.ADD b " + strconv.Itoa(i) + " 1")
	}
	usage := func(key string) int {
		n, err := strconv.Atoi(c.Do("MEMORY", "USAGE", key, "SAMPLES", "0").Text)
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	if day, all, whole := usage("b@day"), usage("b@all"), usage("b"); min(day, all) < members*leafEntry || whole <= day+all {
		t.Errorf("the views take %d and %d bytes, and the board %d", day, all, whole)
	}
}
