package enforced

import (
	"path"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/tool/fileset"
)

// golangci reads whether golangci-lint enforces gofumpt: as a formatter in version 2, as a linter in 1.
func (r *reader) golangci(dir string) {
	file := r.first(dir, ".golangci.json", ".golangci.toml", ".golangci.yaml", ".golangci.yml")
	if !strings.Contains(r.text(file), "gofumpt") && !strings.Contains(r.text(file), "enable-all") {
		return
	}
	config := r.data(file)
	lists := func(section, key string) bool { return slices.Contains(texts(config.at(section)[key]), "gofumpt") }
	if !lists("formatters", "enable") && !lists("linters", "enable") && config.at("linters")["enable-all"] != true || lists("linters", "disable") {
		return
	}
	args := []string{"-l"}
	if config.at("formatters", "settings", "gofumpt")["extra-rules"] == true || config.at("linters-settings", "gofumpt")["extra-rules"] == true {
		args = append(args, "-extra")
	}
	s := scope{source: file, dir: dir, rank: InCI}
	for _, expression := range texts([]any{config.at("formatters", "exclusions")["paths"], config.at("issues")["exclude-dirs"], config.at("issues")["exclude-files"]}) {
		s.files.Except = append(s.files.Except, fileset.Pattern{Regexp: expression})
	}
	r.record(s, "gofumpt", append(args, "."))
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
