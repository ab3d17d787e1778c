package enforced

import (
	"path"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/tool/fileset"
)

// golangci reads which formatters golangci-lint enforces; version 1 calls them linters. Its own
// finding for one stands at the first line that differs, which need not be an edited one.
func (r *reader) golangci(dir string) {
	file := r.first(dir, ".golangci.json", ".golangci.toml", ".golangci.yaml", ".golangci.yml")
	config := r.data(file)
	s := scope{source: file, dir: dir, rank: InCI}
	for _, expression := range texts([]any{config.at("formatters", "exclusions")["paths"], config.at("issues")["exclude-dirs"], config.at("issues")["exclude-files"]}) {
		s.files.Except = append(s.files.Except, fileset.Pattern{Regexp: expression})
	}
	for _, name := range []string{"gofumpt", "goimports", "gci", "golines"} {
		lists := func(section, key string) bool { return slices.Contains(texts(config.at(section)[key]), name) }
		byDefault := config.at("linters")["enable-all"] == true && name != "golines"
		if !lists("formatters", "enable") && !lists("linters", "enable") && !byDefault || lists("linters", "disable") {
			continue
		}
		args := []string{"-l"}
		if config.at("formatters", "settings", name)["extra-rules"] == true || config.at("linters-settings", name)["extra-rules"] == true {
			args = append(args, "-extra")
		}
		r.record(s, name, append(args, "."))
	}
}

// goMod reads whether the module has gofumpt as a tool, or requires it for itself.
func (r *reader) goMod(dir string) {
	file := path.Join(dir, "go.mod")
	for line := range strings.Lines(r.text(file)) {
		words := strings.Fields(line)
		if at := slices.Index(words, "mvdan.cc/gofumpt"); (at == 0 || at == 1 && (words[0] == "tool" || words[0] == "require")) &&
			!slices.Contains(words, "indirect") && !slices.Contains(words, "=>") {
			r.record(scope{source: file, dir: dir, rank: Listed}, "gofumpt", []string{"-l", "."})
		}
	}
}
