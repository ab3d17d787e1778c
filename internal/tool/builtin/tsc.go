package builtin

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

var (
	tsc    = tscLike("tsc", "typescript", scripts)
	vueTSC = tscLike("vue-tsc", "vue-tsc", scripts, "*.vue")
)

// tscChecks are the flags of a repository's command that are passed on. They change the verdict, and write nothing.
var tscChecks = []string{
	"--strict", "--noImplicit", "--noUnused", "--noUnchecked", "--noFallthrough", "--noPropertyAccess", "--exactOptional", "--useUnknown", "--skip", "--allow", "--checkJs",
	"--lib", "--types", "--typeRoots", "--jsx", "--module", "--target", "--customConditions", "--esModuleInterop", "--resolveJsonModule", "--isolated", "--verbatim", "--composite",
}

func tscLike(name, pkg string, sources ...string) tool.Tool {
	return tool.Tool{
		Name: name, Package: pkg, Dependency: true,
		Files:   sources,
		Configs: named(tsconfigName),
		Project: &tool.Project{
			Command: &tool.Command{
				Codes:  []int{1, 2, 3, 4},
				Wanted: func(s *tool.Setup) bool { return typeChecker(s, s.Config.Dir()) == name },
				Valued: []string{"-p", "--project", "--outDir", "--outFile", "--declarationDir", "--rootDir", "--baseUrl", "--tsBuildInfoFile", "--generateTrace", "--typeRoots", "--types", "--lib"},
				Tune:   func(s *tool.Setup) { tuneTSC(s, name) },
				Parse:  parseTSC,
			},
			Markers: []string{tsconfigName}, Reads: []string{"*.json"},
			Follows: func(s *tool.Setup) bool {
				// Given files, it reads no config.
				return !s.Named && !hasFlag(s, "--clean") && (s.Operands == nil || tscBuilds(s)) && namesOwnConfig(s, tscConfigs(s))
			},
			Uses: func(s *tool.Setup) []string { return typeScriptUses(s, tscConfigs(s)) },
		},
	}
}

// typeChecker names the one that the project in dir depends on, or is "".
func typeChecker(s *tool.Setup, dir string) string {
	switch {
	case dependsOn(s, dir, "vue-tsc"):
		return "vue-tsc"
	case dependsOn(s, dir, "svelte-check"):
		return "svelte-check"
	case dependsOn(s, dir, "typescript"):
		return "tsc"
	}
	return ""
}

func tscBuilds(s *tool.Setup) bool { return hasFlag(s, "-b", "--build") }

// tscConfigs are the configs, or their directories, that the command checks.
func tscConfigs(s *tool.Setup) []string {
	if path := flagValue(s, "-p", "--project"); path != "" {
		return []string{files.From(s.Dir, path)}
	} else if s.Operands != nil {
		return s.Operands
	}
	return []string{s.Search.File(s.Dir, tsconfigName)}
}

// namesOwnConfig reports whether one of the configs belongs to the project that s.From is in.
func namesOwnConfig(s *tool.Setup, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		c := readTSConfig(s, path)
		return c.layers != nil && s.Search.File(c.dir(), tsconfigName) == s.Search.File(s.From, tsconfigName)
	})
}

// checksHere is false, and has all files ignored, where the project is another checker's or none at all.
func checksHere(s *tool.Setup, checker string, paths []string) bool {
	if s.Config == nil || typeChecker(s, s.Config.Dir()) != checker || !s.Followed && isOnlyABase(s, readTSConfig(s, s.Config.Path)) || builtFromAbove(s, checker, paths) {
		ignore(s, func(string) bool { return true })
		return false
	}
	return true
}

// isOnlyABase picks a config at a workspace's top that would take in packages which have their own.
func isOnlyABase(s *tool.Setup, c tsconfig) bool {
	if c.references(s) != nil || !isWorkspaceTop(s, c.dir()) {
		return false
	}
	tree := os.DirFS(c.dir())
	near, _ := fs.Glob(tree, "*/package.json") // only a bad pattern is an error
	far, _ := fs.Glob(tree, "*/*/package.json")
	return slices.ContainsFunc(append(near, far...), func(manifest string) bool {
		member := filepath.Join(c.dir(), manifest, "..")
		return !strings.HasPrefix(manifest, "node_modules/") && s.Search.Holds(member, tsconfigName) && inAny(c.sources(), member) && !inAny(c.places("exclude"), member)
	})
}

func inAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return files.Within(dir, path) })
}

// builtFromAbove reports whether a solution further up has all the configs among its references. One build of it then serves.
func builtFromAbove(s *tool.Setup, checker string, paths []string) bool {
	for dir := range s.Search.Upward(s.Config.Dir()) {
		if dir != s.Config.Dir() && checker != "svelte-check" && s.Search.Holds(dir, tsconfigName) && typeChecker(s, dir) == checker {
			if all := withReferences(s, dir); !slices.ContainsFunc(paths, func(path string) bool { return !hasTSConfig(all, readTSConfig(s, path).path) }) {
				return true
			}
		}
	}
	return false
}

func tuneTSC(s *tool.Setup, name string) {
	paths := tscConfigs(s)
	if !checksHere(s, name, paths) {
		return
	}
	all := withReferences(s, paths...)
	if len(all) > 1 || all[0].option("generateTrace") != nil {
		buildInShadow(s, paths, all)
		return
	}
	var checks []string
	passed := false
	for _, word := range s.Flags {
		if strings.HasPrefix(word, "-") {
			passed = slices.ContainsFunc(tscChecks, func(start string) bool { return strings.HasPrefix(word, start) })
		}
		if passed {
			checks = append(checks, strings.SplitN(word, "=", 2)...)
		}
	}
	if all[0].option("emitDeclarationOnly") == true { // older compilers refuse it beside --noEmit
		checks = append(checks, "--emitDeclarationOnly", "false")
	}
	if !slices.Contains(checks, "--typeRoots") { // its paths are meant from where the command runs
		s.Dir = s.Config.Dir()
	}
	record := filepath.Join("{build}", state.Key(append(checks, all[0].path)...)+".tsbuildinfo")
	s.Flags = append([]string{"-p", all[0].path, "--noEmit", "--pretty", "false", "--incremental", "--tsBuildInfoFile", record}, checks...)
	s.Operands, s.BuildDirEnv = nil, "HANDRAIL_BUILD_DIR"
}

// buildInShadow is for references, which are checked against each other's output.
func buildInShadow(s *tool.Setup, paths []string, all []tsconfig) {
	s.Dir, s.Operands = s.Config.Dir(), nil
	// Without --force it goes by the times of a project's own files, and misses a change in what they import.
	s.Flags = []string{"-b", "--force", "--pretty", "false"}
	for _, path := range paths {
		s.Operands = append(s.Operands, readTSConfig(s, path).path)
	}
	for _, c := range all {
		for _, output := range c.outputs() {
			place := files.Real(output)
			if s.Writes = append(s.Writes, place); c.leavesTree() || !inAny([]string{s.Search.Top(s.Dir)}, place) {
				s.Obstacle = "a build of " + relative(s.Search.Top(s.Dir), c.path) + " would write outside our copy of the work tree"
			}
		}
	}
}

func typeScriptUses(s *tool.Setup, paths []string) (used []string) {
	for _, c := range withReferences(s, paths...) {
		used = slices.Concat(used, c.sources(), c.aliased(), linkedPackages(s, c.dir()), []string{filepath.Join(c.dir(), "package.json")})
		for _, layer := range c.layers {
			used = append(used, layer.Path)
		}
		if c.dir() != s.Config.Dir() { // a reference may import files that it does not list
			used = append(used, c.dir())
		}
	}
	return used
}

var tscLine = lazyPattern(`^(?:(?P<path>\S.*?)\((?P<line>\d+),(?P<column>\d+)\): )?error (?P<rule>TS\d+): (?P<message>.*)$`)

func parseTSC(out tool.Output) ([]finding, error) {
	// A message goes on over indented lines.
	found := fromLines(tscLine(), strings.ReplaceAll(text.LF(out.Stdout), "\n  ", " "))
	for i, f := range found {
		found[i].Fatal = f.Path == "" || text.Among(strings.TrimPrefix(f.Rule, "TS"), tscSyntaxErrors) || isOptionsError(f)
	}
	return found, nil
}

// isOptionsError leaves out an unknown option or value, which the compiler goes on without.
func isOptionsError(f finding) bool {
	name := filepath.Base(f.Path)
	return strings.HasSuffix(name, ".json") && strings.Contains(name, "config") && !text.Among(f.Rule, "TS5023 TS5024 TS5025 TS6046")
}

// tscSyntaxErrors are the codes of its parser, after which no types are checked. Others in their range are the checker's.
const tscSyntaxErrors = "1002 1003 1005 1007 1010 1011 1012 1034 1068 1084 1109 1110 1121 1124 1125 1126 1127 1128 1129 1130 1131 1132 1134 1135 1136 1137 1138 1139 " +
	"1140 1142 1144 1145 1146 1160 1161 1177 1178 1179 1180 1181 1185 1198 1199 1209 1260 1351 1352 1353 1357 1359 1381 1382 1385 1386 1387 1388 1389 1390 " +
	"1434 1435 1436 1437 1438 1439 1440 1441 1442 1443 1472 1477 1478 1487 1488 1489 1490 2657 2754 2809 2819 6188 6189 " +
	"8002 8003 8004 8005 8006 8008 8009 8010 8011 8012 8013 8016 8017 8037 17002 17006 17007 17008 17014 17015 17021 18009 18026 18029 18030"
