package builtin

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/tool"
)

// inGoModule sets up a linter of Go packages, which builds with these tags and finds its cache through this variable.
func inGoModule(s *tool.Setup, tags, cacheEnv string) {
	module := s.Search.File(s.From, "go.mod")
	if module == "" {
		s.Obstacle = "there is no go.mod"
		return
	}
	s.Dir = filepath.Dir(module)
	s.Ignores = outsideGoPackages(s.Dir)
	ignore(s, ignoring(s, s.Dir, []string{"_*", ".*"}))
	s.Env = []string{"GOPROXY=off"}
	// The cache goes by content, and would answer with the paths of another checkout.
	s.BuildDirEnv = cacheEnv
	s.Overlooks = func(ctx context.Context, paths []string) map[string]string { return unbuilt(ctx, s, tags, paths) }
}

// unbuilt asks the go command which of the files it leaves out of their packages.
func unbuilt(ctx context.Context, s *tool.Setup, tags string, paths []string) map[string]string {
	args := []string{"list", "-e", "-find", "-f", "{{range .IgnoredGoFiles}}{{$.Dir}}/{{.}}\n{{end}}"}
	if tags != "" {
		args = append(args, "-tags="+tags)
	}
	var packages []string
	for _, path := range paths {
		if mayBeConstrained(path) {
			packages = append(packages, goPackage(relative(s.Dir, path)))
		}
	}
	slices.Sort(packages)
	why := map[string]string{}
	for _, batch := range proc.Batches(slices.Compact(packages)) {
		result, err := proc.Run(ctx, proc.Command{Path: "go", Args: slices.Concat(args, batch), Dir: s.Dir, Env: s.Env})
		debug.Dropped("listing the files that Go ignores", err) // the linter will meet the same error
		for line := range strings.Lines(result.Stdout) {
			why[filepath.Clean(strings.TrimSuffix(line, "\n"))] = "build constraints exclude it here"
		}
	}
	return why
}

// mayBeConstrained spares most files the question.
func mayBeConstrained(path string) bool {
	content, _ := files.Read(path) // what cannot be read is the linter's to report
	return strings.Contains(strings.TrimSuffix(filepath.Base(path), "_test.go"), "_") ||
		slices.ContainsFunc([]string{"go:build", "+build", `"C"`}, func(sign string) bool { return bytes.Contains(content, []byte(sign)) })
}

func goPackage(path string) string {
	return "./" + filepath.ToSlash(filepath.Dir(path))
}

// goCompileErrors takes apart the go command's report on a package, which
// linters pass on as one finding in a file that may have nothing to do with it.
func goCompileErrors(f finding) []finding {
	if strings.HasPrefix(f.Message, "could not import") {
		return []finding{{Message: f.Message, Fatal: true}}
	}
	found := fromLines(compilerLine(), f.Message)
	if len(found) == 0 {
		found = []finding{f}
	}
	for i := range found {
		found[i].Rule, found[i].Fatal = f.Rule, true
	}
	return found
}
