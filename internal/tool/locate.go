package tool

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/tool/hookenv"
)

// Copy is one installed copy of a tool.
type Copy struct {
	// Program is the binary's path, or "" if it is not installed.
	Program string
	// Lead goes before the tool's arguments, where Program only starts it: "exec", "rubocop".
	Lead []string
	// Environ holds the variables that it needs, such as a PATH with its interpreter.
	Environ []string
	// Origin words where it came from, if its path does not say.
	Origin string
	// OfHook is set if a hook runner built it, in an environment with the hook's dependencies.
	OfHook bool
	// Missed is the pin that it does not meet, if no copy does.
	Missed *Pin

	// chosen is set if the project's own manager picked it, and borrowed if it is the main checkout's.
	chosen, borrowed bool
	// behind is the file that Program starts, where that is known.
	behind string
	// unready says why a manager could not supply the tool.
	unready string

	// tool is nil if there is nothing to ask for a version: a user's own command may do anything with a flag.
	tool                *Tool
	dir                 string
	timeLimit           time.Duration
	version             string
	versionKnown, asked bool
}

// Installed is false too where Program is a manager or a shim that lacks the tool.
func (c *Copy) Installed() bool { return c.Program != "" && c.unready == "" }

// finder remembers what the search for copies learned, which many directories share.
type finder struct {
	stores  *hookenv.Stores
	copies  map[string]*Copy
	answers map[string]answer
	pins    map[[3]string]string
}

// Names are what the job's binary may be called.
func (j *Job) Names() []string {
	if j.Command.Program != "" {
		return []string{j.Command.Program}
	}
	return j.Tool.Binaries()
}

// locate picks the first copy that meets the project's pin, or else the first.
func (p *Planner) locate(job *Job) *Copy {
	if p.finder == nil {
		p.finder = &finder{hookenv.Open(p.search), map[string]*Copy{}, map[string]answer{}, map[[3]string]string{}}
	}
	if name := job.Names()[0]; filepath.IsAbs(name) || strings.Contains(name, "/") {
		return &Copy{Program: files.From(p.Top, name)}
	}
	var first, unready *Copy
	var pin *Pin
	for found := range p.finder.candidates(job) {
		if job.Tool.Launch != nil && found.unready == "" {
			found.unready = job.Tool.Launch(job.Search, found)
		}
		if found.unready != "" {
			unready = cmp.Or(unready, found)
			continue
		}
		found = p.finder.share(found, job)
		if first == nil && !found.chosen && found.tool != nil {
			pin = p.finder.pin(job)
		}
		// A package that wraps a binary is pinned by its own numbers.
		if pin == nil || pin.metBy(found.Version()) || pin.metBy(found.recorded()) || first == nil && found.Version() == "" {
			return found
		}
		first = cmp.Or(first, found)
	}
	switch {
	case first != nil:
		other := *first
		other.Missed = pin
		return &other
	case unready != nil:
		job.Obstacle = unready.unready
		return unready
	}
	return &Copy{}
}

// share returns the one Copy for all jobs that run this program, so that its version is looked up once.
func (f *finder) share(found *Copy, job *Job) *Copy {
	found.dir, found.timeLimit = job.Dir, job.timeLimit
	if job.Command.Program == "" {
		found.tool = job.Tool
	}
	key := job.Tool.Name + found.Origin + found.Stamp()
	f.copies[key] = cmp.Or(f.copies[key], found)
	return f.copies[key]
}

// candidates yields the job's copies, beginning with the one that the project would run.
func (f *finder) candidates(job *Job) iter.Seq[*Copy] {
	return func(yield func(*Copy) bool) {
		if job.Tool.Dependency {
			if own := dependency(job); own != nil {
				yield(own)
			}
			return
		}
		if built := f.built(job); built != nil && !yield(built) {
			return
		}
		for _, name := range job.Names() {
			// The project's managers come after what is installed in the project itself.
			managers := []func(*Job, string) *Copy{f.fromYarn, f.fromGo, f.fromBundler, f.fromMise}
			managed := func() bool {
				for ; len(managers) > 0; managers = managers[1:] {
					if found := managers[0](job, name); found != nil && !yield(found) {
						return false
					}
				}
				return true
			}
			for path, origin := range job.Search.Binaries(job.From, name) {
				if origin != configdetect.InProject && !managed() {
					return
				}
				// Any other toolchain's copy is not the one that cargo would run.
				if rustup := rustupBehind(job, path); rustup != "" {
					yield(f.fromRustup(job, rustup, path, name))
					return
				}
				if !yield(f.installed(job, path, name, origin)) {
					return
				}
			}
			if !managed() {
				return
			}
		}
	}
}

// dependency is the copy that the project's package manager has installed, or nil.
func dependency(job *Job) *Copy {
	for path, origin := range job.Search.Binaries(job.From, job.Names()[0]) {
		if origin == configdetect.InProject {
			return &Copy{Program: path, chosen: true}
		}
	}
	if pnp := job.Search.File(job.From, ".pnp.cjs"); pnp != "" {
		return &Copy{Program: pnp, unready: "Yarn Plug'n'Play finds no packages for a copy of the work tree"}
	}
	return nil
}

// built is the copy that pre-commit or prek made for the job's hook.
func (f *finder) built(job *Job) *Copy {
	hook := job.Hook
	if hook == nil || hook.Repo == "" {
		return nil
	}
	for env := range f.stores.Built(hookenv.Hook{ID: hook.ID, Repo: hook.Repo, Rev: hook.Rev, Dependencies: hook.Dependencies}) {
		for _, name := range job.Names() {
			for _, dir := range env.Path {
				if _, own := files.Below(env.Dir, dir); own && job.Search.Program(dir, name) != "" {
					return &Copy{
						Program: job.Search.Program(dir, name), OfHook: true, chosen: true,
						Origin: strings.TrimSpace(env.Builder + "'s environment for the hook " + hook.ID + " " + hook.Rev),
						// A config finds the hook's plugins through NODE_PATH.
						Environ: []string{pathWith(env.Path...), "NODE_PATH=" + filepath.Join(env.Dir, "lib", "node_modules")},
					}
				}
			}
		}
	}
	return nil
}

func (f *finder) installed(job *Job, path, name string, origin configdetect.Origin) *Copy {
	if mise := files.Real(path); filepath.Base(mise) == "mise" && name != "mise" {
		return f.askMise(job, mise, name)
	}
	found := &Copy{Program: cmp.Or(job.Search.Behind(path, job.Tool.Package, job.Tool.Native...), path)}
	switch origin {
	case configdetect.InMainCheckout:
		found.Origin, found.borrowed = "the main checkout", true
	case configdetect.InActiveEnv:
		found.Origin = "the active environment"
	}
	// A conda environment has its own node, go or cargo.
	if bin := filepath.Dir(path); origin != configdetect.OnPath && files.IsDir(filepath.Join(bin, "..", "conda-meta")) {
		found.Environ = []string{pathWith(bin)}
	}
	return found
}

func pathWith(dirs ...string) string {
	return "PATH=" + strings.Join(slices.Concat(dirs, filepath.SplitList(os.Getenv("PATH"))), string(filepath.ListSeparator))
}
