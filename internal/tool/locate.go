package tool

import (
	"cmp"
	"path/filepath"
	"strings"
)

// Copy is one installed copy of a tool.
type Copy struct {
	// Program is the binary's path, or "" if it is not installed.
	Program string
	// Lead goes before the tool's arguments, where Program only starts it: "tool", "staticcheck".
	Lead []string
}

// Names are what the job's binary may be called.
func (j *Job) Names() []string {
	if j.Command.Program != "" {
		return []string{j.Command.Program}
	}
	return j.Tool.Binaries()
}

func (p *Planner) locate(job *Job) *Copy {
	for _, name := range job.Names() {
		if filepath.IsAbs(name) {
			return &Copy{Program: name}
		} else if strings.Contains(name, "/") {
			return &Copy{Program: filepath.Join(p.Top, name)}
		} else if path := p.search.Binary(job.From, name); path != "" {
			return &Copy{Program: cmp.Or(p.search.Behind(path, job.Tool.Package, job.Tool.Native...), path)}
		}
	}
	return &Copy{}
}
