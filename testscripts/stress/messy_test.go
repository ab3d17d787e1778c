package stress

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

var seed = flag.Uint64("seed", 1, "of the messy edits")

type language struct {
	name       string
	edits      int
	corpora    []string // patterns of directories; each gives an equal share of the files
	extensions []string
	configs    map[string]string
	formatter  []string // formats the files that follow in place
	parse      parse
	syntax
}

const longArguments = `(first_argument,second_argument,"a third argument, in words",fourth_argument+1,fifth_argument)`

func languages(goRoot string) []language {
	conda, npm, braces := testbed.Tools()+"/conda", testbed.Tools()+"/npm/node_modules", regexp.MustCompile(`(\) ?|else )\{\n`)
	script := func(name string, edits int, corpus, extension string) language {
		return language{
			name, edits, []string{corpus}, []string{extension},
			map[string]string{".prettierrc": "{}"}, []string{"prettier", "--write"}, parseWith("node", "parse.cjs"),
			syntax{regexp.MustCompile(`^import |^(const|var) .*require\(`), regexp.MustCompile(`^(export )?function .*\{\n`), braces,
				"import {name%d}  from 'module'", "call%d" + longArguments, "if(ready){", "}"},
		}
	}
	return []language{script("JavaScript", 65, npm, ".js"), script("TypeScript", 60, npm+"/*/src", ".ts"), {
		"Python", 125, []string{conda + "/lib/python3.??"}, []string{".py"},
		map[string]string{"ruff.toml": "lint.select = []\n[format]\n"}, []string{"ruff", "format"}, parseWith("python3", "parse.py"),
		syntax{regexp.MustCompile(`^(import|from) `), regexp.MustCompile(`^def .*:\n`), regexp.MustCompile(`^\s*(def|if|for|while|with) .*:\n`),
			"import   module%d", "call%d" + longArguments, "if  ready :", ""},
	}, {
		"C", 125, []string{goRoot + "/src", conda + "/include/python3.??"}, []string{".c", ".h"},
		map[string]string{".clang-format": "BasedOnStyle: LLVM\n"}, []string{"clang-format", "-i"}, lexC,
		syntax{regexp.MustCompile(`^#include `), regexp.MustCompile(`^\w.*\(.*\)( \{)?\n`), braces,
			"#include   <header%d.h>", "call%d" + longArguments + ";", "if(ready){", "}"},
	}, {
		"Go", 125, []string{goRoot + "/src/[a-bd-n]*"}, []string{".go"},
		map[string]string{".handrail.toml": "[tools.gofmt]\nenabled = true\n"}, []string{"gofmt", "-w"}, parseGo,
		syntax{regexp.MustCompile(`^\t"[\w/]+"\n`), regexp.MustCompile(`^func .*\{\n`), regexp.MustCompile(`^\s*(func|if|for) .*\{\n`),
			`  "module%d"`, "call%d" + longArguments, "if  ready{", "}"},
	}}
}

// messyEdit is a file's content at HEAD, after the edit, and in the work tree.
// The last two differ if the edit is staged and another is not.
type messyEdit struct{ name, base, edited, workTree string }

// TestMessyEditsKeepTheirMeaning has each language's own parser compare real
// code before and after the hooks. With -v it prints how many edits stay untidy.
func TestMessyEditsKeepTheirMeaning(t *testing.T) {
	t.Parallel()
	testbed.Need(t, "ruff", "python3", "prettier", "node", "clang-format", cpp, "gofmt")
	for _, l := range languages(strings.TrimSpace(testbed.NewRepo(t).Must("go", "env", "GOROOT"))) {
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			repo := testbed.NewRepo(t).Hooked()
			edits := l.draw(repo, rand.New(rand.NewPCG(*seed, 11)))
			for name, content := range l.configs {
				repo.Write(name, content)
			}
			var names []string
			for _, e := range edits {
				repo.Write(e.name, e.base)
				names = append(names, e.name)
			}
			repo.CommitAll()

			var results []string
			var pairs []source
			for _, e := range edits {
				result := e.make(repo)
				results = append(results, result)
				pairs = append(pairs, source{e.name, e.edited}, source{e.name, result})
				if e.workTree != e.edited {
					pairs = append(pairs, source{e.name, e.workTree}, source{e.name, repo.Read(e.name)})
				}
				repo.Write(e.name, e.edited)
			}
			trees := l.parse(repo, pairs)
			for i := 0; i < len(pairs); i += 2 {
				if trees[i] != trees[i+1] {
					t.Errorf("%s changed its meaning:\n%s\nby\n%s", pairs[i].name,
						difference(repo, trees[i], trees[i+1]), difference(repo, pairs[i].content, pairs[i+1].content))
				}
			}

			repo.Must(slices.Concat(l.formatter, names)...)
			untidy, left := 0, 0
			for i, e := range edits {
				formatted := repo.Read(e.name)
				if e.showsIn(e.edited, formatted) {
					untidy++
				}
				if e.showsIn(results[i], formatted) {
					left++
				}
			}
			t.Logf("%s: %d edits, %d untidy, %d left unformatted", l.name, len(edits), untidy, left)
			if left > untidy/2 {
				t.Errorf("%d of %d edits were left unformatted, so the comparison shows little", left, untidy)
			}
		})
	}
}

// make passes the edit through the hook of an agent or of a commit, and returns what became of it.
func (e messyEdit) make(repo *testbed.Repo) string {
	repo.Write(e.name, e.edited)
	if e.workTree == e.edited {
		repo.Edited(e.name)
		return repo.Read(e.name)
	}
	repo.Git("add", e.name)
	repo.Write(e.name, e.workTree)
	repo.Git("commit", "-q", "--allow-empty", "-m", "Edit")
	return repo.Git("show", "HEAD:"+e.name)
}

// showsIn reports whether content still has a line that the edit wrote and the formatter would not.
func (e messyEdit) showsIn(content, formatted string) bool {
	has := func(content, line string) bool { return strings.Contains("\n"+content, "\n"+line) }
	return slices.ContainsFunc(strings.SplitAfter(e.edited, "\n"), func(line string) bool {
		// A bracket alone says too little: it may rightly end up at any depth.
		return len(strings.TrimSpace(line)) > 3 && !has(e.base, line) && !has(formatted, line) && has(content, line)
	})
}

// draw makes edits that the parser takes. Half have two parts, and a quarter are
// partly staged. Half of the files have an older mess at HEAD, since Go's have none of their own.
func (l language) draw(repo *testbed.Repo, random *rand.Rand) (edits []messyEdit) {
	var corpora [][]string
	for _, pattern := range l.corpora {
		corpora = append(corpora, l.filesIn(repo, pattern))
	}
	noticed := 0
	for tries := 0; len(edits) < l.edits; {
		if tries++; tries > 20*l.edits {
			repo.T.Fatalf("only %d edits of %s parse", len(edits), l.name)
		}
		var drawn []messyEdit
		var versions []source
		for len(edits)+len(drawn) < l.edits {
			paths := corpora[len(drawn)%len(corpora)]
			path := paths[random.IntN(len(paths))]
			perhaps := func(oneIn int, content string) string {
				if random.IntN(oneIn) == 0 {
					return l.mess(random, content)
				}
				return content
			}
			e := messyEdit{name: fmt.Sprintf("file%d_%d%s", tries, len(drawn), filepath.Ext(path)), base: perhaps(2, repo.Read(path))}
			e.edited = perhaps(2, l.mess(random, e.base))
			if e.workTree = perhaps(4, e.edited); e.edited != e.base && !notByHand.MatchString(e.base) {
				drawn = append(drawn, e)
				versions = append(versions, source{e.name, e.base}, source{e.name, e.edited}, source{e.name, e.workTree})
			}
		}
		trees := l.parse(repo, versions)
		for i, e := range drawn {
			if !slices.Contains(trees[3*i:3*i+3], "") {
				edits = append(edits, e)
				if trees[3*i] != trees[3*i+1] {
					noticed++
				}
			}
		}
	}
	if noticed < len(edits)/3 {
		repo.T.Fatalf("the parser noticed only %d of %d edits, though most add a statement", noticed, len(edits))
	}
	return edits
}

var notByHand = regexp.MustCompile(`(?i)generated|do not edit|sourceMappingURL`)

// filesIn lists the files of a middling size.
func (l language) filesIn(repo *testbed.Repo, pattern string) (paths []string) {
	dirs, _ := filepath.Glob(pattern) // the pattern is ours
	for _, dir := range dirs {
		err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !slices.Contains(l.extensions, filepath.Ext(path)) {
				return err
			}
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() > 1500 && info.Size() < 20_000 {
				paths = append(paths, path)
			}
			return nil
		})
		if err != nil {
			repo.T.Fatal(err)
		}
	}
	if len(paths) == 0 {
		repo.T.Fatalf("BLOCKED: no %s in %s", l.name, pattern)
	}
	return paths
}

func difference(repo *testbed.Repo, before, after string) string {
	scratch := repo.In(repo.T.TempDir())
	scratch.Write("before", before+"\n")
	scratch.Write("after", after+"\n")
	return fmt.Sprintf("%.3000s", scratch.Run("git", "diff", "--no-index", "before", "after").Stdout)
}
