package stress

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// TestBreaksInTypeScript parts RxJS into two packages, which node_modules links.
func TestBreaksInTypeScript(t *testing.T) {
	testbed.Slow(t)
	t.Parallel()
	tsc, rxjs := filepath.Join(testbed.Tools(), "npm/node_modules/@typescript/typescript-linux-x64/lib/tsc"), filepath.Join(testbed.Tools(), "slow-types/node_modules/rxjs/src")
	testbed.Need(t, tsc, filepath.Join(testbed.Tools(), "slow-types/node_modules/.bin/tsc"))
	repo := testbed.NewRepo(t)
	for name, content := range partRxJS(t, os.DirFS(rxjs)) {
		repo.Write("packages/"+name, content)
	}
	repo.Write(".gitignore", "node_modules\n")
	repo.Write("package.json", `{"workspaces": ["packages/*"], "devDependencies": {"typescript": "*"}}`)
	repo.Write("tsconfig.json", `{"compilerOptions": {"strict": true, "skipLibCheck": true, "types": [], "target": "es2020", "module": "preserve"}}`)
	repo.Write("packages/core/package.json", `{"name": "@rx/core"}`)
	repo.Write("packages/operators/package.json", `{"name": "@rx/operators", "dependencies": {"@rx/core": "*"}}`)
	for _, name := range []string{"core", "operators"} {
		repo.Write("packages/"+name+"/tsconfig.json", `{"extends": "../../tsconfig.json"}`)
	}
	repo.Must("sh", "-c", `mkdir -p node_modules/.bin node_modules/@rx && ln -s "$0" node_modules/.bin && ln -s ../../packages/core ../../packages/operators node_modules/@rx`, tsc)
	for _, name := range []string{"core/internal/Subject.ts", "operators/internal/operators/retry.ts", "operators/internal/operators/scan.ts"} {
		repo.Write("packages/"+name, repo.Read("packages/"+name)+"\nconst old: number = 'old';\n")
	}
	expectBreaksReachTheirAuthors(t, realProject{
		repo: repo, sources: []string{"*.ts"},
		checker:   "node_modules/.bin/tsc --noEmit --pretty false --singleThreaded",
		errorLine: `^(?P<path>\S+\.ts)\(\d+,\d+\): error (?P<message>TS\d+)`,
		breaking: []rewrite{
			{`^(export function )(?P<name>\w+)((?:<[^(]*>)?\()(.*\{)$`, "${1}${name}${3}added: symbol, ${4}"},
			{`^(export (?:function|const) )(?P<name>\w+)(.*[{;])$`, "${1}${name}Renamed${3}"},
			{`^(export (?:class|interface|type) )(?P<name>\w+)`, "${1}${name}Renamed"},
			{`^(export function (?P<name>is\w+).*\): )[^{]+ \{$`, "${1}unknown {"},
		},
		harmless: []rewrite{
			{`^export function .*\{$`, "$0\n  // A remark.\n  void 0;"},
			{`^ \* [A-Z].*[a-z]$`, "$0, in short"},
		},
	})
}

var relativeImport = regexp.MustCompile(`from '(\.[^']*)'`)

// partRxJS puts the observables, and all that they import, in core. The rest imports them by that package's name.
func partRxJS(t *testing.T, src fs.FS) map[string]string {
	sources, core := map[string]string{}, map[string]bool{}
	err := fs.WalkDir(src, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".ts" || name == "internal/umd.ts" {
			return err
		}
		content, err := fs.ReadFile(src, name)
		sources[strings.TrimSuffix(name, ".ts")] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	var addToCore func(module string)
	addToCore = func(module string) {
		if !core[module] {
			core[module] = true
			for _, match := range relativeImport.FindAllStringSubmatch(sources[module], -1) {
				addToCore(path.Join(module, "..", match[1]))
			}
		}
	}
	for module := range sources {
		if strings.HasPrefix(module, "internal/observable/") {
			addToCore(module)
		}
	}
	parted := map[string]string{}
	for module, content := range sources {
		if core[module] {
			parted["core/"+module+".ts"] = content
			continue
		}
		parted["operators/"+module+".ts"] = relativeImport.ReplaceAllStringFunc(content, func(from string) string {
			if imported := path.Join(module, "..", relativeImport.FindStringSubmatch(from)[1]); core[imported] {
				return "from '@rx/core/" + imported + "'"
			}
			return from
		})
	}
	return parted
}
