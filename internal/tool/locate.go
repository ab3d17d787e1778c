package tool

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"
)

// Copy is one installed copy of a tool.
type Copy struct {
	// Program is the binary's path, or "" if it is not installed.
	Program string
	// Lead goes before the tool's arguments, where Program only starts it: "tool", "staticcheck".
	Lead []string

	// tool is nil if there is nothing to ask for a version: a user's own command may do anything with a flag.
	tool      *Tool
	dir       string
	timeLimit time.Duration
	// chosenBy are the files that tell Program which copy to start, and locked is the version that they give.
	chosenBy []string
	locked   string

	version             string
	versionKnown, asked bool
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
			found := &Copy{Program: cmp.Or(p.search.Behind(path, job.Tool.Package, job.Tool.Native...), path), dir: job.Dir, timeLimit: job.timeLimit}
			if job.Command.Program == "" {
				found.tool = job.Tool
			}
			return found
		}
	}
	return &Copy{}
}
