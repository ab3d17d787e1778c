package bench

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// BenchmarkRealCode makes one untidy but harmless edit in each of 100 files
// that others wrote, and has git say what the hook then changed.
func BenchmarkRealCode(b *testing.B) {
	testbed.Need(b, "ruff", "prettier", "eslint", "golangci-lint")
	random := rand.New(rand.NewPCG(1, 1))
	sitePackages, _ := filepath.Glob(testbed.Tools() + "/conda/lib/python3.??/site-packages")
	goModule := strings.TrimSpace(testbed.NewRepo(b).In(testbed.Root()).Must("go", "list", "-m", "-f", "{{.Dir}}", "github.com/goccy/go-yaml"))
	for _, corpus := range []struct {
		name, from, extension string
		edits                 int
		configs               map[string]string
	}{
		{"Python", sitePackages[0], ".py", 40, map[string]string{"ruff.toml": "lint.select = ['E', 'F', 'B', 'UP']\nlint.ignore = ['E501']\n[format]\n"}},
		{"JavaScript", testbed.Tools() + "/npm/node_modules", ".js", 40, map[string]string{".prettierrc": "{}",
			"eslint.config.mjs": `export default [{rules: {"no-var": 2, "no-undef": 2, "no-unused-vars": 2, eqeqeq: 2}}];`}},
		{"Go", goModule, ".go", 20, map[string]string{"go.mod": "module github.com/goccy/go-yaml\ngo 1.26\n", ".golangci.yml": "version: '2'\n", ".handrail.toml": "lint.debounce = '0s'\n"}},
	} {
		repo := testbed.NewRepo(b)
		names := copySources(repo, corpus.from, corpus.extension)
		for name, content := range corpus.configs {
			repo.Write(name, content)
		}
		repo.CommitAll()
		var edits, changed, farthest, reported, wholeFile, present int
		for _, pick := range random.Perm(len(names)) {
			name := names[pick]
			original := repo.Read(name)
			lines := strings.SplitAfter(original, "\n")
			at := assignmentIn(lines, random)
			if at < 0 || strings.Contains(original, "DO NOT EDIT") {
				continue
			}
			lines[at] = strings.Replace(strings.Replace(lines[at], " = ", "  =  ", 1), " := ", "  :=  ", 1)
			repo.Write(name, strings.Join(lines, ""))
			repo.Git("add", name)
			if got := repo.Edited(name); got.Code != 0 {
				reported++
				fmt.Printf("%s:%d: %s", name, at+1, got.Stderr)
			}
			count, distance := changeAround(repo, name, at+1)
			changed, farthest = changed+count, max(farthest, distance)
			repo.Git("checkout", "-q", "HEAD", "--", name)
			present += strings.Count(repo.Run("format-and-lint", "--json", name).Stdout, `"rule"`)
			count, _ = changeAround(repo, name, 0)
			wholeFile += count
			repo.Git("checkout", "-q", "HEAD", "--", name)
			if edits++; edits == corpus.edits {
				break
			}
		}
		fmt.Printf("| %s | %d edits | %d lines changed, at most %d from the edit (whole files: %d) | %d edits with a report (old findings: %d) |\n",
			corpus.name, edits, changed, farthest, wholeFile, reported, present)
	}
}

func copySources(repo *testbed.Repo, from, extension string) (names []string) {
	err := filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != extension || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if len(content) < 100_000 || extension == ".go" {
			// Tools pass over directories with these names.
			name := strings.NewReplacer("node_modules", "modules", "dist", "out", "build", "made").Replace(path[len(from)+1:])
			names = append(names, name)
			repo.Write(name, string(content))
		}
		return err
	})
	if err != nil {
		repo.T.Fatal(err)
	}
	return names
}

var (
	assignment = regexp.MustCompile(`^\s*(const |let |var )?[\w.]+ :?= \S.{0,60}\s*$`)
	hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@`)
)

func assignmentIn(lines []string, random *rand.Rand) int {
	for _, at := range random.Perm(len(lines)) {
		if assignment.MatchString(lines[at]) {
			return at
		}
	}
	return -1
}

// changeAround counts the unstaged change's lines, the larger side of each
// hunk, and how far from line it reaches.
func changeAround(repo *testbed.Repo, name string, line int) (count, distance int) {
	for _, hunk := range hunkHeader.FindAllStringSubmatch(repo.Git("diff", "-U0", "--minimal", "--", name), -1) {
		number := func(group int) int {
			if n, err := strconv.Atoi(hunk[group]); err == nil {
				return n
			}
			return 1
		}
		count += max(number(2), number(3))
		distance = max(distance, line-number(1), number(1)+number(2)-1-line)
	}
	return count, distance
}
