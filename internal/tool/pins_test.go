package tool

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/handrail/handrail/configdetect"
)

func TestPins(t *testing.T) {
	const ranged = `{"devDependencies": {"fmt": "^3.0.0"}}`
	for _, c := range []struct{ file, content, want string }{
		{"web/package.json", `{"devDependencies": {"fmt": "3.0.1"}}`, "3.0.1"},
		{"web/package.json", ranged, ""},
		{"package-lock.json", `{"packages": {"node_modules/x/node_modules/fmt": {"version": "2.0.0"}, "node_modules/fmt": {"version": "3.1.0"}}}`, "3.1.0"},
		{"package-lock.json", `{"packages": {"node_modules/fmt": {"version": "2.0.0"}, "web/node_modules/fmt": {"version": "3.1.0"}}}`, "3.1.0"},
		{"yarn.lock", "fmt@^2.0.0:\n  version \"2.0.0\"\n\nfmt@^3.0.0, fmt@^3.1.0:\n  version \"3.2.0\"\n", "3.2.0"},
		{"yarn.lock", "\"fmt@npm:^3.0.0\":\r\n  version: 3.3.0\r\n", "3.3.0"},
		{"yarn.lock", "\"plugin-fmt@npm:^3.0.0\":\n  version: 3.9.0\n\n\"fmt@npm:^3.0.0\":\n  version: 3.3.0\n", "3.3.0"},
		{"pnpm-lock.yaml", "importers:\n\n  .:\n    devDependencies:\n      fmt:\n        specifier: ^2\n        version: 2.0.0\n\n" +
			"  web:\n    devDependencies:\n      fmt:\n        specifier: ^3.0.0\n        version: 3.4.0(x@1.0.0)\n", "3.4.0"},
		{"requirements.txt", "other-fmt==1.0\nFmt[all] == 24.1\n", "24.1"},
		{"Gemfile.lock", "GEM\n  specs:\n    x (1.0)\n      fmt (>= 1.0)\n    fmt (1.60.2)\n", "1.60.2"},
		{"mise.toml", "[tools]\n\"npm:fmt\" = \"3.5\"\n", "3.5"},
		{".config/mise.toml", "[tools]\n\"aqua:maker/fmt\" = { version = \"v3.6.0\" }\n", "3.6.0"},
		{"mise.toml", "[tools]\nfmt = \"latest\"\n", ""},
		{"mise.toml", "[tasks]\nfmt = \"python3 run.py --line-length 1.5\"\n", ""},
		{".tool-versions", "fmt 3.7.0\n", "3.7.0"},
		{"go.mod", "tool (\n\ta.example/m/v2/cmd/fmt // why\n)\nrequire a.example/m v1.0.0\nrequire (\n\ta.example/m/v2 v2.1.0 // indirect\n)\n", "2.1.0"},
		{"go.mod", "tool a.example/fmt/v2\nrequire a.example/fmt/v2 v2.2.0\n", "2.2.0"},
		{"go.mod", "tool a.example/fmt\nrequire a.example/fmt v1.0.0\nreplace a.example/fmt => ../fmt\n", ""},
	} {
		top := t.TempDir()
		written := [][2]string{{".git/HEAD", ""}, {"web/package.json", ranged}, {c.file, c.content}}
		if c.file == "yarn.lock" || c.file == "pnpm-lock.yaml" {
			written = append(written, [2]string{"package-lock.json", `{"packages": {"node_modules/fmt": {"version": "1.0.0"}}}`})
		}
		for _, file := range written {
			path := filepath.Join(top, file[0])
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil || os.WriteFile(path, []byte(file[1]), 0o666) != nil {
				t.Fatal("cannot write", path)
			}
		}
		job := &Job{Tool: &Tool{Name: "fmt", Files: []string{"*"}}, Command: &Command{}, Setup: Setup{Search: new(configdetect.Search), From: filepath.Join(top, "web")}}
		got := (&finder{pins: map[[3]string]string{}}).pin(job)
		if (got == nil) != (c.want == "") || got != nil && *got != (Pin{c.want, c.file}) {
			t.Errorf("%s with %q: got %v, want %q", c.file, c.content, got, c.want)
		}
	}
}

func TestOnlyAToolsOwnRepositoryPinsIt(t *testing.T) {
	for repo, c := range map[string][2]string{
		"astral-sh/ruff-pre-commit":         {"ruff", "1.2.3"},
		"psf/black-pre-commit-mirror":       {"black", "1.2.3"},
		"pre-commit/mirrors-clang-format":   {"clang-format", "1.2.3"},
		"JohnnyMorganz/StyLua.git":          {"stylua", "1.2.3"},
		"antonbabenko/pre-commit-terraform": {"terraform", ""},
		"biomejs/pre-commit":                {"biome", ""},
	} {
		if got := hookPin(&Tool{Name: c[0]}, repo, "v1.2.3", nil); got != c[1] {
			t.Errorf("%s: got %q, want %q", repo, got, c[1])
		}
	}
}
