package tool

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/text"
)

// askTime limits a question about a copy, and leaves most of an event's time to the tools.
const askTime = 20 * time.Second

// question asks a manager where its copy of a tool is.
type question struct {
	manager, dir string
	args, env    []string
	// inputs are the files that decide the answer, which is kept until one of them changes.
	inputs []string
	// fleeting is set if there are others, which we do not know.
	fleeting bool
}

// answer is a path, or why there is none.
type answer struct{ path, failure string }

func (f *finder) ask(job *Job, q question) answer {
	key := state.Key(slices.Concat([]string{job.Search.Top(q.dir)}, q.args, q.env, stamps(q.manager), stamps(q.inputs...))...)
	if known, asked := f.answers[key]; asked {
		return known
	}
	var found answer
	kept := state.InCache().Sub("copies")
	_, err := kept.Load(key, &found.path)
	if debug.Dropped("reading where a tool is", err); !present(found.path) {
		if found = q.put(min(job.timeLimit, askTime)); found.failure == "" && !q.fleeting {
			debug.Dropped("keeping where a tool is", kept.Save(key, found.path))
			kept.Prune()
		}
	}
	f.answers[key] = found
	return found
}

func (q question) put(limit time.Duration) answer {
	ctx, cancel := context.WithTimeoutCause(context.Background(), limit, fmt.Errorf("timed out after %s", limit))
	defer cancel()
	result, err := proc.Run(ctx, (&Copy{Program: q.manager}).command(q.args, q.dir, q.env))
	printed, command := strings.TrimSpace(result.Stdout), strings.Join(append([]string{filepath.Base(q.manager)}, q.args...), " ")
	if path := printed[strings.LastIndex(printed, "\n")+1:]; err == nil && result.Code == 0 && filepath.IsAbs(path) {
		return answer{path: path}
	} else if err != nil {
		return answer{failure: fmt.Sprintf("%q %v; run it once yourself", command, err)}
	}
	return answer{failure: fmt.Sprintf("%q finds no installed copy, and we download none: %s", command, text.Gist(cmp.Or(result.Stderr, result.Stdout)))}
}

// present takes Yarn's word for a path in an archive, or in a folder that it makes up.
func present(path string) bool {
	archive, _, _ := strings.Cut(filepath.ToSlash(path), ".zip/")
	return files.Exists(path) || files.Exists(archive+".zip") || strings.Contains(path, "__virtual__")
}

// managed is the copy that an answer names.
func (a answer) managed(manager, origin string) *Copy {
	return &Copy{Program: cmp.Or(a.path, manager), Origin: origin, chosen: true, unready: a.failure}
}

// fromYarn starts a package under Plug'n'Play as yarn does, without yarn's own start-up on each run.
func (f *finder) fromYarn(job *Job, name string) *Copy {
	pnp := job.Search.File(job.From, ".pnp.cjs")
	if pnp == "" {
		return nil
	}
	workspace, _ := dependent(job)
	yarn, node := job.Search.Binary(job.From, "yarn"), job.Search.Binary(job.From, "node")
	if workspace == "" || yarn == "" || node == "" {
		return nil
	}
	found := f.ask(job, question{manager: yarn, dir: workspace, args: []string{"bin", name}, inputs: []string{pnp, filepath.Join(workspace, "package.json")}}).managed(yarn, "Yarn Plug'n'Play")
	// A native program has to be unpacked, and is no script.
	if start := files.ScriptStart(found.Program); found.unready != "" || start != "" && !strings.HasPrefix(start, "#!") {
		return found
	}
	found.Lead = []string{"--require", pnp}
	if loader := filepath.Join(pnp, "..", ".pnp.loader.mjs"); files.Exists(loader) {
		address := strings.NewReplacer("%", "%25", "#", "%23", "?", "%3F").Replace(filepath.ToSlash(loader))
		found.Lead = append(found.Lead, "--no-warnings", "--experimental-loader", "file://"+path.Join("/", address))
	}
	found.Program, found.Lead, found.behind = node, append(found.Lead, found.Program), pnp
	return found
}

// dependent is the directory of the nearest package.json that asks for the job's tool, and the range that it gives.
func dependent(job *Job) (dir, versions string) {
	for dir := range job.Search.Upward(job.From) {
		if !bytes.Contains(job.Search.Read(filepath.Join(dir, "package.json")), []byte(`"`+job.Tool.packageName()+`"`)) {
			continue
		}
		manifest, _ := job.Search.Config(dir, configdetect.Candidate{Name: "package.json"}) // a broken one asks for nothing
		for _, kind := range []string{"devDependencies", "dependencies"} {
			table, _ := manifest.Value(kind).(map[string]any)
			if versions, asks := table[job.Tool.packageName()].(string); asks {
				return dir, versions
			}
		}
	}
	return "", ""
}

// fromGo runs what "go tool" has built, which works in any directory.
func (f *finder) fromGo(job *Job, name string) *Copy {
	for dir := range job.Search.Upward(job.From) {
		module := filepath.Join(dir, "go.mod")
		pkg, version := goTool(job.Search.Read(module), name)
		if pkg == "" || job.Search.Binary(dir, "go") == "" {
			continue
		}
		q := question{
			manager: job.Search.Binary(dir, "go"), dir: dir, args: []string{"tool", "-n", pkg}, env: []string{"GOPROXY=off", "GONOPROXY=none"},
			inputs: []string{module, job.Search.File(dir, "go.work")}, fleeting: version == "",
		}
		found := f.ask(job, q)
		// The run that builds the tool may name a temporary file.
		if found.failure == "" && !present(found.path) {
			found = q.put(min(job.timeLimit, askTime))
		}
		return found.managed(q.manager, "go tool, for the tool line in go.mod")
	}
	return nil
}

// goTool finds a program among a go.mod's tool lines. It has no version if it is built from sources at hand.
func goTool(goMod []byte, name string) (pkg, version string) {
	directives, block := map[string][][]string{}, ""
	for line := range strings.Lines(string(goMod)) {
		line, _, _ = strings.Cut(line, "//")
		switch words := strings.Fields(strings.NewReplacer(`"`, "", "(", " ( ").Replace(block + " " + line)); {
		case len(words) < 2:
		case words[1] == "(":
			block = words[0]
		case words[1] == ")":
			block = ""
		default:
			directives[words[0]] = append(directives[words[0]], words[1:])
		}
	}
	for _, tool := range directives["tool"] {
		parent, last := path.Split(tool[0])
		if majorVersion := strings.Trim(last, "0123456789") == "v"; last == name || majorVersion && path.Base(parent) == name {
			pkg = tool[0]
		}
	}
	provides, module := func(words []string) bool { return strings.HasPrefix(pkg+"/", words[0]+"/") }, ""
	for _, words := range directives["require"] {
		if provides(words) && len(words) > 1 && len(words[0]) > len(module) && !slices.ContainsFunc(directives["replace"], provides) {
			module, version = words[0], words[1]
		}
	}
	return pkg, version
}

// fromBundler leaves each start to bundler, since the tool's plugins must be the locked ones too.
func (f *finder) fromBundler(job *Job, name string) *Copy {
	if !job.Tool.Handles("a.rb", "ruby") {
		return nil
	}
	lock, bundle := job.Search.File(job.From, "Gemfile.lock"), job.Search.Binary(job.From, "bundle")
	if bundle == "" || !bytes.Contains(job.Search.Read(lock), []byte("\n    "+name+" (")) {
		return nil
	}
	gemfile := strings.TrimSuffix(lock, ".lock")
	// Otherwise it may rewrite the lock file, or fetch what is missing.
	env := []string{"BUNDLE_GEMFILE=" + gemfile, "BUNDLE_FROZEN=true", "BUNDLE_AUTO_INSTALL=false", "BUNDLE_VERSION=system"}
	found := f.ask(job, question{manager: bundle, dir: filepath.Dir(lock), args: []string{"info", "--path", name}, env: env, inputs: []string{lock, gemfile}}).managed(bundle, "Bundler")
	found.Program, found.Lead, found.Environ, found.behind = bundle, []string{"exec", name}, env, lock
	return found
}

var miseConfigs = []string{"mise.local.toml", ".mise.local.toml", "mise.toml", ".mise.toml", "mise/config.toml", ".mise/config.toml", ".config/mise.toml", ".config/mise/config.toml", ".tool-versions"}

// fromMise serves a project whose mise config names the tool, also where mise is not activated.
func (f *finder) fromMise(job *Job, name string) *Copy {
	for dir := range job.Search.Upward(job.From) {
		for _, config := range miseConfigs {
			if path := filepath.Join(dir, config); f.spelled(job, path, miseSpelling(config)) != "" {
				if mise := job.Search.Binary(job.From, "mise"); mise != "" {
					return f.askMise(job, mise, name)
				}
				return nil
			}
		}
	}
	return nil
}

// askMise goes round mise's shim, which would fetch a missing version or quietly start another.
func (f *finder) askMise(job *Job, mise, name string) *Copy {
	home, _ := os.UserHomeDir() // without one, it has no config of the user's
	inputs := []string{filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "mise", "config.toml")}
	for dir, below := job.From, ""; dir != below; dir, below = filepath.Dir(dir), dir {
		for _, config := range append([]string{"mise.lock"}, miseConfigs...) {
			inputs = append(inputs, filepath.Join(dir, config))
		}
	}
	// What "latest" means changes with each install.
	data := cmp.Or(os.Getenv("MISE_DATA_DIR"), filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "mise"))
	for _, installed := range namesIn(filepath.Join(data, "installs")) {
		if strings.Contains(installed, name) {
			inputs = append(inputs, filepath.Join(data, "installs", installed))
		}
	}
	found := f.ask(job, question{manager: mise, dir: job.From, args: []string{"which", name}, env: inherited("MISE_ENV"), inputs: inputs}).managed(mise, "mise")
	found.chosen = false // it may be the user's own default
	return found
}

// rustupBehind is the rustup that path is a proxy of, or "".
func rustupBehind(job *Job, path string) string {
	rustup := job.Search.Program(filepath.Dir(path), "rustup")
	proxy, _ := os.Stat(path) // nil is the same as no file
	if info, err := os.Stat(rustup); err != nil || !os.SameFile(info, proxy) {
		return ""
	}
	return rustup
}

// fromRustup keeps the proxy, which sets up the toolchain, once rustup has the component.
func (f *finder) fromRustup(job *Job, rustup, proxy, name string) *Copy {
	home, _ := os.UserHomeDir() // without one, it has no settings
	settings := filepath.Join(cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")), "settings.toml")
	found := f.ask(job, question{
		manager: rustup, dir: job.From, args: []string{"which", name}, env: inherited("RUSTUP_TOOLCHAIN"),
		inputs: []string{settings, job.Search.File(job.From, "rust-toolchain", "rust-toolchain.toml")},
	}).managed(rustup, "rustup")
	found.Program, found.behind = proxy, found.Program
	return found
}

// inherited makes a variable, if it is set, part of a question.
func inherited(variable string) []string {
	if value := os.Getenv(variable); value != "" {
		return []string{variable + "=" + value}
	}
	return nil
}
