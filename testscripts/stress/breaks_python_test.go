package stress

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// TestBreaksInPython takes pip with the packages that it vendors. The checker finds them only
// through an editable install. BREAKS_PYTHON names it: ty or mypy.
func TestBreaksInPython(t *testing.T) {
	testbed.Slow(t)
	t.Parallel()
	bin, name := filepath.Join(testbed.Tools(), "slow-python", "bin"), os.Getenv("BREAKS_PYTHON")
	if name == "" {
		t.Skip("takes many minutes: BREAKS_PYTHON=ty runs it")
	}
	testbed.Need(t, filepath.Join(bin, name))
	repo, installed := testbed.NewRepo(t), filepath.Join(bin, "../lib/python3.13/site-packages")
	repo.Write("library/pyproject.toml", "[project]\nname = 'library'\nversion = '1'\n")
	repo.Write(".gitignore", ".venv/\n.mypy_cache/\n__pycache__/\n*.egg-info/\n")
	repo.Must("sh", "-c", `mkdir library/src && cp -R "$0/pip" library/src && find library -name __pycache__ -prune -exec rm -r {} +`, installed)
	repo.Must(filepath.Join(bin, "python"), "-m", "venv", "--without-pip", ".venv")
	repo.With("PYTHONPATH="+installed).Must(".venv/bin/python", "-m", "pip", "install", "-q", "--no-index", "--no-build-isolation", "--no-deps", "-e", "library")
	repo.Must("ln", "-s", filepath.Join(bin, name), ".venv/bin")
	repo.Write("pyproject.toml", map[string]string{"ty": "[tool.ty]\n", "mypy": "[tool.mypy]\npackages = ['pip']\n"}[name])
	expectBreaksReachTheirAuthors(t, realProject{
		repo: repo, sources: []string{"*.py"},
		checker: map[string]string{
			"ty": ".venv/bin/ty check --python .venv --output-format concise",
			// Its cache would miss an edit of the same size within a second.
			"mypy": "sleep 1; .venv/bin/mypy --python-executable .venv/bin/python --show-column-numbers",
		}[name],
		// A message may quote a line's number, so the rule stands for it.
		errorLine: map[string]string{
			"ty":   `^(?P<path>\S+\.pyi?):\d+:\d+: (?:error|warning)\[(?P<message>[\w-]+)\]`,
			"mypy": `^(?P<path>\S+\.pyi?):[\d:]+ error: .*\[(?P<message>[\w-]+)\]$`,
		}[name],
		breaking: []rewrite{
			{`^def (?P<name>\w+)\((\w+: )`, "def ${name}(added: bool, ${2}"},
			{`^def (?P<name>\w+)\(`, "def ${name}_renamed("},
			{`^(    def )(?P<name>[a-z]\w{7,})\(`, "${1}${name}_renamed("},
			{`^class (?P<name>\w+)([(:])`, "class ${name}Renamed${2}"},
		},
		harmless: []rewrite{
			{`^def .*:$`, "$0\n    # A remark.\n    pass"},
			{`^def (\w+)\(.*:$`, "def added_${1}() -> None:\n    pass\n\n\n$0"},
			{`^\s*# [A-Z].*[a-z]$`, "$0, in short"},
		},
	})
}
