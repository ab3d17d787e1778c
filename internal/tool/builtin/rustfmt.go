package builtin

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

const noRustupDownloads = "RUSTUP_AUTO_INSTALL=0"

// rustfmt has no batch: given paths, it goes on into their child modules.
var rustfmt = tool.Tool{
	Name:       "rustfmt",
	Oldest:     "1.0.0",
	Files:      []string{"*.rs"},
	Configs:    named(".rustfmt.toml", "rustfmt.toml"),
	Convention: true,
	Format: &tool.Command{
		Stdin: []string{"--emit", "stdout"},
		Hooks: []string{"rustfmt"},
		Drop:  []string{"--emit=", "--edition=", "--config-path=", "--backup", "-l"},
		Tune: func(s *tool.Setup) {
			config := os.DevNull
			if s.Config != nil {
				config = s.Config.Path
				s.Ignores = ignoring(s, s.Config.Dir(), s.Config.Strings("ignore"))
			}
			s.Dir, s.Env = s.From, []string{noRustupDownloads}
			s.Flags = append(s.Flags, "--config-path", config, "--edition", rustEdition(s))
			lineEndsAt(s, "newline_style")
			if option := nightlyOption(s.Config); option != "" && s.Program != "" && !isNightly(s) {
				s.Obstacle = filepath.Base(config) + " sets " + option + ", which only a nightly rustfmt applies; set RUSTUP_TOOLCHAIN=nightly to use one"
			}
		},
	},
}

// stableOptions are those that a stable rustfmt applies, those that change no layout, and "ignore", which we apply.
const stableOptions = "max_width hard_tabs tab_spaces newline_style use_small_heuristics fn_call_width attr_fn_like_width struct_lit_width struct_variant_width " +
	"array_width chain_width single_line_if_else_max_width single_line_let_else_max_width reorder_imports reorder_modules remove_nested_parens " +
	"short_array_element_width_threshold match_arm_leading_pipes fn_params_layout fn_args_layout match_block_trailing_comma edition style_edition merge_derives " +
	"use_try_shorthand use_field_init_shorthand force_explicit_abi disable_all_formatting print_misformatted_file_names " +
	"unstable_features required_version color error_on_line_overflow error_on_unformatted show_parse_errors hide_parse_errors report_todo report_fixme ignore"

// nightlyOption names an option that a stable rustfmt would pass over, and so undo the project's layout.
func nightlyOption(config *configdetect.Config) string {
	options, _ := config.Value("").(map[string]any)
	for _, option := range slices.Sorted(maps.Keys(options)) {
		if !text.Among(option, stableOptions) {
			return option
		}
	}
	return ""
}

// nightlies remembers by program and by the file that tells rustup which toolchain to start.
var nightlies sync.Map

func isNightly(s *tool.Setup) bool {
	key := [2]string{s.Program, s.Search.File(s.From, "rust-toolchain", "rust-toolchain.toml")}
	nightly, known := nightlies.Load(key)
	if !known {
		ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
		defer cancel()
		result, err := proc.Run(ctx, proc.Command{Path: s.Program, Args: append(slices.Clone(s.Lead), "--version"), Dir: s.Dir, Env: s.Env})
		debug.Dropped("asking for rustfmt's channel", err)
		nightly, _ = nightlies.LoadOrStore(key, strings.Contains(result.Stdout, "-nightly"))
	}
	return nightly == true
}

var cargoPackage = configdetect.Candidate{Name: "Cargo.toml", Section: "package"}

// rustEdition is the edition that cargo would pass.
func rustEdition(s *tool.Setup) string {
	crate := nearest(s, s.From, cargoPackage)
	switch {
	case crate == nil:
		return cmp.Or(s.Config.Text("edition"), "2021")
	case crate.Value("edition.workspace") == true:
		workspace := nearest(s, filepath.Join(crate.Dir(), crate.Text("workspace")), configdetect.Candidate{Name: "Cargo.toml", Section: "workspace"})
		return cmp.Or(workspace.Text("package.edition"), "2021")
	}
	return cmp.Or(crate.Text("edition"), "2015")
}
