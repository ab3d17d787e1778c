package tool

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/handrail/handrail/internal/files"
)

// Pin is the version of a tool that a project asks for.
type Pin struct {
	Version string
	// Source is the file that says so, from the top.
	Source string
}

func (p *Pin) metBy(version string) bool {
	// staticcheck 2026.1 is its module's 0.7.
	byYear := func(version string) bool { return strings.Index(version, ".") == len("2026") }
	return version != "" && (Agree(p.Version, version) || byYear(version) && !byYear(p.Version) && path.Base(p.Source) == "go.mod")
}

// WhyUnpinned words Missed.
func (j *Job) WhyUnpinned() error {
	return fmt.Errorf("%s pins %s %s, but only %s is installed, whose verdict may differ", j.Missed.Source, j.Tool.Name, j.Missed.Version, j.Version())
}

// Lock files are large, so all are searched as text. In a spelling, NAME is the package, and the first group its version.
const exact = `(` + dotted + `)`

func miseSpelling(config string) string {
	if config == ".tool-versions" {
		return `(?m)^NAME[ \t]+(\S+)`
	}
	return `(?m)^\s*["']?(?:\w+:(?:[\w.@/-]+/)?)?NAME["']?\s*=\s*(?:\[\s*|\{[^}]*version\s*=\s*)?["']([^"'\s]+)["']`
}

// pin returns the exact version pinned nearest to the job's files, or nil.
func (f *finder) pin(job *Job) *Pin {
	top := job.Search.Top(job.From)
	workspace, versions := dependent(job)
	for dir := range job.Search.Upward(job.From) {
		var spellings [][2]string
		if rel, below := files.Below(dir, workspace); workspace != "" && below {
			if versions == Version(versions) && dir == workspace && versions != "" {
				return &Pin{versions, files.Show(top, filepath.Join(dir, "package.json"))}
			}
			spellings = [][2]string{
				{"pnpm-lock.yaml", `\n  ` + regexp.QuoteMeta(rel) + `:\r?\n(?:    .*\n|\r?\n)*?      '?NAME'?:\s+specifier: .*\s+version: ` + exact},
				{"yarn.lock", `NAME@(?:npm:)?` + regexp.QuoteMeta(versions) + `"?(?:,.*)?:\s+version:? "?` + exact},
				// Beside one of those, it is what a stray "npm install" left.
				{"package-lock.json", `"` + regexp.QuoteMeta(path.Join(rel, "node_modules")) + `/NAME":\s*\{\s*"version":\s*"` + exact},
				{"package-lock.json", `"node_modules/NAME":\s*\{\s*"version":\s*"` + exact},
			}
		}
		spellings = append(spellings,
			[2]string{"uv.lock poetry.lock pdm.lock", `name = "NAME"\s+version = "` + exact},
			[2]string{"pyproject.toml requirements.txt requirements-dev.txt dev-requirements.txt", `(?im)(?:^|["'])NAME(?:\[\w+\])? *== *` + exact},
		)
		if job.Tool.Handles("a.rb", "ruby") {
			spellings = append(spellings, [2]string{"Gemfile.lock", `\n    NAME \(` + exact})
		}
		for _, config := range miseConfigs {
			spellings = append(spellings, [2]string{config, miseSpelling(config)})
		}
		for _, spelling := range spellings {
			for name := range strings.FieldsSeq(spelling[0]) {
				if version := Version(f.spelled(job, filepath.Join(dir, name), spelling[1])); version != "" {
					return &Pin{version, files.Show(top, filepath.Join(dir, name))}
				}
			}
		}
		// A pseudo-version names a commit.
		if _, version := goTool(job.Search.Read(filepath.Join(dir, "go.mod")), job.Names()[0]); version != "" && !strings.Contains(version, "-") {
			return &Pin{Version(version), files.Show(top, filepath.Join(dir, "go.mod"))}
		}
	}
	if job.Hook != nil {
		if version := hookPin(job.Tool, job.Hook.Repo, job.Hook.Rev, job.Hook.Dependencies); version != "" {
			return &Pin{version, job.Hook.Source}
		}
	}
	return nil
}

// spelled is what the file at path gives as the version of the job's tool, or "".
func (f *finder) spelled(job *Job, path, spelling string) string {
	content, name := job.Search.Read(path), job.Tool.packageName()
	key := [3]string{path, name, spelling}
	if _, known := f.pins[key]; !known && content != nil {
		f.pins[key] = firstSpelled(content, name, spelling)
	}
	return f.pins[key]
}

func firstSpelled(content []byte, name, spelling string) string {
	if strings.HasPrefix(spelling, "(?i") {
		content = bytes.ToLower(content)
	}
	if !bytes.Contains(content, []byte(name)) {
		return ""
	}
	for _, at := range regexp.MustCompile(strings.Replace(spelling, "NAME", regexp.QuoteMeta(name), 1)).FindAllSubmatchIndex(content, -1) {
		// Only a pattern that starts with plain text is quick, so the start of a word is checked here.
		if !strings.HasPrefix(spelling, "NAME") || at[0] == 0 || strings.ContainsRune("\n \"", rune(content[at[0]-1])) {
			return string(content[at[2]:at[3]])
		}
	}
	return ""
}

// hookPin is the tool's version among a hook's dependencies, or else the rev of the tool's own repository or mirror.
func hookPin(tool *Tool, repo, rev string, dependencies []string) string {
	for _, dependency := range dependencies {
		if rest, named := strings.CutPrefix(dependency, tool.packageName()); named && strings.IndexAny(rest, "@=") == 0 {
			if version := strings.TrimLeft(rest, "@= v"); version == Version(version) {
				return version
			}
			return ""
		}
	}
	name := strings.TrimPrefix(strings.ToLower(path.Base(repo)), "mirrors-")
	for _, suffix := range []string{".git", "-mirror", "-pre-commit", "-precommit", "-py"} {
		name = strings.TrimSuffix(name, suffix)
	}
	if name != tool.Name {
		return ""
	}
	return Version(rev)
}
