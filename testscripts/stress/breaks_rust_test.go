package stress

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// TestBreaksInRust makes one workspace of regex, nom, itertools and the crates that they use.
func TestBreaksInRust(t *testing.T) {
	if os.Getenv("BREAKS") == "" {
		t.Skip("takes many minutes: BREAKS=3 runs it")
	}
	testbed.Slow(t)
	t.Parallel()
	testbed.Need(t, "cargo")
	repo := testbed.NewRepo(t)
	for _, crate := range []struct {
		name, edition, features, uses string
		// tested is set where the tests are quick, and need no further crate.
		tested bool
	}{
		{"memchr", "2018", "std", "", false},
		{"aho-corasick", "2018", "std", "memchr", false},
		{"regex-syntax", "2018", "unicode-perl unicode-case", "", false},
		{"regex", "2018", "std perf-literal perf-dfa perf-cache", "aho-corasick memchr regex-syntax", false},
		{"minimal-lexical", "2018", "std", "", true},
		{"nom", "2018", "std alloc", "memchr minimal-lexical", false},
		{"either", "2015", "use_std", "", true},
		{"itertools", "2018", "use_std use_alloc", "either", false},
	} {
		sources, _ := filepath.Glob(filepath.Join(testbed.Tools(), "slow-crates/usr/share/cargo/registry", crate.name+"-[0-9]*"))
		if sources == nil {
			t.Skip("BLOCKED: Debian's crates are not installed; SLOW=1 scripts/test installs them on Debian 12")
		}
		features := strings.Fields(crate.features)
		manifest := fmt.Sprintf("[package]\nname = %q\nedition = %q\n\n[lib]\ntest = %t\nbench = false\n\n[features]\ndefault = ['%s']\n%s = []\n\n[dependencies]\n",
			crate.name, crate.edition, crate.tested, strings.Join(features, "', '"), strings.Join(features, " = []\n"))
		for name := range strings.FieldsSeq(crate.uses) {
			manifest += fmt.Sprintf("%s = { path = '../%[1]s' }\n", name)
		}
		repo.Write("crates/"+crate.name+"/Cargo.toml", manifest)
		repo.Must("sh", "-c", `cp -R "$0/src" "$1" && { [ ! -d "$0/doc" ] || cp -R "$0/doc" "$1"; }`, sources[0], "crates/"+crate.name)
	}
	repo.Write("Cargo.toml", "[workspace]\nmembers = ['crates/*']\nresolver = '2'\n")
	repo.Write(".gitignore", "/target\n")
	repo.Must("cargo", "generate-lockfile", "--offline")
	// A target with an error is compiled afresh at every run, so the old ones are in small crates' tests.
	for _, name := range []string{"either/src/lib.rs", "minimal-lexical/src/mask.rs", "minimal-lexical/src/rounding.rs"} {
		repo.Write("crates/"+name, repo.Read("crates/"+name)+"\n#[cfg(test)]\nfn _old() -> u8 {\n    \"old\"\n}\n")
	}
	repo.Write(".cargo/config.toml", "build.rustflags = ['--cap-lints=allow']\n")
	expectBreaksReachTheirAuthors(t, realProject{
		repo: repo, sources: []string{"*.rs"},
		checker:   "cargo check --workspace --all-targets --keep-going --offline --message-format=short 2>&1 | sort -u",
		errorLine: `^(?P<path>\S+\.rs):\d+:\d+: error(?P<message>.+)$`,
		breaking: []rewrite{
			{`^(pub(?:\(crate\))? fn )(?P<name>\w+_\w+)\(`, "${1}${name}(_added: bool, "},
			{`^(\s*pub(?:\(crate\))? fn )(?P<name>\w{8,})([(<])`, "${1}${name}_renamed${3}"},
			{`^(\s*pub(?:\(crate\))? fn (?P<name>\w{8,})\(&self)\)`, "${1}, _added: bool)"},
			{`^(pub (?:struct|enum) )(?P<name>\w+)`, "${1}${name}Renamed"},
		},
		harmless: []rewrite{
			{`^\s*(pub )?fn .*\{$`, "$0\n    // A remark.\n    let _ = 0;"},
			{`^\s*/// [A-Z].*[a-z]$`, "$0, in short"},
		},
	})
}
