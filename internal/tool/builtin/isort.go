package builtin

import (
	"fmt"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

var isort = tool.Tool{
	Name:         "isort",
	Oldest:       "5.10.0",
	Files:        []string{"*.py", "*.pyi"},
	Interpreters: []string{"python"},
	Configs: []configdetect.Candidate{
		{Name: ".isort.cfg", Section: "settings", OptIn: configdetect.Always},
		{Name: ".isort.cfg", Section: "isort", OptIn: configdetect.Always},
		{Name: "pyproject.toml", Section: "tool.isort", OptIn: configdetect.Always},
		{Name: "setup.cfg", Section: "isort", OptIn: configdetect.Always},
		{Name: "setup.cfg", Section: "tool:isort", OptIn: configdetect.Always},
		{Name: "tox.ini", Section: "isort", OptIn: configdetect.Always},
		{Name: "tox.ini", Section: "tool:isort", OptIn: configdetect.Always},
	},
	Sort: &tool.Command{
		// Without --atomic, it sorts all the code after an unclosed bracket as names.
		// The empty lists replace the config's.
		Args:  []string{"--atomic", "--add-import=", "--remove-import="},
		Stdin: []string{"--filename", "{file}", "-"},
		Batch: []string{"--check-only", "--filter-files"},
		Hooks: []string{"isort"},
		Drop: []string{"-a=", "--add-import=", "--rm=", "--remove-import=", "-c", "--check-only", "--df", "-d", "--stdout", "--interactive",
			"--overwrite-in-place", "--show-config", "--show-files", "--only-modified", "--om", "-j=", "--jobs=", "--resolve-all-configs"},
		Valued: []string{"--sp", "-s", "--sg", "-p", "-o", "--src", "--thirdparty"},
		Tune: func(s *tool.Setup) {
			if text.Among(strings.ToLower(fmt.Sprint(s.Config.Value("verbose"))), "true t yes y on 1") {
				s.Obstacle = `its config sets "verbose", so it prints its log among the code`
			}
			// In a batch it reads only the first file's config.
			if s.Config != nil && flagValues(s, "--sp", "--settings", "--settings-path", "--settings-file") == nil {
				s.Flags = append([]string{"--settings-path", s.Config.Dir()}, s.Flags...)
			}
			ignoreByContent(s, func(content string) bool {
				return strings.Contains(content, "isort: skip_file") || strings.Contains(content, "isort:skip_file")
			})
		},
	},
}
