package hookenv

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// The rows fill several levels of pages, some spill over, and some are deleted again.
const fill = `
import sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.executescript("PRAGMA page_size = %s; CREATE TABLE configs (path TEXT); CREATE TABLE repos (repo TEXT, ref TEXT, path TEXT, PRIMARY KEY (repo, ref))" % sys.argv[2])
db.executemany("INSERT INTO repos VALUES (?, ?, ?)", [("é" * (i * i % 3001), str(i), "/p") for i in range(300)])
db.execute("DELETE FROM repos WHERE ref % 7 = 0")
db.commit()
`

func TestReadsWhatSQLiteWrote(t *testing.T) {
	testbed.Need(t, "python3")
	var want [][]string
	for i := range 300 {
		if i%7 != 0 {
			want = append(want, []string{strings.Repeat("é", i*i%3001), fmt.Sprint(i), "/p"})
		}
	}
	for _, pageSize := range []string{"512", "4096", "65536"} {
		path := filepath.Join(t.TempDir(), "db.db")
		if out, err := exec.Command("python3", "-c", fill, path, pageSize).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		content, err := os.ReadFile(path)
		if got := rowsOf(content, "repos"); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("pages of %s: got %d rows that differ from the %d written (%v)", pageSize, len(got), len(want), err)
		}
		// Damage must neither panic nor hang.
		random := rand.New(rand.NewPCG(1, 2))
		for range 30 {
			damaged := slices.Clone(content[:1+random.IntN(len(content))])
			for range 200 {
				damaged[random.IntN(1+random.IntN(len(damaged)))] = byte(random.Uint32())
			}
			rowsOf(damaged, "repos")
		}
	}
}
