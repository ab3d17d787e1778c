package bench

import (
	"fmt"
	"path"
	"path/filepath"

	"github.com/handrail/handrail/internal/testbed"
)

// configurePeers has each runner format and then lint, as its own docs suggest.
func configurePeers(repo *testbed.Repo, l language) {
	extension, lintFiles := path.Ext(l.file), map[bool]string{true: " {staged_files}"}[l.perFile]
	repo.Write("lefthook.yml", fmt.Sprintf("no_auto_install: true\npre-commit:\n  jobs:\n  - {glob: '*%s', run: '%s {staged_files}', stage_fixed: true}\n  - {glob: '*%[1]s', run: '%[3]s%s'}\n",
		extension, l.format, l.lint, lintFiles))
	repo.Write(".pre-commit-config.yaml", fmt.Sprintf("repos:\n- repo: local\n  hooks:\n"+
		"  - {id: format, name: format, language: system, files: '\\%s$', require_serial: true, entry: %s}\n"+
		"  - {id: lint, name: lint, language: system, files: '\\%[1]s$', require_serial: true, entry: %[3]s, pass_filenames: %t}\n", extension, l.format, l.lint, l.perFile))
	repo.Write(".lintstagedrc", fmt.Sprintf(`{"*%s": [%q, %q]}`, extension, l.format, l.lint))
}

// prek is the native binary, without the start-up of its npm shim.
func prek(repo *testbed.Repo) string {
	found, _ := filepath.Glob(testbed.Tools() + "/npm/node_modules/@j178/prek-*/prek")
	if len(found) == 0 {
		repo.T.Fatal("BLOCKED: prek is not installed; bench/run installs it")
	}
	return found[0]
}

// peers run on one file or, with none, on what is staged.
func peers(repo *testbed.Repo, file string) []contender {
	one, several := "", ""
	if file != "" {
		one, several = " --no-stage-fixed --file "+file, " --files "+file
	}
	return []contender{running(repo, "lefthook run pre-commit"+one), running(repo, prek(repo)+" run"+several), running(repo, "pre-commit run"+several)}
}
