package git

import (
	"context"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/shell"
)

// Rehearse does to the index what the command would, and nothing to any file or
// ref. A path that the command line has yet to create is passed over.
func (r *Repo) Rehearse(ctx context.Context, command shell.Git) {
	var args []string
	switch {
	case command.Has("-n", "--dry-run", "-N", "--intent-to-add", "-p", "--patch", "-i", "--interactive", "--pathspec-from-file", "--soft"):
		return
	case command.Verb == "add" || command.Verb == "stage":
		if args = []string{"add", "--all"}; command.Has("-u", "--update") {
			args[1] = "--update"
		}
	case command.Verb == "rm":
		args = []string{"rm", "--cached", "-r", "--force", "--quiet"}
	case command.Verb == "mv":
		args, command.Operands = []string{"rm", "--cached", "-r", "--force", "--quiet"}, command.Operands[:max(len(command.Operands), 1)-1]
	case command.Verb == "reset" || command.Verb == "restore" && command.Has("--staged", "-S"):
		if args = []string{"restore", "--staged"}; len(command.Operands) == 0 || len(command.Operands) == 1 && command.Operands[0] == "HEAD" {
			command.Operands = []string{":/"}
		}
	default:
		return
	}
	_, err := r.run(ctx, append(append(args, "--"), command.Operands...)...)
	// One pathspec that matches nothing stops git from acting on the others.
	if debug.Dropped("rehearsing a command", err); err != nil && len(command.Operands) > 1 {
		for _, spec := range command.Operands {
			_, err := r.run(ctx, append(args, "--", spec)...)
			debug.Dropped("rehearsing a command on one path", err)
		}
	}
}
