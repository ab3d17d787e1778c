package git

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/term"
)

const networkTime = 5 * time.Minute

// Target is a branch on a remote. Remote is "" if there is none.
type Target struct{ Remote, Branch string }

func (t Target) String() string { return t.Remote + "/" + t.Branch }

// Branch is the branch that is checked out, or "" on a detached HEAD.
func (r *Repo) Branch(ctx context.Context) (string, error) {
	ref, err := r.optional(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// Target is the branch's upstream, else the same name on origin.
func (r *Repo) Target(ctx context.Context, branch string) (Target, error) {
	out, err := r.Config(ctx, "-z", "--get-regexp", `^(branch\..*\.(remote|merge)|remote\.origin\.url)$`)
	config := map[string]string{}
	for _, entry := range fields(out) {
		key, value, _ := strings.Cut(entry, "\n")
		config[key] = value
	}
	remote, upstream := config["branch."+branch+".remote"], config["branch."+branch+".merge"]
	switch {
	case remote != "" && remote != "." && upstream != "":
		return Target{remote, strings.TrimPrefix(upstream, "refs/heads/")}, err
	case config["remote.origin.url"] != "":
		return Target{"origin", branch}, err
	}
	return Target{}, err
}

// interact runs a command that may ask for a password, which only a terminal may be asked.
func (r *Repo) interact(ctx context.Context, limit time.Duration, args ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("timed out after %s", limit))
	defer cancel()
	command := proc.Command{Args: args, Foreground: term.IsTerminal(os.Stdin)}
	if !command.Foreground {
		command.Env = append(command.Env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never")
	}
	return r.exec(ctx, command)
}

// Fetch returns the target's tip, or "" if the remote has no such branch.
func (r *Repo) Fetch(ctx context.Context, t Target) (string, error) {
	// With a pattern, a missing branch is no error, and so differs from a remote out of reach.
	tracking := "refs/remotes/" + t.String()
	if _, err := r.interact(ctx, networkTime, "fetch", "--quiet", "--prune", "--no-prune-tags", "--no-tags", "--no-write-fetch-head", "--no-auto-gc",
		"--no-recurse-submodules", "--", t.Remote, "+refs/heads/"+t.Branch+"*:"+tracking+"*"); err != nil {
		return "", err
	}
	return r.Commit(ctx, tracking)
}

// Push publishes exactly one commit and its history, never by force.
func (r *Repo) Push(ctx context.Context, t Target, commit string) error {
	_, err := r.interact(ctx, networkTime, "push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--", t.Remote, commit+":refs/heads/"+t.Branch)
	return err
}

// Clone makes a clone at dir. A relative url is read from r's top.
func (r *Repo) Clone(ctx context.Context, url, dir string) error {
	_, err := r.interact(ctx, networkTime, "clone", "--quiet", "--origin=origin", "--", url, dir)
	return err
}
