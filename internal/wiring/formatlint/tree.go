package formatlint

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/tool"
	"github.com/handrail/handrail/internal/tool/builtin"
)

// tree is a work tree and the files of it that this run judges. The files
// outside git share one with no repo.
type tree struct {
	top      string
	repo     *git.Repo
	settings settings.Settings
	// chooser is nil if the settings are broken.
	chooser *tool.Chooser
	// since is the commit that changes are judged against, if not HEAD.
	since string
	files []*file
	fresh []*fresh
}

// scope is how much of a file is judged.
type scope int

const (
	change scope = iota
	whole
	changeElseWhole
)

// file is one file to judge.
type file struct {
	path, rel string
	tree      *tree
	scope     scope
	// named files were typed by a person, who wants to know why nothing happened.
	named bool
	// info is the file on disk when the run began.
	info fs.FileInfo
	// staged is set if the index's version is judged, not the one on disk.
	staged *entry
	jobs   []*tool.Job
}

func (r *run) treeAt(top string) *tree {
	if at := slices.IndexFunc(r.trees, func(t *tree) bool { return t.top == top }); at >= 0 {
		return r.trees[at]
	}
	t := &tree{top: top, settings: settings.Default()}
	r.trees = append(r.trees, t)
	var warnings []string
	if top != "" {
		var err error
		t.repo = git.Open(top)
		if t.settings, warnings, err = settings.Load(top); err != nil {
			r.note(badInput, "", "%v", err)
			return t
		}
	}
	chooser, toolWarnings := tool.New(&r.search, top, t.settings, builtin.With)
	t.chooser = chooser
	for _, warning := range append(warnings, toolWarnings...) {
		r.noteOnce(remark, warning)
	}
	if r.framework {
		skipped := strings.Split(strings.ReplaceAll(os.Getenv("SKIP"), " ", ""), ",")
		chooser.RunByFramework = func(id string) bool { return !slices.Contains(skipped, id) }
	}
	return t
}

// state is where the tree's caches go.
func (t *tree) state() state.Dir {
	if t.repo == nil {
		return state.InCache()
	}
	return state.InGit(t.repo.Dir)
}

func (t *tree) scratch() string { return state.Scratch(t.repo.Dir) }

// locate finds the tree of the file at path, whose directory has no links.
func (r *run) locate(path string) *file {
	return r.treeAt(r.search.Top(filepath.Dir(path))).file(path)
}

func (t *tree) file(path string) *file {
	f := &file{path: path, rel: filepath.ToSlash(path), tree: t}
	if f.tree.repo != nil {
		f.rel, _ = files.Below(f.tree.top, path)
	}
	f.info, _ = os.Lstat(path)
	return f
}

// offLimits says why no tool may see the file.
func (f *file) offLimits() string {
	switch {
	case f.tree.settings.Exclude.Match(f.rel):
		return "it is excluded in " + settings.FileName
	case f.staged != nil:
	case f.info == nil:
		return "it does not exist"
	case f.info.Mode()&fs.ModeSymlink != 0:
		return "it is a symbolic link"
	case !f.info.Mode().IsRegular():
		return "it is not a regular file"
	case strings.HasPrefix(f.rel, ".git/"):
		return "it is inside the git directory"
	}
	return ""
}

func (f *file) plan() (tool.Plan, error) {
	return f.tree.chooser.Plan(f.path, f.rel, files.ScriptStart(f.path))
}

// admit gives the file its jobs and, if it has any, a place in its tree.
func (r *run) admit(f *file) {
	if f.tree.chooser == nil {
		return
	}
	if reason := f.offLimits(); reason != "" {
		r.leave(f, reason)
		return
	}
	plan, err := f.plan()
	if err != nil {
		r.note(badInput, "", "%v", err)
		return
	}
	if !slices.ContainsFunc(plan.Jobs, (*tool.Job).Formats) {
		r.leave(f, noFormatter(plan))
	}
	for _, job := range plan.Jobs {
		switch {
		case job.Formats() && f.tree.repo == nil:
			r.leave(f, "it is outside git, where a change could not be undone")
		case job.Program == "" && job.Licence == tool.Standard && job.Config == nil:
			r.leave(f, job.Tool.Name+" is not installed")
		case job.Program == "":
			r.noteOnce(gap, job.Tool.Name+" is configured but not installed: there is no "+job.Names()[0]+
				" in node_modules/.bin, a virtual environment or PATH")
		case job.Obstacle != "":
			r.noteOnce(gap, "not "+pastTense(job)+": "+job.Tool.Name+": "+job.Obstacle)
		case f.info != nil && f.info.Size() > files.Limit:
			r.note(gap, f.path, "skipped: %v", files.TooLarge("it", files.Limit))
		default:
			f.jobs = append(f.jobs, job)
		}
	}
	if f.jobs != nil {
		f.tree.files = append(f.tree.files, f)
	}
}

const howToOptIn = "to opt in, run format-and-lint --init"

func noFormatter(plan tool.Plan) string {
	reason := "no formatter handles this kind of file; [tools.NAME] in " + settings.FileName + " adds one"
	for _, pass := range plan.Passed {
		if pass.Formats() && pass.Licence != tool.None {
			return pass.Tool.Name + ": " + pass.Reason
		} else if pass.Formats() {
			reason = "the repository has not opted in to a formatter; " + howToOptIn
		}
	}
	return reason
}

func pastTense(job *tool.Job) string {
	if job.Formats() {
		return "formatted"
	}
	return "linted"
}
