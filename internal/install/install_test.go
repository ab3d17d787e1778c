package install

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/install/hookfile"
)

const preCommit = ".git/hooks/pre-commit"

// newRepo has a scratch HOME and the files given. One that starts with "#!" is executable.
func newRepo(t *testing.T, contents map[string]string) *git.Repo {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("CODEX_HOME", "")
	repo := git.Open(files.Real(t.TempDir()))
	t.Chdir(repo.Top)
	create := exec.Command("git", "init", "-q", "--template=")
	create.Env = []string{"HOME=" + os.Getenv("HOME")}
	err := create.Run()
	for path, content := range contents {
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), mode))
	}
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

func snapshot(t *testing.T) map[string]string {
	all := map[string]string{}
	if err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		all[path] = read(path)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return all
}

func says(report Report, pattern string) bool {
	return slices.ContainsFunc(report.Entries, func(e Entry) bool { return regexp.MustCompile(pattern).MatchString(e.Text) })
}

func TestUninstallUndoesInstall(t *testing.T) {
	for name, c := range map[string]struct {
		files           map[string]string
		host, hooksPath string
		// want matches an entry of the report.
		want string
	}{
		"no hook":          {nil, Git, "", "created? " + preCommit},
		"a shell script":   {map[string]string{preCommit: "#!/bin/bash\r\nmake"}, Git, "", "updated? " + preCommit},
		"a Python script":  {map[string]string{preCommit: "#!/usr/bin/python3\n"}, Git, "", "left " + preCommit + " alone"},
		"not executable":   {map[string]string{preCommit: "make\n"}, Git, "", "left " + preCommit + " alone"},
		"a silenced hook":  {map[string]string{".git/hooks/pre-push": "#!/bin/sh\nmake\n"}, Git, "hooks", "created? hooks/pre-push"},
		"an empty file":    {map[string]string{".claude/settings.json": ""}, "claude", "", "updated? .claude/settings.json"},
		"broken JSON":      {map[string]string{".claude/settings.json": "{"}, "claude", "", "left .claude/settings.json alone"},
		"their own plugin": {map[string]string{".omp/extensions/handrail.ts": "mine"}, "omp", "", "left .omp/extensions/handrail.ts alone"},
		"no trust yet":     {nil, "codex", "", "codex runs no hooks until you trust them"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := newRepo(t, c.files)
			before := snapshot(t)
			for _, dryRun := range []bool{true, false} {
				report, err := Install(t.Context(), Request{repo, []string{c.host}, c.hooksPath, dryRun})
				if err != nil || !says(report, c.want) {
					t.Errorf("install reported %+v, %v", report, err)
				}
				if maps.Equal(snapshot(t), before) != dryRun {
					t.Errorf("with DryRun %v, install left %q", dryRun, snapshot(t))
				}
			}
			if report, err := Install(t.Context(), Request{repo, []string{c.host}, c.hooksPath, false}); err != nil || report.Has(Changed) {
				t.Errorf("a second install reported %+v, %v", report, err)
			}
			if _, err := Uninstall(t.Context(), Request{Repo: repo}); err != nil || !maps.Equal(snapshot(t), before) {
				t.Errorf("uninstall left %q, %v", snapshot(t), err)
			}
		})
	}
}

func TestAHooksPathLiesInTheWorkTree(t *testing.T) {
	repo := newRepo(t, nil)
	for _, path := range []string{".", "..", ".git", ".git/hooks"} {
		if report, err := Install(t.Context(), Request{Repo: repo, HooksPath: path}); !errors.Is(err, ErrHooksPath) || report.Has(Changed) {
			t.Errorf("%s: %+v, %v", path, report, err)
		}
	}
}

func TestDiagnoses(t *testing.T) {
	const claude, elsewhere = ".claude/settings.json", "[core]\nhooksPath = elsewhere\n"
	wired := func(path, content string) map[string]string {
		all := map[string]string{}
		for _, hook := range hookfile.GitHooks {
			all[".git/hooks/"+hook.Name] = "#!/bin/sh\n" + hook.Line + "\n"
		}
		all[path] = content
		return all
	}
	for want, contents := range map[string]map[string]string{
		"hooks are wired":          wired(preCommit, "#!/bin/sh\nhandoff-guard check && format-and-lint --staged\n"),
		"do not call us":           wired(preCommit, "#!/bin/sh\n# handoff-guard check && format-and-lint --staged\n"),
		"old or changed lines":     wired(".git/hooks/post-merge", "#!/bin/sh\nhandoff-guard record # handrail\n"),
		"our hooks .* silenced":    wired(".git/config", elsewhere),
		"silences these hooks":     {".git/config": elsewhere, preCommit: "#!/bin/sh\nmake\n"},
		"framework runs our hooks": {preCommit: "#!/bin/sh\npre-commit hook-impl\n", ".pre-commit-config.yaml": "- id: handoff-guard"},
		"lint-staged stashes":      {preCommit: "#!/bin/sh\nnpx lint-staged\n", claude: `{"x": "handrail hook"}`},
		"claude is not wired":      {"CLAUDE.md": ""},
		"is not an object":         {claude: `{"hooks": []}`},
		"lacks some of our hooks":  {claude: `{"hooks": {"Stop": [{"hooks": [{"command": "handrail hook"}]}]}}`},
		"switches our hooks off":   {claude: `{"disableAllHooks" : true, "x": "handrail hook"}`},
		"^.handrail.toml:":         {".handrail.toml": "["},
		"no formatter or linter":   nil,
	} {
		t.Run(want, func(t *testing.T) {
			if report, err := Doctor(t.Context(), newRepo(t, contents), "1"); err != nil || !says(report, want) {
				t.Errorf("%+v, %v", report, err)
			}
		})
	}
}
