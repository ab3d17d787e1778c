package install

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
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

func TestUninstallUndoesInstall(t *testing.T) {
	for name, c := range map[string]struct {
		files           map[string]string
		host, hooksPath string
		// Install reports want for path.
		want Kind
		path string
	}{
		"no hook":          {nil, Git, "", Created, preCommit},
		"a shell script":   {map[string]string{preCommit: "#!/bin/bash\r\nmake"}, Git, "", Updated, preCommit},
		"a Python script":  {map[string]string{preCommit: "#!/usr/bin/python3\n"}, Git, "", LeftAlone, preCommit},
		"not executable":   {map[string]string{preCommit: "make\n"}, Git, "", LeftAlone, preCommit},
		"a silenced hook":  {map[string]string{".git/hooks/pre-push": "#!/bin/sh\nmake\n"}, Git, "hooks", Created, "hooks/pre-push"},
		"an empty file":    {map[string]string{".claude/settings.json": ""}, "claude", "", Updated, ".claude/settings.json"},
		"broken JSON":      {map[string]string{".claude/settings.json": "{"}, "claude", "", LeftAlone, ".claude/settings.json"},
		"their own plugin": {map[string]string{".omp/extensions/handrail.ts": "mine"}, "omp", "", LeftAlone, ".omp/extensions/handrail.ts"},
		"no trust yet":     {nil, "codex", "", HostUntrusted, ".codex/hooks.json"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := newRepo(t, c.files)
			before := snapshot(t)
			for _, dryRun := range []bool{true, false} {
				report, err := Install(t.Context(), Request{repo, []string{c.host}, c.hooksPath, dryRun})
				if err != nil || !slices.ContainsFunc(report.Entries, func(e Entry) bool { return e.Kind == c.want && e.Path == repo.Path(c.path) }) {
					t.Errorf("install reported %+v, %v", report, err)
				}
				if maps.Equal(snapshot(t), before) != dryRun {
					t.Errorf("with DryRun %v, install left %q", dryRun, snapshot(t))
				}
			}
			if report, err := Install(t.Context(), Request{repo, []string{c.host}, c.hooksPath, false}); err != nil || report.Changed() {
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
		if report, err := Install(t.Context(), Request{Repo: repo, HooksPath: path}); !errors.Is(err, ErrHooksPath) || report.Changed() {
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
	for want, contents := range map[Kind]map[string]string{
		GitWired:        wired(preCommit, "#!/bin/sh\nhandoff-guard check && format-and-lint --staged\n"),
		GitUnwired:      wired(preCommit, "#!/bin/sh\n# handoff-guard check && format-and-lint --staged\n"),
		GitStale:        wired(".git/hooks/post-merge", "#!/bin/sh\nhandoff-guard record # handrail\n"),
		OursSilenced:    wired(".git/config", elsewhere),
		TheirsSilenced:  {".git/config": elsewhere, preCommit: "#!/bin/sh\nmake\n"},
		GitByFramework:  {preCommit: "#!/bin/sh\npre-commit hook-impl\n", ".pre-commit-config.yaml": "# handoff-guard"},
		Stashes:         {preCommit: "#!/bin/sh\nnpx lint-staged\n", claude: `{"x": "handrail hook"}`},
		HostUnwired:     {"CLAUDE.md": ""},
		HostInvalid:     {claude: `{"hooks": []}`},
		HostStale:       {claude: `{"hooks": {"Stop": [{"hooks": [{"command": "handrail hook"}]}]}}`},
		HostDisabled:    {claude: `{"disableAllHooks" : true, "x": "handrail hook"}`},
		SettingsInvalid: {".handrail.toml": "["},
		NoTools:         nil,
	} {
		t.Run(string(want), func(t *testing.T) {
			if report, err := Doctor(t.Context(), newRepo(t, contents)); err != nil || !report.has(want) {
				t.Errorf("%+v, %v", report, err)
			}
		})
	}
}
