package builtin

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/tool"
)

const tsconfigName = "tsconfig.json"

// tsconfig is one of TypeScript's configs. What cannot be read of it is left for the compiler to report.
type tsconfig struct {
	path string
	// layers are the file and those that it extends, the strongest first.
	layers []*configdetect.Config
}

// readTSConfig takes a config's path, or its directory's.
func readTSConfig(s *tool.Setup, path string) tsconfig {
	if files.IsDir(path) {
		path = filepath.Join(path, tsconfigName)
	}
	c := tsconfig{path: path}
	c.addLayer(s, path)
	return c
}

func (c *tsconfig) addLayer(s *tool.Setup, path string) {
	layer := configAt(s, path)
	if layer == nil || slices.ContainsFunc(c.layers, func(other *configdetect.Config) bool { return other.Path == layer.Path }) {
		return
	}
	c.layers = append(c.layers, layer)
	for _, name := range slices.Backward(layer.Strings("extends")) {
		base := files.From(layer.Dir(), name)
		if !strings.HasPrefix(name, ".") && !filepath.IsAbs(name) {
			base = cmp.Or(installed(s, layer.Dir(), name), installed(s, layer.Dir(), name+".json"))
		}
		tried := []string{base, base + ".json", filepath.Join(base, tsconfigName)}
		if at := slices.IndexFunc(tried, func(path string) bool { return configAt(s, path) != nil }); at >= 0 {
			c.addLayer(s, tried[at])
		}
	}
}

// configAt is the config at that very path, or nil.
func configAt(s *tool.Setup, path string) *configdetect.Config {
	if dir, name := filepath.Dir(path), filepath.Base(path); filepath.IsAbs(path) && s.Search.Holds(dir, name) {
		return nearest(s, dir, named(name)...)
	}
	return nil
}

func (c tsconfig) dir() string { return filepath.Dir(c.path) }

// setter is the layer that decides a key, or nil.
func (c tsconfig) setter(key string) *configdetect.Config {
	if at := slices.IndexFunc(c.layers, func(layer *configdetect.Config) bool { return layer.Value(key) != nil }); at >= 0 {
		return c.layers[at]
	}
	return nil
}

func (c tsconfig) option(name string) any {
	return c.setter("compilerOptions." + name).Value("compilerOptions." + name)
}

// places are the paths at some keys, made absolute, and cut short before any wildcard.
func (c tsconfig) places(keys ...string) (places []string) {
	for _, key := range keys {
		layer := c.setter(key)
		for _, pattern := range layer.Strings(key) {
			places = append(places, c.place(layer.Dir(), pattern))
		}
	}
	return places
}

func (c tsconfig) place(from, pattern string) string {
	if at := strings.IndexAny(pattern, "*?"); at >= 0 {
		pattern = pattern[:strings.LastIndex(pattern[:at], "/")+1]
	}
	return files.From(from, strings.Replace(strings.ReplaceAll(pattern, `\`, "/"), "${configDir}", c.dir(), 1))
}

// sources are the files and directories that it includes.
func (c tsconfig) sources() []string {
	if c.setter("files") == nil && c.setter("include") == nil {
		return []string{c.dir()}
	}
	return c.places("files", "include")
}

// aliased are the directories to which its "paths" lead.
func (c tsconfig) aliased() (dirs []string) {
	aliases, _ := c.option("paths").(map[string]any)
	base := c.places("compilerOptions.baseUrl")
	if len(aliases) == 0 {
		return base
	}
	from := cmp.Or(cmp.Or(base...), c.setter("compilerOptions.paths").Dir())
	for _, alias := range slices.Sorted(maps.Keys(aliases)) {
		targets, _ := aliases[alias].([]any)
		for _, target := range targets {
			pattern, _ := target.(string)
			place := c.place(from, pattern)
			if !files.IsDir(place) { // an index, which exports what lies beside it
				place = filepath.Dir(place)
			}
			dirs = append(dirs, place)
		}
	}
	return dirs
}

// references are not inherited.
func (c tsconfig) references(s *tool.Setup) (paths []string) {
	list, _ := configAt(s, c.path).Value("references").([]any)
	for _, item := range list {
		reference, _ := item.(map[string]any)
		if path, _ := reference["path"].(string); path != "" {
			paths = append(paths, c.place(c.dir(), path))
		}
	}
	return paths
}

// withReferences reads the configs at paths, and all that a build of them takes in.
func withReferences(s *tool.Setup, paths ...string) (all []tsconfig) {
	paths = slices.Clone(paths)
	for next := 0; next < len(paths); next++ {
		if c := readTSConfig(s, files.Real(paths[next])); !hasTSConfig(all, c.path) {
			all, paths = append(all, c), append(paths, c.references(s)...)
		}
	}
	return all
}

func hasTSConfig(all []tsconfig, path string) bool {
	return slices.ContainsFunc(all, func(c tsconfig) bool { return c.path == path })
}

// outputs are where a build writes, besides next to the sources.
func (c tsconfig) outputs() []string {
	record := strings.TrimSuffix(c.path, ".json") + ".tsbuildinfo"
	outputs := append(c.places("compilerOptions.tsBuildInfoFile", "compilerOptions.generateTrace"), record)
	emitted := c.places("compilerOptions.outDir", "compilerOptions.declarationDir", "compilerOptions.outFile")
	if c.option("noEmit") != true {
		return append(outputs, emitted...)
	}
	for _, dir := range emitted { // what else is there is a bundler's, and may be needed
		outputs = append(outputs, filepath.Join(dir, filepath.Base(record)))
	}
	return outputs
}

// leavesTree reports whether a path for its output is absolute, and so the same from a copy of the tree.
func (c tsconfig) leavesTree() bool {
	return slices.ContainsFunc([]string{"outDir", "declarationDir", "outFile", "tsBuildInfoFile", "generateTrace"}, func(name string) bool {
		path, _ := c.option(name).(string)
		return filepath.IsAbs(path)
	})
}
