package enforced

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool/fileset"
	"github.com/handrail/handrail/internal/tool/precommit"
)

// preCommit gives each hook at least one command.
func (r *reader) preCommit() error {
	if r.first(top, precommit.FileNames...) == "" {
		return nil
	}
	hooks, err := precommit.Load(r.search, r.workTree)
	for _, hook := range hooks {
		s := scope{source: path.Join(top, hook.Source), dir: top, rank: AtCommit, files: hook.Files, hook: hook}
		args, before := hook.Args, len(r.commands)
		if hook.PassFilenames {
			args = append(slices.Clip(args), handed)
		}
		if hook.Entry != "" {
			r.script(s, withArgs(hook.Entry, args...))
		}
		if len(r.commands) > before {
			continue
		}
		// Behind a wrapper that we do not know, the entry may still name the program.
		words := strings.Fields(hook.Entry)
		if at := slices.IndexFunc(words, func(word string) bool { return r.knows(path.Base(word)) }); at >= 0 {
			r.script(s, withArgs(strings.Join(words[at:], " "), args...))
		}
		if len(r.commands) == before {
			r.record(s, "", args)
		}
	}
	return err
}

func (r *reader) lefthook() {
	file := r.first(top, "lefthook.yml", "lefthook.yaml", "lefthook.toml", "lefthook.json", ".lefthook.yml", ".lefthook.yaml", ".config/lefthook.yml")
	config := r.data(file)
	for _, name := range config.keys() {
		s := scope{source: file, dir: top, rank: OnOffer}
		if text.Among(name, "pre-commit pre-push") {
			s.rank = AtCommit
		}
		if !strings.HasPrefix(name, "post-") && !strings.HasSuffix(name, "-msg") {
			r.lefthookJob(s, config, config.at(name))
		}
	}
}

// lefthookJob reads a hook, a group or one job. Each passes its filters on to those in it.
func (r *reader) lefthookJob(s scope, config, job table) {
	if job["skip"] == true {
		return
	}
	globs := func(key string) []string {
		if config.text("glob_matcher") == "doublestar" {
			return texts(job[key])
		}
		return fileset.Spanning(texts(job[key]))
	}
	if root := job.text("root"); root != "" {
		s.dir = path.Join(top, root)
		s.files.Only = append(slices.Clip(s.files.Only), fileset.Pattern{Globs: []string{path.Join(fileset.Literal(root), "**")}})
	}
	if job["glob"] != nil {
		s.files.Only = append(slices.Clip(s.files.Only), fileset.Pattern{Globs: globs("glob")})
	}
	// Before version 2, a single exclude was a regular expression.
	if expression, _ := job["exclude"].(string); strings.ContainsAny(expression, `^$|\`) {
		s.files.Except = append(slices.Clip(s.files.Except), fileset.Pattern{Regexp: expression})
	} else if job["exclude"] != nil {
		s.files.Except = append(slices.Clip(s.files.Except), fileset.Pattern{Globs: globs("exclude")})
	}
	if run := job.text("run"); run != "" {
		r.script(within(s, job, nil), substitute(run, "{", "}", func(name string) string {
			if text.Among(name, "staged_files push_files all_files files") {
				return handed
			}
			return cmp.Or(config.at("templates").text(name), "{"+name+"}")
		}))
	}
	for _, name := range job.at("commands").keys() {
		r.lefthookJob(s, config, job.at("commands", name))
	}
	for _, inner := range append(job.list("jobs"), job.at("group").list("jobs")...) {
		r.lefthookJob(s, config, asTable(inner))
	}
}

func (r *reader) lintStaged(dir string) {
	file := path.Join(dir, "package.json")
	config := r.data(file).at("lint-staged")
	if config == nil {
		file = r.first(dir, ".lintstagedrc", ".lintstagedrc.json", ".lintstagedrc.yaml", ".lintstagedrc.yml", ".lintstagedrc.mjs", ".lintstagedrc.js", ".lintstagedrc.cjs",
			"lint-staged.config.mjs", "lint-staged.config.js", "lint-staged.config.cjs", "lint-staged.config.ts")
		if config = r.data(file); text.Among(path.Ext(file), ".js .mjs .cjs .ts") {
			config = stringsByKey(r.text(file))
		}
	}
	for _, key := range config.keys() {
		glob, negated := strings.CutPrefix(fileset.Extended(key), "!")
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		here := fileset.Literal(relative(dir))
		s := scope{source: file, dir: dir, rank: AtCommit, files: fileset.Set{Only: []fileset.Pattern{{Globs: []string{path.Join(here, glob)}}}}}
		if negated {
			s.files = fileset.Set{Only: []fileset.Pattern{{Globs: []string{path.Join(here, "**")}}}, Except: s.files.Only}
		}
		for _, command := range texts(config[key]) {
			r.script(s, withArgs(command, handed))
		}
	}
}

// stringsByKey reads a config that is a script as far as that goes without running it:
// each quoted key, with the strings between it and the next.
func stringsByKey(source string) table {
	found, key := table{}, ""
	for source != "" {
		end := 1
		switch quote := source[0]; {
		case strings.HasPrefix(source, "//"):
			_, source, _ = strings.Cut(source, "\n")
			continue
		case strings.HasPrefix(source, "/*"):
			_, source, _ = strings.Cut(source, "*/")
			continue
		case strings.IndexByte("'\"`", quote) >= 0:
			for ; end < len(source) && source[end] != quote; end++ {
				if source[end] == '\\' {
					end++
				}
			}
			value := source[1:min(end, len(source))]
			if end++; strings.HasPrefix(source[min(end, len(source)):], ":") {
				key = value
			} else if key != "" {
				found[key] = append(found.list(key), substitute(value, "${", "}", func(expression string) string {
					if strings.Contains(strings.ToLower(expression), "file") || strings.Contains(expression, ".join(") {
						return handed
					}
					return shell.Unknown
				}))
			}
		}
		source = source[min(end, len(source)):]
	}
	return found
}
