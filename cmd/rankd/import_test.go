package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

func TestImportAndExport(t *testing.T) {
	addr, dir := rankdtest.Start(t).Addr(), t.TempDir()
	url, client := "--url=redis://"+addr, resptest.Open(t, addr, resptest.RESP2)
	good, bad, out := filepath.Join(dir, "good.csv"), filepath.Join(dir, "bad.csv"), filepath.Join(dir, "top.jsonl")
	must(t, os.WriteFile(good, []byte("who;total\r\nann;1,5\r\nbob;3\r\ncat;2\r\n"), 0o600))
	must(t, os.WriteFile(bad, []byte("member,score\ndan,4\neve,many\n"), 0o600))

	expectMention(t, run(t, 0, "import", url, "--member=who", "--score=total", "--replace", "--top=2", "z", good), `2 rows into "z"`)
	expectMention(t, run(t, 1, "import", url, "z", bad), "bad.csv:3", "nothing was applied")
	run(t, 0, "export", url, "z", "--output", out)
	expectMention(t, run(t, 1, "export", url, "typo", "--output", out), "no key")
	written, err := os.ReadFile(out)
	must(t, err)
	if want := `{"rank":1,"member":"bob","score":3}` + "\n" + `{"rank":2,"member":"cat","score":2}` + "\n"; string(written) != want {
		t.Errorf("got:\n%swant:\n%s", written, want)
	}

	expectMention(t, run(t, 1, "import", url, "--follow", "z", bad), "bad.csv:3", "Skipped 1 bad row")
	client.Check("ZSCORE z dan", `"4"`)
	expectMention(t, run(t, 0, "export", url, "--asc", "z"), "1,cat,2")

	expectMention(t, run(t, 0, "import", url, "--skip-bad", "z", bad, bad), "bad.csv:3", "Skipped 2 bad rows", "1 row repeated a member", "--gt", "--lt")
	expectMention(t, run(t, 0, "import", url, "--skip-bad", "--lt", "z", bad, bad), "Left out 1 row")
}
