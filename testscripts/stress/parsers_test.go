package stress

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/testbed"
)

// A parse gives the meaning of each source as text, or "" if it has a syntax error.
type parse func(repo *testbed.Repo, sources []source) []string

type source struct{ name, content string }

// parseWith runs a script of testdata once, on all the sources.
func parseWith(interpreter, script string) parse {
	return func(repo *testbed.Repo, sources []source) (trees []string) {
		dir, paths := repo.T.TempDir(), []string{}
		for i, s := range sources {
			paths = append(paths, filepath.Join(dir, fmt.Sprint(i, filepath.Ext(s.name))))
			repo.Write(paths[i], s.content)
		}
		repo.With("NODE_PATH=" + testbed.Tools() + "/npm/node_modules").
			Must(append([]string{interpreter, filepath.Join(testbed.Root(), "testscripts/stress/testdata", script)}, paths...)...)
		for _, path := range paths {
			tree, _ := os.ReadFile(path + ".tree") // there is none after a syntax error
			trees = append(trees, string(tree))
		}
		return trees
	}
}

// parseGo lists imports apart and sorted, as their order means nothing.
func parseGo(_ *testbed.Repo, sources []source) []string {
	trees := make([]string, len(sources))
	for i, s := range sources {
		file, err := parser.ParseFile(token.NewFileSet(), s.name, s.content, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		var imports, nodes []string
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.ImportSpec:
				imports = append(imports, fmt.Sprint(node.Name, node.Path.Value))
				return false
			case nil:
				nodes = append(nodes, "end")
			default:
				fields := reflect.ValueOf(node).Elem()
				nodes = append(nodes, fields.Type().Name())
				for _, field := range fields.Fields() {
					switch field.Interface().(type) {
					case string, bool, token.Token, ast.ChanDir:
						nodes = append(nodes, fmt.Sprint(field))
					}
				}
			}
			return true
		})
		slices.Sort(imports)
		trees[i] = strings.Join(append(imports, nodes...), "\n")
	}
	return trees
}

const cpp = "x86_64-conda-linux-gnu-cpp"

var (
	include       = regexp.MustCompile(`(?m)^\s*#\s*include\s*(.*)$`)
	macroWithArgs = regexp.MustCompile(`(?m)^#define \w+\(`)
	directive     = regexp.MustCompile(`(?m)^[ \t]*#(.*)$`)
	tokenStart    = regexp.MustCompile(`\s*(\{P:[^}]*\}(# \d+ .*)?\s*)+`)
)

// lexC gives gcc's tokens. Real C does not parse without its build, and this
// way every branch of an #if and every macro is compared too.
func lexC(repo *testbed.Repo, sources []source) (trees []string) {
	run := func(content string, flags ...string) string {
		return repo.Feed(content, append([]string{cpp, "-fpreprocessed", "-w"}, flags...)...).Stdout
	}
	for _, s := range sources {
		code := run(strings.ReplaceAll(s.content, "\\\n", ""), "-dD", "-P")
		var includes []string // the formatter sorts them
		for _, found := range include.FindAllStringSubmatch(code, -1) {
			includes = append(includes, strings.TrimSpace(found[1]))
		}
		slices.Sort(includes)
		// In a directive, the line's end and a space before a macro's bracket have meaning.
		code = macroWithArgs.ReplaceAllString(include.ReplaceAllString(code, "#include"), "$0@")
		tokens := tokenStart.ReplaceAllString(run(directive.ReplaceAllString(code, "@ $1 @"), "-fdebug-cpp"), "\n")
		// Strings side by side are one.
		trees = append(trees, strings.Join(includes, "\n")+strings.TrimSpace(strings.ReplaceAll(tokens, "\"\n\"", "")))
	}
	return trees
}
