package bench

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/testbed"
	"github.com/handrail/handrail/internal/tool"
	"github.com/handrail/handrail/internal/tool/builtin"
)

const (
	labelsFile     = "testdata/enforced.tsv"
	clonesVariable = "HANDRAIL_CLONES"
)

var projectCheckers = []string{"tsc", "vue-tsc", "svelte-check", "mypy", "pyright", "basedpyright", "ty", "go-vet", "cargo-check"}

// labelNames are the labels of the tools that the catalogue names otherwise.
var labelNames = map[string]string{"cargo": "cargo-check"}

// compilers are no false selections: CI's build enforces what they find, and the labels leave builds out.
var compilers = []string{"go", "cargo-check"}

// doctorNames are the names under which doctor lists a tool, where they are not its label.
// A collection of hooks counts as named by one that all of these repositories have.
var doctorNames = map[string]string{
	"go-vet": "go vet", "taplo": "taplo lint", "rst-lint": "rst", "validate-manifest": "validate_manifest",
	"pre-commit-hooks": "trailing-whitespace", "pygrep-hooks": "python-use-type-annotations",
}

// BenchmarkCoverage plans every tracked file of public repositories, and
// compares the tools that it selects with those that their CI runs.
func BenchmarkCoverage(b *testing.B) {
	clones := os.Getenv(clonesVariable)
	if !filepath.IsAbs(clones) {
		// b.Skip alone prints nothing without -v.
		fmt.Printf("skipped: set %s to the absolute path of a directory with a clone, named OWNER+NAME, of each repository in bench/%s\n", clonesVariable, labelsFile)
		b.SkipNow()
	}
	b.Setenv("HOME", b.TempDir())
	var pairs, hits, named, audits, project, projectHits, enforcing, whole, limited int
	var invented, overreach []string
	missed, silent := map[string]int{}, map[string]int{}
	header("repository", "selected", "missed", "named by doctor")
	for _, repo := range readLabels(b) {
		selected, uncovered := plan(b, repo, filepath.Join(clones, strings.Replace(repo.name, "/", "+", 1)))
		var found, lacking []string
		for _, name := range slices.Sorted(maps.Keys(repo.enforced)) {
			if selected.hasAll(repo.enforced[name]) {
				found = append(found, name)
			} else {
				lacking = append(lacking, name)
				missed[name]++
				if slices.Contains(uncovered, name) || slices.Contains(uncovered, doctorNames[name]) {
					named++
				} else {
					silent[name]++
				}
			}
		}
		fmt.Printf("| %s | %s | %s | %s |\n", repo.name, strings.Join(found, ", "), strings.Join(lacking, ", "), strings.Join(uncovered, ", "))
		pairs, hits, audits = pairs+len(repo.enforced), hits+len(found), audits+len(repo.audits)
		project, projectHits = project+countCheckers(slices.Concat(found, lacking)), projectHits+countCheckers(found)
		if len(repo.enforced) > 0 {
			if enforcing++; len(lacking) == 0 {
				whole++
			}
		}
		for _, name := range selected.tools(use{}) {
			if repo.enforced[name] == nil && !slices.Contains(repo.idle, name) && !slices.Contains(compilers, name) {
				invented = append(invented, name+" in "+repo.name)
			}
		}
		if len(repo.unformatted) > 0 {
			limited++
		}
		for _, file := range repo.unformatted {
			if formatters := selected.tools(use{role: "format", file: file}); len(formatters) > 0 {
				overreach = append(overreach, fmt.Sprintf("%s on %s in %s", formatters[0], file, repo.name))
				break
			}
		}
	}
	header("measure", "result")
	fmt.Printf("| pairs selected | %s |\n", share(hits, pairs))
	fmt.Printf("| the same, with audits counted as pairs | %s |\n", share(hits, pairs+audits))
	fmt.Printf("| missed pairs that doctor names | %s |\n", share(named, pairs-hits))
	fmt.Printf("| repositories wholly covered, of those that enforce a tool | %s |\n", share(whole, enforcing))
	fmt.Printf("| pairs that are project checkers | %s, %d of them selected |\n", share(project, pairs), projectHits)
	fmt.Printf("| selections that the repository does not have | %d %q |\n", len(invented), invented)
	fmt.Printf("| repositories where a formatter reaches a file that they never format | %d of %d %q |\n", len(overreach), limited, overreach)
	fmt.Printf("| missed pairs | %s |\n", commonestFirst(missed))
	fmt.Printf("| of those, not named | %s |\n", commonestFirst(silent))
}

// use is a tool in a role on a file. In a question, an empty field stands for any.
type use struct{ tool, role, file string }

// labels is a row of labelsFile, which explains the columns.
type labels struct {
	name, commit              string
	enforced                  map[string][]use
	audits, idle, unformatted []string
}

func readLabels(b *testing.B) (repos []labels) {
	content, err := os.ReadFile(labelsFile)
	if err != nil {
		b.Fatal(err)
	}
	for line := range strings.Lines(string(content)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		columns := strings.Split(line, "\t")
		if len(columns) != 6 {
			b.Fatalf("%s: want 6 columns in %q", labelsFile, line)
		}
		list := func(column int) []string {
			return slices.DeleteFunc(strings.Fields(columns[column]), func(word string) bool { return word == "-" })
		}
		repo := labels{columns[0], columns[1], map[string][]use{}, list(3), list(4), list(5)}
		for _, word := range list(2) {
			command, file, _ := strings.Cut(word, "=")
			name, role, _ := strings.Cut(command, "/")
			repo.enforced[name] = append(repo.enforced[name], use{name, role, file})
		}
		repos = append(repos, repo)
	}
	return repos
}

type selection []use

// plan lists what would run in the clone at top if every tool were installed,
// and what doctor would say that we do not run.
func plan(b *testing.B, repo labels, top string) (selected selection, uncovered []string) {
	top, err := filepath.EvalSymlinks(top)
	if err != nil {
		b.Fatalf("no clone of %s: %v", repo.name, err)
	}
	clone := testbed.NewRepo(b).In(top)
	if head := clone.Head(); head != repo.commit {
		b.Fatalf("%s is at %s, but its labels are for %s", top, head, repo.commit)
	}
	tracked := strings.FieldsFunc(clone.Git("ls-files", "-z"), func(r rune) bool { return r == 0 })
	for _, named := range repo.files() {
		if !slices.Contains(tracked, named) {
			b.Fatalf("%s names %s, which %s does not track", labelsFile, named, repo.name)
		}
	}
	planner, _, err := builtin.Planner(new(configdetect.Search), top)
	if err != nil {
		b.Fatal(err)
	}
	var faults []error
	for _, file := range tracked {
		planned, err := planner.Plan(planner.File(filepath.Join(top, file)))
		checks, projectErr := planner.PlanProject(planner.File(filepath.Join(top, file)))
		if err = cmp.Or(err, projectErr); err != nil {
			faults = append(faults, err)
		}
		for _, step := range append(planned.Steps, slices.DeleteFunc(checks, func(step tool.Step) bool { return !step.Checks() })...) {
			if step.Wanted && (step.Skip == nil || step.Skip.Reason != report.UnknownFlags) {
				selected = append(selected, use{cmp.Or(labelNames[step.Tool.Name], step.Tool.Name), step.Role(), file})
			}
		}
	}
	// Test fixtures hold configs that are broken on purpose.
	if len(faults) > 0 {
		b.Logf("%s: %d files have no plan, the first because of %v", repo.name, len(faults), faults[0])
	}
	for _, one := range planner.Uncovered() {
		uncovered = append(uncovered, one.Name)
	}
	return selected, uncovered
}

// files are all that the labels name.
func (l labels) files() []string {
	named := slices.Clone(l.unformatted)
	for _, uses := range l.enforced {
		for _, u := range uses {
			if u.file != "" {
				named = append(named, u.file)
			}
		}
	}
	return named
}

// tools names those with a use that answers the question.
func (s selection) tools(question use) (names []string) {
	for _, u := range s {
		if u == (use{cmp.Or(question.tool, u.tool), cmp.Or(question.role, u.role), cmp.Or(question.file, u.file)}) && !slices.Contains(names, u.tool) {
			names = append(names, u.tool)
		}
	}
	return names
}

func (s selection) hasAll(uses []use) bool {
	return !slices.ContainsFunc(uses, func(u use) bool { return len(s.tools(u)) == 0 })
}

func countCheckers(names []string) (count int) {
	for _, name := range names {
		if slices.Contains(projectCheckers, name) {
			count++
		}
	}
	return count
}

func share(part, all int) string {
	return fmt.Sprintf("%d of %d (%.0f%%)", part, all, 100*float64(part)/float64(all))
}

func commonestFirst(counts map[string]int) string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for i, name := range names {
		names[i] = fmt.Sprintf("%s %d", name, counts[name])
	}
	return strings.Join(names, ", ")
}
