package tool

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/tool/precommit"
)

func (c *Chooser) newJob(tool *Tool, key jobKey) (job *Job, err error) {
	job = &Job{Tool: tool, Command: key.command, Hook: key.hook}
	job.Setup = Setup{Search: c.search, From: key.dir, Dir: cmp.Or(c.top, key.dir)}
	enabled := c.switched(tool)
	if enabled != nil && !*enabled {
		job.Off, job.Why = true, "switched off in "+settings.FileName
		return job, nil
	}
	if job.Config, err = c.search.Config(key.dir, tool.Configs...); err != nil {
		return nil, err
	}
	if job.Licence, job.Why = licence(job, enabled != nil); job.Licence == None {
		return job, nil
	}
	if job.Hook != nil {
		job.Flags = job.Hook.Flags(tool.Binaries(), slices.Concat(job.Command.Drop, job.Command.Verbs))
	}
	// The paths in a hook's flags are meant from the top.
	if job.Config != nil && len(job.Flags) == 0 {
		job.Dir = job.Config.Dir()
	}
	if job.Command.Tune != nil {
		job.Command.Tune(&job.Setup)
	}
	job.Program = c.locate(job)
	return job, nil
}

// switched is the tool's "enabled" setting. Describing a tool enables it.
func (c *Chooser) switched(tool *Tool) *bool {
	for name, entry := range c.settings.Tools {
		if strings.EqualFold(name, tool.Name) {
			if entry.Enabled == nil && len(entry.Format)+len(entry.Lint) > 0 {
				return new(true)
			}
			return entry.Enabled
		}
	}
	return nil
}

func licence(job *Job, enabled bool) (Licence, string) {
	wanted := job.Config != nil && (job.Command.Wanted == nil || job.Command.Wanted(&job.Setup))
	switch {
	case enabled:
		return Enabled, "enabled in " + settings.FileName
	case wanted && !job.Formats():
		return OptIn, "configured"
	case wanted && job.Config.OptsIn():
		return OptIn, "opted in to by its config"
	case job.Hook != nil:
		return Hooked, "run by " + precommit.FileName
	case job.Tool.Convention && job.Formats():
		return Standard, "the language's standard formatter"
	case job.Config != nil && !job.Formats():
		return None, "its config does not ask for linting"
	case job.Config != nil:
		return None, "its config does not opt in to formatting"
	}
	return None, "not configured"
}

// Names are what the job's binary may be called.
func (j *Job) Names() []string {
	if j.Command.Program != "" {
		return []string{j.Command.Program}
	}
	return j.Tool.Binaries()
}

func (c *Chooser) locate(job *Job) string {
	for _, name := range job.Names() {
		if filepath.IsAbs(name) {
			return name
		} else if strings.Contains(name, "/") {
			return filepath.Join(c.top, name)
		} else if path := c.search.Binary(job.From, name); path != "" {
			return cmp.Or(c.search.Behind(path, job.Tool.Package, job.Tool.Native...), path)
		}
	}
	return ""
}

// ArgsFor is the command line that reads the one file at path.
func (j *Job) ArgsFor(path string) []string {
	own := slices.Clone(j.Command.Stdin)
	for i := range own {
		own[i] = strings.ReplaceAll(own[i], "{file}", path)
	}
	if j.FlagsFor != nil {
		own = append(j.FlagsFor(path), own...)
	}
	return slices.Concat(j.Command.Args, j.Flags, own, j.Tail)
}

// BatchArgs is the command line that reads the operands from disk.
func (j *Job) BatchArgs(operands []string) []string {
	return slices.Concat(j.Command.Args, j.Flags, j.Command.Batch, operands, j.Tail)
}

// Identity is equal for jobs that run the same way, and so can share a batch.
func (j *Job) Identity() string {
	return strings.Join(slices.Concat([]string{j.Tool.Name, j.Program, j.Dir}, j.Env, j.BatchArgs(nil)), "\x00")
}
