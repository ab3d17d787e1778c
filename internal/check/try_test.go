package check

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/testbed"
	"github.com/handrail/handrail/internal/tool"
	"github.com/handrail/handrail/internal/tool/builtin"
)

func TestACheckerThatWritesIsTriedOutsideTheWorkTree(t *testing.T) {
	bed := testbed.NewRepo(t)
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, bed.Home)
	}
	repo, proof := git.Open(files.Real(bed.Dir)), filepath.Join(bed.Home, "proof")
	t.Setenv("PROOF", proof)
	const settings = `tools.emit = {files = ["*.toml"], lint = ["sh", "-c", "cp .handrail.toml out && cp out \"$PROOF\""], project = true}`
	if err := os.WriteFile(repo.Path(".handrail.toml"), []byte(settings), 0o666); err != nil {
		t.Fatal(err)
	}
	planner, _, _ := builtin.Planner(new(configdetect.Search), repo.Top)
	steps, err := planner.PlanProject(planner.File(repo.Path(".handrail.toml")))
	if err != nil || len(steps) == 0 {
		t.Fatal(steps, err)
	}
	steps[0].Writes = []string{repo.Path("out")}
	if errs := TryProjects(t.Context(), repo, []*tool.Job{steps[0].Job}); errs[0] != nil || !files.Exists(proof) || files.Exists(repo.Path("out")) {
		t.Errorf("error %v, ran %v, wrote in the work tree %v", errs[0], files.Exists(proof), files.Exists(repo.Path("out")))
	}
}
