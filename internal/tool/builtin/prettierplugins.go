package builtin

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/state"
)

// prettierMoreFiles finds the files that overrides give a parser, and those that plugins declare.
// Scripts are read and never run, so it may find too many: prettier then declines them.
func prettierMoreFiles(search *configdetect.Search, config *configdetect.Config) (globs []string) {
	plugins := config.Strings("plugins")
	overrides, _ := config.Value("overrides").([]any)
	for i := range overrides {
		key := fmt.Sprint("overrides.", i)
		if plugins = append(plugins, config.Strings(key+".options.plugins")...); config.Text(key+".options.parser") != "" {
			globs = append(globs, config.Strings(key+".files")...)
		}
	}
	if isScript(config.Path) {
		source := string(search.Read(config.Path))
		plugins = append(listedUnder("plugins", source), slices.DeleteFunc(quoted(source), func(name string) bool { return !strings.Contains(name, "plugin") })...)
		if strings.Contains(source, "parser") {
			globs = listedUnder("files", source)
		}
	}
	slices.Sort(plugins)
	for _, name := range slices.Compact(plugins) {
		globs = append(globs, declaredBy(pluginPath(search, config.Dir(), name))...)
	}
	return globs
}

func isScript(path string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"}, filepath.Ext(path))
}

// pluginPath is a plugin's file, or its package's directory.
func pluginPath(search *configdetect.Search, dir, name string) string {
	if strings.HasPrefix(name, ".") || filepath.IsAbs(name) {
		return files.From(dir, name)
	}
	// Node's search does not stop at the top of a work tree.
	for ; ; dir = filepath.Dir(dir) {
		if path := filepath.Join(dir, "node_modules", name); search.Has(path) || dir == filepath.Dir(dir) {
			return path
		}
	}
}

// declaredBy lists the files of a plugin's languages. The answer is kept, since a plugin may be megabytes.
func declaredBy(path string) (globs []string) {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	path = files.Real(path)
	cache, key := state.InCache().Sub("plugins"), state.Key(path, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
	if cached, _ := cache.Load(key, &globs); cached { // a corrupt entry is written anew
		return globs
	}
	debug.Dropped("reading a plugin", filepath.WalkDir(path, func(each string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "node_modules" {
			return filepath.SkipDir
		} else if err == nil && entry.Type().IsRegular() && isScript(each) {
			source, _ := files.Read(each) // what cannot be read declares nothing
			globs = append(globs, listedUnder("filenames", string(source))...)
			for _, extension := range listedUnder("extensions", string(source)) {
				if strings.HasPrefix(extension, ".") {
					globs = append(globs, "*"+extension)
				}
			}
		}
		return err
	}))
	slices.Sort(globs)
	globs = slices.Compact(globs)
	debug.Dropped("keeping a plugin's languages", cache.Save(key, globs))
	cache.Prune()
	return globs
}

// listedUnder finds the strings that JavaScript source gives to a key, alone or in a list.
func listedUnder(key, source string) (values []string) {
	for _, after := range strings.Split(source, key)[1:] {
		value, assigned := strings.CutPrefix(strings.TrimLeft(after, `"' `), ":")
		switch value = strings.TrimSpace(value); {
		case !assigned || value == "":
		case value[0] == '[':
			list, _, _ := strings.Cut(value, "]")
			values = append(values, quoted(list)...)
		case strings.Contains(quotes, value[:1]):
			one, _, _ := strings.Cut(value[1:], value[:1])
			values = append(values, one)
		}
	}
	return values
}

const quotes = "\"'`"

// quoted finds the strings without spaces in JavaScript source.
func quoted(source string) (values []string) {
	for word := range strings.FieldsSeq(strings.NewReplacer("'", `"`, "`", `"`).Replace(source)) {
		for i, part := range strings.Split(word, `"`) {
			if i%2 == 1 && part != "" {
				values = append(values, part)
			}
		}
	}
	return values
}
