package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/state"
)

const dotted = `\d+(?:\.\d+)+`

// A number that is glued to a word, as in "go1.26.2", is something else's.
var versionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[^\w.])v?(` + dotted + `)`) })

// Version picks the first version number out of a text.
func Version(text string) string {
	if match := versionPattern().FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// Agree reports whether one version is the other, or the other with more parts.
func Agree(a, b string) bool {
	return strings.HasPrefix(a+".", b+".") || strings.HasPrefix(b+".", a+".")
}

func older(a, b string) bool {
	numbers := func(version string) (parts [4]int) {
		for i, part := range strings.SplitN(version, ".", len(parts)) {
			parts[i], _ = strconv.Atoi(part)
		}
		return parts
	}
	first, second := numbers(a), numbers(b)
	return slices.Compare(first[:], second[:]) < 0
}

// Before reports whether the copy is known to be older than version.
func (c *Copy) Before(version string) bool {
	return version != "" && c.Version() != "" && older(c.Version(), version)
}

// Version is the copy's, or "" if it cannot be told. The program is asked
// only if its installer left no record, and its answer is kept.
func (c *Copy) Version() string {
	if c.tool == nil || c.versionKnown {
		return c.version
	}
	c.versionKnown = true
	if found, err := versions().Load(c.Stamp(), &c.version); !found {
		debug.Dropped("reading a tool's version", err)
		if c.version = c.recorded(); c.version == "" {
			c.Recheck()
		}
	}
	return c.version
}

// Recheck asks the program for its version, whatever is on record: a shim
// may start another by now, and a package that wraps a binary has numbers of its own.
func (c *Copy) Recheck() {
	if c.tool == nil || c.asked {
		return
	}
	c.asked, c.versionKnown = true, true
	ctx, cancel := context.WithTimeout(context.Background(), min(c.timeLimit, askTime))
	defer cancel()
	result, err := proc.Run(ctx, c.command([]string{cmp.Or(c.tool.VersionFlag, "--version")}, c.dir, nil))
	debug.Dropped("asking for a tool's version", err)
	// A failure may print its interpreter's version.
	if c.version = Version(result.Stdout); c.version == "" || result.Code != 0 && c.tool.VersionFlag == "" {
		c.version = c.recorded()
	}
	if err == nil {
		debug.Dropped("keeping a tool's version", versions().Save(c.Stamp(), c.version))
		versions().Prune()
	}
}

func versions() state.Dir { return state.InCache().Sub("versions") }

// Stamp changes when the copy is replaced.
func (c *Copy) Stamp() string {
	parts := append(stamps(files.Real(c.Program), c.manifest(), c.behind), c.Lead...)
	// A version manager's shim stays the same while what it starts does not.
	if filepath.Base(filepath.Dir(c.Program)) == "shims" {
		parts = append(parts, c.dir, time.Now().Format(time.DateOnly))
	}
	return state.Key(parts...)
}

// stamps describes those of the files that exist.
func stamps(paths ...string) (parts []string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			parts = append(parts, path, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
		}
	}
	return parts
}

// recorded is the version that npm, pip or conda noted.
func (c *Copy) recorded() string {
	if c.Lead != nil {
		return ""
	}
	var manifest struct{ Version string }
	if content, err := files.Read(c.manifest()); err == nil && json.Unmarshal(content, &manifest) == nil {
		return Version(manifest.Version)
	}
	prefix := filepath.Dir(filepath.Dir(files.Real(c.Program)))
	if !files.Exists(filepath.Join(prefix, "pyvenv.cfg")) && !files.Exists(filepath.Join(prefix, "conda-meta")) {
		return ""
	}
	// pip may have written over what conda installed.
	places := []string{"Lib/site-packages"}
	for _, name := range namesIn(filepath.Join(prefix, "lib")) {
		if strings.HasPrefix(name, "python") {
			places = append(places, "lib/"+name+"/site-packages")
		}
	}
	for _, place := range append(places, "conda-meta") {
		for _, name := range namesIn(filepath.Join(prefix, place)) {
			// NAME-VERSION.dist-info, or NAME-VERSION-BUILD.json. conda-forge puts "go-" before some names.
			rest, named := strings.CutPrefix(strings.TrimPrefix(name, "go-"), c.tool.packageName()+"-")
			if version := Version(rest); named && version != "" && strings.HasPrefix(rest, version) {
				return version
			}
		}
	}
	return ""
}

// manifest is the package.json of the npm package that the program is part of, or "".
func (c *Copy) manifest() string {
	if c.tool == nil || c.Lead != nil {
		return ""
	}
	// pnpm's launchers, and all on Windows, are scripts and not links.
	program := files.Real(c.Program)
	if filepath.Base(filepath.Dir(program)) == ".bin" {
		return filepath.Join(program, "..", "..", c.tool.packageName(), "package.json")
	}
	for dir := filepath.Dir(program); strings.Contains(dir, "node_modules"); dir = filepath.Dir(dir) {
		if path := filepath.Join(dir, "package.json"); files.Exists(path) {
			return path
		}
	}
	return ""
}

func (t *Tool) packageName() string { return cmp.Or(t.Package, t.Name) }

func namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // what cannot be listed holds nothing for us
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// tooOld reports whether the job's copy is older than any that works.
func (j *Job) tooOld() bool {
	if j.Before(j.Tool.Oldest) {
		j.Recheck()
	}
	return j.Before(j.Tool.Oldest)
}

func (j *Job) whyTooOld() *report.Skip {
	return report.TooOld.Skip(j.Tool.Name, j.Version(), j.Tool.Oldest)
}
