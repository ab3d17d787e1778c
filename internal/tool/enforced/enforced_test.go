package enforced

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

type tree map[string]string

var programs = []string{"ruff", "prettier", "gofumpt", "rustfmt"}

// layOut makes a work tree, whose path a shell would stumble on, with a file src/a.x and a file docs/a.x.
func layOut(t *testing.T, content tree) string {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	workTree := filepath.Join(t.TempDir(), "it's [a] $dir")
	write(t, workTree, tree{".git/HEAD": "", "src/a.x": "", "docs/a.x": ""})
	write(t, workTree, content)
	return workTree
}

func write(t *testing.T, workTree string, content tree) {
	for name, text := range content {
		path := filepath.Join(workTree, name)
		if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(text), 0o666) != nil {
			t.Fatal("cannot write", path)
		}
	}
}

// verdict says, for each of the two files, with which flags the program would run.
func verdict(workTree, program string) string {
	syntax := Syntax{Formats: true, Drop: []string{"-w", "-l"}}
	if program == "ruff" {
		syntax = Syntax{Verbs: []string{"check"}, Own: []string{"check", "--force-exclude", "--stdin-filename", "{file}"}}
	}
	var said []string
	index := NewIndex(workTree, programs)
	for _, dir := range []string{"src", "docs"} {
		commands, err := index.Above(filepath.Join(workTree, dir), []string{program}, []string{program})
		if err != nil {
			return "error"
		}
		var uses []*Use
		for _, command := range commands {
			if use := command.Use(workTree, syntax); use != nil {
				if covers, err := use.Covers(dir+"/a.x", ""); covers && err == nil {
					uses = append(uses, use)
				}
			}
		}
		for _, use := range Choose(uses) {
			if use.Unknown {
				said = append(said, dir+"[?]")
			} else {
				said = append(said, dir+fmt.Sprint(use.Flags))
			}
		}
	}
	return strings.Join(said, " ")
}

func workflow(steps string) tree {
	return tree{".github/workflows/ci.yml": "on: [push]\nenv: {RULES: F}\njobs:\n  a:\n    strategy: {matrix: {dir: [src, web]}}\n    steps: [" + steps + "]\n"}
}

func with(a, b tree) tree {
	maps.Copy(a, b)
	return a
}

func scripts(list string) tree { return tree{"package.json": `{"scripts": {` + list + `}}`} }

func hook(fields string) tree {
	return tree{".pre-commit-config.yaml": "repos: [{repo: local, hooks: [{id: a, " + fields + "}]}]"}
}

func TestWhatALineAsksOfALinter(t *testing.T) {
	for line, want := range map[string]string{
		"ruff check":               "src[] docs[]",
		"ruff check --preview src": "src[--preview]",
		"ruff check --fix --unsafe-fixes --select F .":                 "src[--select F] docs[--select F]",
		"ruff check --output-format github --force-exclude src":        "src[]",
		"ruff check --exclude docs .":                                  "src[--exclude=docs]",
		"ruff check --select src docs":                                 "docs[--select=src]",
		"ruff --isolated check src/*.x":                                "src[--isolated]",
		"cd src && ruff check; cd ..; (cd docs); ruff check -n src":    "src[] src[-n]",
		"uv run --frozen --group ruff ruff check src":                  "src[]",
		"uv run --directory docs -- python -m ruff check":              "docs[]",
		"uvx --from ruff==1 ruff check src":                            "src[]",
		"CI=1 timeout 60 pipx run ruff==0.4 check src":                 "src[]",
		"poetry run .venv/bin/ruff check src":                          "src[]",
		"bundle exec ${PREFIX}ruff check src":                          "src[]",
		"bash -ec 'ruff check \"$@\"' - src":                           "src[]",
		"F='--select F'; D=src; ruff check $F \"$D\"":                  "src[--select F]",
		"lint() { ruff check \"$@\"; }; lint -n src":                   "src[-n]",
		"for d in src web; do ruff check $d; done":                     "src[]",
		"git ls-files 'sr*.x' | xargs -r ruff check":                   "src[]",
		"git diff --name-only | grep '^docs' | xargs ruff check":       "docs[]",
		"ruff check $(find . -name '*.x' -not -path './docs/*')":       "src[]",
		"find docs -name '*.x' -exec ruff check {} +":                  "docs[]",
		"ruff check $CHANGED_FILES":                                    "src[] docs[]",
		"ruff check $FLAGS src":                                        "src[?]",
		"ruff check --select \"$(cat rules)\" src":                     "src[?]",
		"ruff check --config $CONFIG_FILE src":                         "src[?]",
		"if [ -n \"$A\" ]; then F=--preview; fi; ruff check $F src":    "src[?]",
		"ruff check --config fetched.toml src":                         "src[?]",
		"$PIP_INSTALL ruff check":                                      "",
		"ruff check --output-file $OUT src":                            "src[]",
		"ruff check -n src; ruff check --exit-zero --select ALL .":     "src[-n] docs[--select ALL]",
		"ruff check --select ALL src || true; ruff check src":          "src[]",
		"ruff check --select I src && ruff check --select F src":       "src[--select I] src[--select F]",
		"nix-shell -p ruff --run 'ruff check -n src'":                  "src[-n]",
		"nix develop .#ci --command ruff check src":                    "src[]",
		"! ruff check src | grep .":                                    "src[]",
		"pip install ruff && echo ruff check && ruff check --help":     "",
		"ruff --version; ruff format .; which ruff; ruff check /other": "",
		"cd ../other && ruff check; generate | ruff check -":           "",
	} {
		if got := verdict(layOut(t, workflow(fmt.Sprintf("{run: %q}", line))), "ruff"); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestEachSource(t *testing.T) {
	for name, c := range map[string]struct {
		program string
		files   tree
		want    string
	}{
		"a step's directory":   {"ruff", workflow("{run: ruff check, working-directory: docs}"), "docs[]"},
		"a matrix's directory": {"ruff", workflow("{run: ruff check, working-directory: '${{ matrix.dir }}'}"), "src[]"},
		"CI's variables":       {"ruff", workflow("{run: 'ruff check --select ${{ env.RULES }},$RULES ${{ github.workspace }}/src'}"), "src[--select F,F]"},
		"an expression":        {"ruff", workflow(`{run: "ruff check --select '${{ inputs.rules }}' src"}`), "src[?]"},
		"an action":            {"ruff", workflow("{uses: astral-sh/ruff-action@v3, with: {args: check -n, src: src}}"), "src[-n]"},
		"an action to install": {"ruff", workflow("{uses: astral-sh/ruff-action@v3, with: {args: --version}}"), ""},
		"a local action": {"ruff", with(workflow("{uses: ./a, with: {in: docs}}"),
			tree{"a/action.yml": "runs: {steps: [{run: 'ruff check ${{ inputs.in }}'}]}"}), "docs[]"},
		"a script file": {"ruff", with(workflow("{run: bin/check -n}"),
			tree{"bin/check": "#!/bin/sh\ncd \"$(dirname \"$0\")/../src\"\nruff check \"$@\"\n"}), "src[-n]"},
		"a hidden workflow": {"ruff", tree{".github/workflows/.lint.yml": "on: workflow_call\njobs: {a: {steps: [{run: ruff check src}]}}"}, "src[]"},
		"GitLab": {"ruff", tree{".gitlab-ci.yml": "variables: {R: F}\ninclude: [{local: /ci/a.yml}]",
			"ci/a.yml": "lint: {before_script: [cd src], script: [ruff check --select $R]}"}, "src[--select F]"},

		"a script's variants": {"ruff", scripts(`"lint": "ruff check -n src", "lint:fix": "ruff check --fix .", "lint:all": "ruff check --select ALL src"`), "src[-n] docs[]"},
		"the variant in CI":   {"ruff", with(workflow("{run: npm run lint:all -- -n}"), scripts(`"lint": "ruff check src", "lint:all": "ruff check --select ALL src"`)), "src[--select ALL -n]"},
		"a fragment":          {"prettier", scripts(`"p": "prettier --no-semi", "check": "yarn p --check \"docs/**/*.+(x|y)\""`), "docs[--no-semi]"},
		"negation":            {"prettier", scripts(`"format": "npx -y prettier@3 -lw . '!docs/**'"`), "src[]"},
		"pnpm":                {"prettier", workflow("{run: pnpm -C src exec prettier --check .}"), "src[]"},
		"generated output":    {"prettier", scripts(`"gen": "a && prettier --write src", "icons": "node a.js && prettier -w docs/a.x", "b": "prettier -w dist"`), ""},
		"a package below":     {"prettier", tree{"src/package.json": `{"scripts": {"format": "prettier --write ."}}`}, "src[]"},
		"scripts in a circle": {"ruff", scripts(`"a": "npm run b -- x && npm run b -- y", "b": "npm run a -- z; ruff check src; :"`), "src[]"},

		"make":                  {"ruff", tree{"Makefile": "\ufeffR ?= $(BIN)/ruff\r\nF := -n\r\nF += --preview\r\nlint: a\r\n\t@$(R) check $(F) \\\r\n\t  src # all\r\n"}, "src[-n --preview]"},
		"make's lines":          {"ruff", tree{"Makefile": "lint:\n\tcd docs\n\truff check src\n"}, "src[]"},
		"make's functions":      {"gofumpt", tree{"Makefile": "include *.mk\nfmt:\n\tgo run mvdan.cc/gofumpt@v1 -l -w $(ALL)\n", "a.mk": "ALL = $(shell find src -name '*.x')"}, "src[]"},
		"make's branches":       {"ruff", tree{"Makefile": "ifdef CI\nF = -n\nelse\nF = --preview\nendif\nlint:\n\truff check $(F) src\n"}, "src[?]"},
		"make's prerequisites":  {"ruff", with(workflow("{run: make -j2 ci}"), tree{"Makefile": "ci: b\na:\n\truff check -n src\nb:\n\truff check src\n"}), "src[]"},
		"a target that is made": {"gofumpt", tree{"Makefile": "%.pb.go: %.proto\n\tgofumpt -w $@\n"}, ""},
		"just":                  {"ruff", tree{"justfile": "d := 'src'\n\n[group('a')]\nlint rules='F' *more:\n    @ruff check --select {{rules}} {{ d }} {{more}}\n"}, "src[--select F]"},
		"cargo":                 {"rustfmt", tree{"Justfile": "[working-directory: 'src']\nfmt:\n  cargo +nightly fmt --all -- --check --config a=b\n"}, "src[--config a=b]"},
		"tox.ini":               {"ruff", tree{"tox.ini": "[a]\nflags = -n\n[testenv:py3.9]\ndeps = ruff\ncommands =\n  pytest\n  lint: ruff check {[a]flags} {posargs:{toxinidir}/src}\n"}, "src[-n]"},
		"nox": {"ruff", tree{"noxfile.py": "def a(session):\n  # session.run('ruff', 'check')\n  session.run(\n    'ruff', \"check\",  # why\n    '--select=F,E', 'src', *session.posargs)\n" +
			"def b(session):\n  session.chdir('docs')\n  session.run('ruff', 'check', *LINT_PATHS, env={})"}, "src[--select=F,E] docs[]"},
		"nox's expressions":     {"ruff", tree{"noxfile.py": "def a(session):\n  session.run('ruff', 'check', 'src', f'--select={rules}')"}, "src[?]"},
		"tox in pyproject.toml": {"ruff", tree{"pyproject.toml": "[tool.tox.env.style]\nchange_dir = 'docs'\ncommands = [['ruff', 'check', {replace = 'posargs', default = ['-n']}]]"}, "docs[-n]"},

		"lefthook":             {"ruff", tree{"lefthook.yml": "pre-commit: {commands: {a: {glob: '*.{x,y}', exclude: ['docs/*'], run: 'ruff check -n {staged_files}'}}}"}, "src[-n]"},
		"lefthook's jobs":      {"ruff", tree{"lefthook.yml": "pre-commit: {jobs: [{root: docs/, group: {jobs: [{run: ruff check}]}}]}"}, "docs[]"},
		"lint-staged":          {"prettier", tree{"package.json": `{"lint-staged": {"src/*.x": ["prettier --write"], "*.y": "prettier -w"}}`}, "src[]"},
		"lint-staged's script": {"prettier", tree{"lint-staged.config.js": "// it's\nexport default {\n 'docs/**': (files) => `prettier -w ${files.join(' ')}`,\n}"}, "docs[]"},

		"a hook's filters":        {"ruff", hook("entry: ruff check, files: '^(?!docs)', types: [file, x]"), "src[]"},
		"a hook's types":          {"ruff", hook("entry: ruff check, types_or: [python, shell]"), ""},
		"a hook's globs":          {"ruff", hook("entry: ruff check, files: {glob: '*.x'}, exclude: {glob: [docs/**]}"), "src[]"},
		"a hook's args":           {"ruff", hook("entry: wrap ruff check --diff docs, args: [-q, --fixable=F, --exclude, docs, .], files: ^src"), "src[--fixable=F --exclude=docs]"},
		"a hook's own operands":   {"ruff", hook("entry: ruff check src, pass_filenames: false"), "src[]"},
		"a hook that runs a task": {"ruff", with(hook("entry: make lint"), tree{"Makefile": "lint:\n\truff check src"}), "src[]"},
		"a hook of another stage": {"ruff", hook("entry: ruff check, stages: [pre-push]"), ""},
		"a hook that may fail":    {"ruff", with(hook("entry: ruff check --exit-zero --select ALL"), workflow("{run: ruff check src}")), "src[] docs[--select ALL]"},
		"a hook by its id":        {"ruff", tree{"prek.toml": "[[repos]]\nrepo = 'a'\nhooks = [{id = 'ruff', args = ['-n'], exclude = 'docs'}]"}, "src[-n]"},
		"a hook's message":        {"ruff", hook("entry: please run ruff check, language: fail"), ""},
		"a malformed hook":        {"ruff", hook("entry: ["), "error"},

		"golangci-lint 2":     {"gofumpt", tree{".golangci.yml": "formatters: {enable: [gofumpt], settings: {gofumpt: {extra-rules: true}}, exclusions: {paths: [^docs]}}"}, "src[-extra]"},
		"golangci-lint 1":     {"gofumpt", tree{"src/.golangci.yml": "linters: {enable: [gofumpt]}\nlinters-settings: {gofumpt: {extra-rules: true}}"}, "src[-extra]"},
		"gofumpt disabled":    {"gofumpt", tree{".golangci.yml": "linters: {enable-all: true, disable: [gofumpt]}"}, ""},
		"a tool in go.mod":    {"gofumpt", tree{"src/go.mod": "tool (\n\tmvdan.cc/gofumpt\n)\n"}, "src[]"},
		"another's in go.mod": {"gofumpt", tree{"go.mod": "require mvdan.cc/gofumpt v0.9.0 // indirect\n"}, ""},
	} {
		if got := verdict(layOut(t, c.files), c.program); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheCacheSeesEveryChange(t *testing.T) {
	workTree := layOut(t, tree{"Makefile": "-include more.mk\nlint:\n\truff check $(F) src\n"})
	makefile, err := os.Stat(filepath.Join(workTree, "Makefile"))
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		change tree
		remove string
		want   string
	}{
		{want: "src[?]"},
		{change: tree{"more.mk": "F = -a"}, want: "src[-a]"},
		{change: tree{"Makefile": "-include more.mk\nlint:\n\truff check $(F) doc*"}, want: "docs[-a]"},
		{change: workflow("{run: ruff check -b docs}"), want: "docs[-b]"},
		{change: tree{".github/workflows/more.yaml": "jobs: {a: {steps: [{run: ruff check -d src}]}}"}, want: "src[-d] docs[-b]"},
		{remove: ".github/workflows/ci.yml", want: "src[-d] docs[-a]"},
	} {
		if write(t, workTree, step.change); step.remove != "" && os.Remove(filepath.Join(workTree, step.remove)) != nil {
			t.Fatal("cannot remove", step.remove)
		}
		// Neither its size nor its time tells the new Makefile from the old.
		if step.change["Makefile"] != "" && os.Chtimes(filepath.Join(workTree, "Makefile"), makefile.ModTime(), makefile.ModTime()) != nil {
			t.Fatal("cannot set a time")
		}
		time.Sleep(30 * time.Millisecond)
		for range 2 {
			if got := verdict(workTree, "ruff"); got != step.want {
				t.Fatalf("after %v: got %q, want %q", step, got, step.want)
			}
		}
	}
	cache, _ := os.UserCacheDir()
	entries, _ := filepath.Glob(filepath.Join(cache, "handrail", "*", "commands", "[0-9a-f]*"))
	if len(entries) != 1 {
		t.Fatal("the cache holds", entries)
	}
	before, _ := os.Stat(entries[0])
	verdict(workTree, "ruff")
	if after, _ := os.Stat(entries[0]); !os.SameFile(before, after) {
		t.Error("the sources were read again")
	}
	content, _ := os.ReadFile(entries[0])
	write(t, "", tree{entries[0]: strings.Replace(string(content), `"-d"`, `"-x"`, 1)})
	if got := verdict(workTree, "ruff"); got != "src[-d] docs[-a]" {
		t.Errorf("from a damaged cache: %q", got)
	}
}

func TestTasksThatMultiplyAreCutShortAndNamed(t *testing.T) {
	all := NewIndex(layOut(t, with(scripts(`"a": "sh a.sh"`), tree{"a.sh": "sh a.sh $@ x; sh a.sh $@ y # " + strings.Repeat("z", 9000)})), programs).All()
	if len(all) == 0 || all[0].Unreadable == "" {
		t.Errorf("got %v", all)
	}
}

// Sources made of fragments at random must neither panic nor let a writing flag or a path through.
func TestAnyTextIsSafe(t *testing.T) {
	fragments := strings.Split("prettier |prettier |--write |-w |-lw |--fix |src |src/a.x |--config |-a |$(|${|{{|}}|{|}|(|)|$|'|\"|`|\n|\n\t|\n\t|\n  |:|: |=|:=|,| |A|A|\\|#|!|*|[|]|"+
		"&& |; |make |just |npm run |yarn |cargo |go |find |xargs |uv run |python |-m |sh -c |define |include |cd |-exec |-- |''", "|")
	random := rand.New(rand.NewPCG(1, 2))
	workTree := layOut(t, nil)
	for range 300 {
		some := func() (text string) {
			for range random.IntN(25) {
				text += fragments[random.IntN(len(fragments))]
			}
			return text
		}
		sources := with(workflow(fmt.Sprintf("{run: %q}, {uses: psf/black, with: {options: %q}}", some(), some())), tree{
			"Makefile": some() + "\nA:\n\t" + some(), "justfile": some() + "\nA:\n  " + some(), "tox.ini": "[testenv]\ncommands = " + some(),
			"package.json": fmt.Sprintf(`{"scripts": {"A": %q, "": %q}}`, "prettier "+some(), some()), ".lintstagedrc.js": some(),
			"noxfile.py": "def a(session): session.run('prettier', " + some(),
		})
		write(t, workTree, sources)
		for _, command := range NewIndex(workTree, programs).All() {
			if use := command.Use(workTree, Syntax{Formats: true, Drop: []string{"-w", "-l"}}); use != nil && slices.ContainsFunc(use.Flags, func(flag string) bool {
				return slices.Contains([]string{"--write", "-w", "-lw", "--fix", "src", "src/a.x"}, flag)
			}) {
				t.Fatalf("%q got through from %s", use.Flags, command)
			}
		}
	}
}
