package boardtest

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/durability"
	"github.com/rankd/rankd/internal/test/resptest"
)

const person = "Erika.Mustermann"

// Each story puts NAME wherever a board can hold it. "wait" lets a day pass.
var storiesToForget = map[string]string{
	"member": `RANK.ADD b NAME 5 IN guild wolves ID match META NAME; RANK.VOTE b NAME fan; RANK.VOTE b NAME critic OFF
		RANK.ADD laps NAME 5 DETAIL NAME IN guild wolves; wait; RANK.SEAL b@day-1; RANK.SEAL laps@day-1 ID paid
		RANK.ADD b NAME 1; RANK.SET b@day-2/guild:owls NAME 3; RANK.DIVISION b NAME 3; RANK.HIDE b NAME; RANK.BAN laps NAME
		RANK.TOP b@day-2..day 5; SAVE; RANK.FORGET b NAME; RANK.FORGET laps NAME`,
	"member that was merged": `RANK.ADD b NAME 5; wait; RANK.SEAL b@day-1; RANK.ADD b NAME 1; RANK.MERGE b NAME heir; SAVE; RANK.FORGET b NAME`,
	"voter": `RANK.VOTE b ann NAME IN guild wolves ID like; RANK.VOTE b bob NAME; wait; RANK.SEAL b@day-1
		RANK.VOTE b bob NAME OFF; RANK.VOTE b cat NAME; RANK.VOTE b dan NAME OFF; SAVE; RANK.FORGET b NAME VOTER`,
	"banned voter": `RANK.VOTE b ann NAME; wait; RANK.BAN b NAME ON VOTER; SAVE; RANK.FORGET b NAME VOTER`,
}

func TestNoFileHoldsAForgottenName(t *testing.T) {
	if testing.Short() {
		t.Skip("many snapshots")
	}
	for name, story := range storiesToForget {
		for _, others := range []int{1, 300} { // small and large boards are stored differently
			t.Run(fmt.Sprint(name, " beside ", others), func(t *testing.T) {
				t.Parallel()
				s := startIn(t, t.TempDir())
				s.SetTime(instant(wednesday))
				c := tell(t, s, story, others)
				if filesWithPerson(t, s.dir) == nil { // in a set, a snapshot of the node's own may come first
					t.Fatal("the search cannot find the name even while it is stored")
				}
				checkSaveErases(t, c, s.dir)
			})
		}
	}
}

func TestNoNodeOfASetHoldsAForgottenName(t *testing.T) {
	for _, name := range []string{"member", "voter"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			set := startReplicaSet(t, instant(wednesday))
			set.catchUp(resptest.RESP2) // or a node may join by a snapshot, and never see the name
			tell(t, set, storiesToForget[name], 300)
			for i, c := range set.catchUp(resptest.RESP2) {
				checkSaveErases(t, c, set.options[i].Dir)
			}
		})
	}
}

func tell(t *testing.T, s server, story string, others int) *resptest.Client {
	c := resptest.Open(t, s.Addr(), resptest.RESP2)
	c.Prepare("RANK.CREATE b PERIOD day PERIOD all ROLLING 3d TRENDING 1d GROUP guild LEAGUE day DIVISIONS 3 PROMOTE 30 LATE 1h",
		"RANK.CREATE laps PERIOD day MODE best TIES member GROUP guild")
	var crowd []resptest.Command
	for i := range others {
		crowd = append(crowd, command("RANK.ADD", "b", i, 5, "IN", "guild", "wolves"), command("RANK.ADD", "laps", i, 5), command("RANK.VOTE", "b", "ann", i))
	}
	c.Pipeline(crowd...)
	for line := range strings.FieldsFuncSeq(story, func(r rune) bool { return r == ';' || r == '\n' }) {
		if strings.TrimSpace(line) == "wait" {
			s.SetTime(s.Now().Add(24 * time.Hour))
		} else {
			c.Prepare(strings.ReplaceAll(line, "NAME", person))
		}
	}
	return c
}

func filesWithPerson(t *testing.T, dir string) (files []string) {
	for file, data := range durability.ReadFiles(t, dir) {
		if bytes.Contains(data, []byte(person)) {
			files = append(files, file)
		}
	}
	return files
}

func checkSaveErases(t *testing.T, c *resptest.Client, dir string) {
	t.Helper()
	c.Prepare("SAVE")
	if files := filesWithPerson(t, dir); files != nil {
		t.Errorf("the name is still in %v", files)
	}
}
