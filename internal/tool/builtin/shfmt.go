package builtin

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/editorconfig/editorconfig-core-go/v2"

	"github.com/handrail/handrail/internal/tool"
)

var shfmt = tool.Tool{
	Name:         "shfmt",
	Oldest:       "3.2.0",
	Files:        []string{"*.{sh,bash,mksh,bats}"},
	Interpreters: []string{"sh", "bash", "dash", "mksh", "bats"},
	Configs:      optIns(".editorconfig"),
	Format: &tool.Command{
		Stdin:  []string{"--filename", "{file}"},
		Batch:  []string{"-l"},
		Codes:  []int{1},
		Wanted: editorConfigNamesShfmt,
		Hooks:  []string{"shfmt", "shfmt-src", "shfmt-docker"},
		Drop:   []string{"-w", "-l", "-d", "--list"},
		Valued: []string{"-ln", "-i"},
		Tune: func(s *tool.Setup) {
			property := editorConfig(s)
			s.Ignores = func(path string) bool { return property(path, "ignore") == "true" }
		},
	},
}

// editorConfigNamesShfmt looks for a key that only shfmt reads, since most
// .editorconfig files were written for editors.
func editorConfigNamesShfmt(s *tool.Setup) bool {
	keys := []string{"shell_variant", "simplify", "binary_next_line", "switch_case_indent", "space_redirects", "keep_padding", "function_next_line", "minify"}
	for dir := range s.Search.Upward(s.From) {
		config, _, err := editorconfig.ParseGraceful(bytes.NewReader(s.Search.Read(filepath.Join(dir, ".editorconfig"))))
		if err != nil {
			continue
		}
		for _, section := range config.Definitions {
			if slices.ContainsFunc(keys, func(key string) bool { return section.Raw[key] != "" }) {
				return true
			}
		}
		if config.Root {
			break
		}
	}
	return false
}
