package testbed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// killer stands in for git. It counts the moments before and after each git
// command that the victim starts, and at the chosen one kills the victim.
const killer = `#!/bin/sh
[ "$(ps -o comm= -p $PPID)" = "$VICTIM" ] || exec "$REAL_GIT" "$@"
moment() {
	echo >>"$MOMENTS"
	[ "$(wc -l <"$MOMENTS")" -lt "$KILL_AT" ] || { kill -9 $PPID; exit 1; }
}
moment
"$REAL_GIT" "$@"
code=$?
moment
exit $code
`

// KillAtEachStep calls try again and again, with an environment in which the
// program victim is killed one step later each time, until it gets through.
// It returns the number of steps. git puts itself first on its hooks' PATH, so
// $DOOMED_HOOKS holds a pre-commit hook that undoes that.
func (r *Repo) KillAtEachStep(victim string, try func(step int, doomed *Repo)) (steps int) {
	dir := filepath.Join(r.Home, "killer")
	realGit, err := exec.LookPath("git")
	r.check(err)
	path := strings.Join([]string{dir, Bin, os.Getenv("PATH")}, string(filepath.ListSeparator))
	r.Write(dir+"/git", killer)
	r.Write(dir+"/pre-commit", "#!/bin/sh\nPATH='"+path+"' exec format-and-lint --staged\n")
	for step := 1; ; step++ {
		moments := fmt.Sprint(dir, "/moments", step)
		r.Write(moments, "")
		try(step, r.With("PATH="+path, "VICTIM="+victim, "REAL_GIT="+realGit, "DOOMED_HOOKS="+dir, "MOMENTS="+moments, fmt.Sprint("KILL_AT=", step)))
		if len(r.Read(moments)) < step {
			return step - 1
		}
	}
}
