// Package git is the only place that speaks git. Paths are relative to the top
// of the work tree, with forward slashes.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/text"
)

// Repo is one work tree.
type Repo struct {
	Top string
	// Dir is this work tree's own git directory.
	Dir string
	// Index is the index file to use, if not the work tree's own.
	Index string

	env    []string
	prefix string
	// only limits what counts as staged to these pathspecs, read from onlyIn.
	only   []string
	onlyIn string
}

// ErrNoRepo means that a directory is in no work tree.
var ErrNoRepo = errors.New("not inside a git work tree")

// Open returns the work tree whose top is given. It starts no process.
func Open(top string) *Repo {
	dir := filepath.Join(top, ".git")
	if link, err := files.Read(dir); err == nil {
		dir = files.From(top, strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")))
	}
	return &Repo{Top: top, Dir: dir}
}

// Current returns the work tree that git would use here, with the index that
// it handed to a hook.
func Current() (*Repo, error) {
	cwd, err := files.WorkDir()
	if err != nil {
		return nil, err
	}
	top := files.WorkTreeTop(cwd)
	repo := Open(top)
	if dir := os.Getenv("GIT_DIR"); dir != "" && (top == "" || files.Real(files.From(cwd, dir)) != files.Real(repo.Dir)) {
		repo = &Repo{Top: files.Real(files.From(cwd, cmp.Or(os.Getenv("GIT_WORK_TREE"), "."))), Dir: files.From(cwd, dir)}
		repo.env = []string{"GIT_DIR=" + repo.Dir, "GIT_WORK_TREE=" + repo.Top}
	} else if top == "" {
		return nil, ErrNoRepo
	}
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		repo.Index = files.From(repo.Top, index)
	}
	return repo, nil
}

// IsLinkedWorktree reports whether dir is the top of one. A submodule is not.
func IsLinkedWorktree(dir string) bool {
	return files.Exists(filepath.Join(dir, ".git")) && Open(dir).has("commondir")
}

// CommonDir is the git directory that all linked worktrees share.
func (r *Repo) CommonDir() string {
	return files.From(r.Dir, r.own("commondir"))
}

// In is the same work tree, with pathspecs read from the directory prefix.
func (r *Repo) In(prefix string) *Repo {
	inside := *r
	inside.prefix = prefix
	return &inside
}

// WithIndex is the same work tree with another index file; "" is its own.
func (r *Repo) WithIndex(index string) *Repo {
	other := *r
	other.Index = index
	return &other
}

// Path makes a path absolute.
func (r *Repo) Path(rel string) string { return filepath.Join(r.Top, filepath.FromSlash(rel)) }

// Paths is Path for many.
func (r *Repo) Paths(rels []string) []string {
	paths := make([]string, len(rels))
	for i, rel := range rels {
		paths[i] = r.Path(rel)
	}
	return paths
}

// failure is a git command that exited with an error.
type failure struct {
	verb string
	proc.Result
}

func (f *failure) Error() string {
	return fmt.Sprintf("git %s: %s", f.verb, text.Gist(cmp.Or(f.Stderr, f.Stdout, f.State)))
}

// exitedWith tells git's "no" from its "cannot".
func exitedWith(err error, code int) bool {
	failed, ok := errors.AsType[*failure](err)
	return ok && failed.Code == code
}

func (r *Repo) run(ctx context.Context, args ...string) (string, error) {
	return r.exec(ctx, proc.Command{Args: args})
}

func (r *Repo) feed(ctx context.Context, stdin string, args ...string) (string, error) {
	return r.exec(ctx, proc.Command{Args: args, Stdin: stdin})
}

// line runs a command whose answer is one line.
func (r *Repo) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.run(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// optional is line for a command that exits 1 to say "none".
func (r *Repo) optional(ctx context.Context, args ...string) (string, error) {
	out, err := r.line(ctx, args...)
	if exitedWith(err, 1) {
		return "", nil
	}
	return out, err
}

func (r *Repo) exec(ctx context.Context, command proc.Command) (string, error) {
	verb := command.Args[0]
	for i := 0; verb == "-c"; i += 2 {
		verb = command.Args[i+2]
	}
	command.Path, command.Dir, command.Graceful = "git", r.Path(r.prefix), true
	command.Env = slices.Concat(command.Env, r.env, []string{"GIT_OPTIONAL_LOCKS=0"})
	if r.Index != "" {
		command.Env = append(command.Env, "GIT_INDEX_FILE="+r.Index)
	}
	result, err := proc.Run(ctx, command)
	if err != nil {
		return "", fmt.Errorf("git %s %w", verb, err)
	}
	if result.Code != 0 {
		return result.Stdout, &failure{verb, result}
	}
	return result.Stdout, nil
}

// fields splits the output of a command run with -z.
func fields(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}

// narrowTo is literal for a few paths. For many it is none at all, since a list of everything is then the cheaper.
func narrowTo(paths []string) []string {
	if len(paths) > 50 {
		return nil
	}
	return literal(paths...)
}

// literal turns paths into pathspecs that match only themselves.
func literal(paths ...string) []string {
	specs := make([]string, len(paths))
	for i, path := range paths {
		specs[i] = ":(literal)" + path
	}
	return specs
}

// WithEnv is the same work tree, with more variables for its commands.
func (r *Repo) WithEnv(env ...string) *Repo {
	other := *r
	other.env = slices.Concat(r.env, env)
	return &other
}
