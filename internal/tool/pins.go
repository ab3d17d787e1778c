package tool

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool/precommit"
)

// Find returns the exact version pinned nearest to the job's files, and the file that pins it.
func Find(job *Job) (version, source string) {
	name := job.Tool.packageName()
	// These files are searched as text: in each, a pin has one fixed spelling.
	spellings := [][2]string{
		{"uv.lock poetry.lock", `name = "NAME"\s+version = "`},
		{"pyproject.toml requirements.txt requirements-dev.txt dev-requirements.txt", `(?im)(?:^|["'])NAME(?:\[\w+\])? *== *`},
		{".tool-versions", `(?m)^NAME\s+`},
	}
	for dir := range job.Search.Upward(job.From) {
		for _, key := range [][2]string{
			{"package-lock.json", "packages.node_modules/" + name + ".version"}, {"package.json", "devDependencies." + name}, {"package.json", "dependencies." + name},
		} {
			config, _ := job.Search.Config(dir, configdetect.Candidate{Name: key[0]})
			if pin := config.Text(key[1]); pin != "" && pin == Version(pin) && config.Dir() == dir {
				return pin, config.Path
			}
		}
		for _, spelling := range spellings {
			pattern := regexp.MustCompile(strings.Replace(spelling[1], "NAME", regexp.QuoteMeta(name), 1) + "(" + dotted + ")")
			for file := range strings.FieldsSeq(spelling[0]) {
				if match := pattern.FindSubmatch(job.Search.Read(filepath.Join(dir, file))); match != nil {
					return string(match[1]), filepath.Join(dir, file)
				}
			}
		}
	}
	// The rev of a repository of assorted hooks is no tool's version.
	if job.Hook != nil && strings.Contains(job.Hook.Repo, job.Tool.Name) {
		return Version(job.Hook.Rev), precommit.FileName
	}
	return "", ""
}
