package builtin

import (
	"cmp"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

var update = flag.Bool("update", false, "rewrite the table in docs/tools.md")

func TestTheDocsTableIsCurrent(t *testing.T) {
	const page, start, end = "../../../docs/tools.md", "<!-- generated from the catalogue -->\n", "<!-- end of generated text -->\n"
	content, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(content), start)
	shown, after, found := strings.Cut(rest, end)
	switch {
	case !found:
		t.Fatalf("%s lacks its markers", page)
	case *update:
		if err := os.WriteFile(page, []byte(before+start+table()+end+after), 0o644); err != nil {
			t.Fatal(err)
		}
	case shown != table():
		t.Error("docs/tools.md is stale; run: go test ./internal/tool/builtin -update")
	}
}

func table() string {
	rows := "| tool | oldest | role | files | configs, in its order | pre-commit hook ids |\n|---|---|---|---|---|---|\n"
	for _, each := range Tools {
		var roles, hooks, configs []string
		if each.Format != nil {
			roles, hooks = append(roles, "format"), each.Format.Hooks
			if each.Convention {
				roles[0] += " (standard)"
			}
		}
		if each.Sort != nil {
			roles, hooks = append(roles, "sort imports"), slices.Concat(hooks, each.Sort.Hooks)
		}
		if lint := each.Lint; lint != nil {
			roles, hooks = append(roles, "lint"), slices.Concat(hooks, lint.Hooks)
			if lint.OnDisk {
				roles[len(roles)-1] += " (on disk)"
			}
		}
		for _, config := range each.Configs {
			configs = append(configs, strings.TrimSuffix(config.Name+": "+config.Section, ": "))
		}
		files := slices.Clone(each.Files)
		for _, interpreter := range each.Interpreters {
			files = append(files, "#!"+interpreter)
		}
		slices.Sort(hooks)
		oldest := cmp.Or(each.Oldest, "any")
		if testbed.Oldest(each.Name, each.Package, each.Oldest) != "" {
			oldest += " (tested)"
		}
		cells := []string{strings.Join(slices.Compact(append([]string{each.Name}, each.Programs...)), " / "), oldest,
			strings.Join(roles, ", "), asCode(files), asCode(configs), asCode(slices.Compact(hooks))}
		rows += "| " + strings.Join(cells, " | ") + " |\n"
	}
	return rows
}

func asCode(items []string) string {
	if len(items) == 0 {
		return "none"
	}
	return "`" + strings.Join(items, "`, `") + "`"
}
