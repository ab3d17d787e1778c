package builtin

import (
	"regexp"
	"slices"

	"github.com/handrail/handrail/configdetect/input"
	"github.com/handrail/handrail/internal/tool"
)

var yamlfmt = tool.Tool{
	Name:    "yamlfmt",
	Oldest:  "0.11.0",
	Files:   []string{"*.{yaml,yml}"},
	Configs: optIns(".yamlfmt", "yamlfmt.yml", "yamlfmt.yaml", ".yamlfmt.yaml", ".yamlfmt.yml"),
	Format: &tool.Command{
		Stdin:  []string{"-in"},
		Batch:  []string{"-lint", "-quiet"},
		Hooks:  []string{"yamlfmt"},
		Drop:   []string{"-lint", "--lint", "-dry", "--dry", "-quiet", "-verbose", "-output_format=", "-print_conf", "-debug=", "-continue_on_error"},
		Valued: []string{"-conf", "--conf", "-gitignore_path", "--gitignore_path"},
		Tune: func(s *tool.Setup) {
			isolate(s, "-no_global_conf")
			lineEndsAt(s, "line_ending", "formatter.line_ending")
			// On stdin it applies none of its lists.
			config := hookConfig(s, "", "-conf", "--conf")
			include := config.Strings("include")
			if config.Text("match_type") == "gitignore" {
				if include == nil {
					include = []string{"yamlfmt.patterns"}
				}
				listed := ignoring(s, s.Dir, linesOf(s, s.Dir, include...))
				ignore(s, func(path string) bool { return !listed(path) })
				include, s.NoBatch = nil, true
			}
			if slices.Contains(include, ".") || slices.Contains(include, "./") {
				include = nil
			}
			selectFiles(s, s.Dir, include, append(config.Strings("exclude"), commaSeparated(flagValues(s, "-exclude", "--exclude")...)...))
			if config.Value("gitignore_excludes") == true {
				ignore(s, ignoring(s, s.Dir, linesOf(s, s.Dir, config.Strings("gitignore_path")...)))
			}
			var marks []*regexp.Regexp
			for _, pattern := range append(config.Strings("regex_exclude"), `!yamlfmt!:ignore`) {
				if mark, err := regexp.Compile(pattern); err == nil && accepts(s, "regex_exclude", input.CheckRegexp, pattern) {
					marks = append(marks, mark)
				}
			}
			ignoreByContent(s, func(content string) bool {
				return slices.ContainsFunc(marks, func(mark *regexp.Regexp) bool { return mark.MatchString(content) })
			})
		},
	},
}
