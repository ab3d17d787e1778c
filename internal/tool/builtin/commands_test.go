package builtin

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool"
)

// Each line is a tool's own way to fix or write, with the one flag that must get through at its end.
func TestNoCommandOfTheRepositoryMakesAToolWrite(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("PATH", "")
	for _, c := range [][2]string{
		{"a.py", "ruff check --fix --fix-only --unsafe-fixes --add-noqa -o report . --preview"},
		{"a.py", "ruff format --exit-non-zero-on-format . --preview"},
		{"a.py", "black . -S"},
		{"a.py", "isort --overwrite-in-place -a os . --combine-as"},
		{"a.py", "flake8 --output-file report --tee . --doctests"},
		{"a.py", "pylint --output report . --errors-only"},
		{"a.js", "prettier -uw --write --cache . --no-semi"},
		{"a.js", "eslint --fix --fix-type layout --suppress-all --prune-suppressions -o report . --no-inline-config"},
		{"a.js", "oxlint --fix --fix-dangerously . --import-plugin"},
		{"a.js", "oxfmt --write . --disable-nested-config"},
		{"a.js", "biome check --write --unsafe --apply --fix . --vcs-enabled=true"},
		{"a.js", "deno lint --fix . --rules-tags=recommended"},
		{"a.css", "stylelint --fix lax -o report . --report-needless-disables"},
		{"a.md", "markdownlint -f --fix -o report . --dot"},
		{"a.go", "gofmt -w -r 'a -> b' . -s"},
		{"a.go", "gofumpt --w -w=true . -extra"},
		{"a.go", "golangci-lint run --fix=true --output.html.path report ./... --fast-only"},
		{"a.rs", "cargo clippy --fix --allow-dirty --all-features"},
		{"a.rs", "cargo fmt -- --emit files --backup --style-edition=2024"},
		{"a.sh", "shfmt -lw --write . -ci"},
		{"a.c", "clang-format -i . --style=Google"},
		{"a.tf", "terraform fmt -write=true -recursive . -no-color"},
		{"a.rb", "rubocop -aD -A -x --autocorrect-all --disable-uncorrectable -o report . --fail-level=W"},
		{"a.txt", "codespell -w --write-changes -i 3 . --check-hidden"},
		{"a.txt", "typos -w --write-changes . --hidden"},
		{"a.txt", "gitleaks detect -r report --source . --ignore-gitleaks-allow"},
		{".github/workflows/a.yml", "zizmor --fix=all . --pedantic"},
	} {
		top := t.TempDir()
		for name, content := range map[string]string{
			".git": "", "go.mod": "module a", "Cargo.toml": "[package]\nname = 'a'", "Cargo.lock": "", "Makefile": "lint:\n\t" + c[1], c[0]: "a",
		} {
			if path := filepath.Join(top, name); os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(content), 0o666) != nil {
				t.Fatal("cannot write", name)
			}
		}
		planner, _, _ := Planner(new(configdetect.Search), top)
		plan, err := planner.Plan(planner.File(filepath.Join(top, c[0])))
		steps := slices.DeleteFunc(plan.Steps, func(s tool.Step) bool { return !s.Wanted || s.Use == nil })
		if err != nil || len(steps) == 0 {
			t.Errorf("%s: no tool is wanted, %v", c[1], err)
		}
		words := strings.Fields(c[1])
		for _, step := range steps {
			own := slices.Concat(step.Command.Args, step.Command.Stdin, step.Command.Verbs)
			for _, arg := range step.ArgsFor(c[0]) {
				if slices.Contains(words[:len(words)-1], arg) && !slices.Contains(own, arg) && arg != "--" && arg != "--emit" {
					t.Errorf("%s: %s got through", c[1], arg)
				}
			}
			if !slices.Contains(step.ArgsFor(c[0]), words[len(words)-1]) {
				t.Errorf("%s: its last flag is not in %q", c[1], step.ArgsFor(c[0]))
			}
		}
	}
}
