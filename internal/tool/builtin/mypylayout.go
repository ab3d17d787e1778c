package builtin

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/text"
)

// pythonLayout is how mypy can take a whole directory that nothing describes. It gives up on two files
// with one module name, and on one file with two. All paths are from that directory.
type pythonLayout struct {
	// bases are the other directories from which modules are imported.
	bases []string
	// left are the files and directories to leave out.
	left []string

	sources []string
}

// readPythonLayout takes the bases from the names that the code imports, besides those that are known.
func readPythonLayout(root string, takes func(rel string, isDir bool) bool, known []string) (l pythonLayout) {
	l.walk(root, takes)
	imported := map[string]bool{}
	for _, source := range l.sources {
		content, _ := files.Read(filepath.Join(root, source)) // mypy will say so
		for line := range strings.Lines(string(content)) {
			line = strings.TrimLeft(line, " \t"+text.BOM)
			if strings.HasPrefix(line, "import ") || strings.HasPrefix(line, "from ") {
				if match := importedName().FindStringSubmatch(line); match != nil {
					imported[match[1]] = true
				}
			}
		}
	}
	homes := l.homes(root, imported, known)
	l.bases = slices.SortedFunc(maps.Values(homes), nearerBase)
	l.bases = slices.DeleteFunc(slices.Compact(l.bases), func(base string) bool { return base == "." || slices.Contains(known, base) })
	all, taken := slices.Concat(l.bases, known), map[string]bool{}
	for _, source := range l.sources {
		base := path.Dir(source)
		for base != "." && !slices.Contains(all, base) && isIdentifier(path.Base(base)) {
			base = path.Dir(base)
		}
		file := strings.Replace(strings.TrimPrefix(source, base+"/"), "/__init__.", ".", 1)
		name, _, _ := strings.Cut(strings.TrimSuffix(file, path.Ext(file)), "/")
		if taken[file] || cmp.Or(homes[name], base) != base {
			l.left = append(l.left, source)
		} else {
			taken[file] = true
		}
	}
	return l
}

var importedName = lazyPattern(`^\w+ +([\pL\d_]+)(?:[\w.]* +import\b|[\w.]*(?: +as \w+)? *(?:[,#;\r\n]|$))`)

// walk lists the sources, and leaves out what is built or installed.
func (l *pythonLayout) walk(root string, takes func(rel string, isDir bool) bool) {
	_ = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == root {
			return nil //nolint:nilerr // mypy will say so
		}
		rel, name, isDir := relative(root, file), entry.Name(), entry.IsDir()
		holds := func(name string) bool { return files.Exists(filepath.Join(file, name)) }
		switch isSource := !isDir && text.Among(path.Ext(name), ".py .pyi"); {
		case name[0] == '.' || text.Among(name, "__pycache__ node_modules site-packages"): // mypy passes over these itself
		case isSource && takes(rel, false):
			l.sources = append(l.sources, rel)
		case isSource, entry.Type()&fs.ModeSymlink != 0 && files.IsDir(file):
			l.left = append(l.left, rel)
		case !isDir:
		case holds("__init__.py") && !isIdentifier(name), text.Among(name, "build dist") && !holds("__init__.py"), holds("pyvenv.cfg"), !takes(rel, true):
			l.left = append(l.left, rel)
		default:
			return nil
		}
		if isDir {
			return fs.SkipDir
		}
		return nil
	})
}

// homes gives each imported name that the project has the directory that holds it.
func (l *pythonLayout) homes(root string, imported map[string]bool, known []string) map[string]string {
	homes := map[string]string{}
	for _, source := range l.sources {
		dir := "."
		for name := range strings.SplitSeq(strings.TrimSuffix(source, path.Ext(source)), "/") {
			if imported[name] {
				if home, has := homes[name]; !has || !slices.Contains(known, home) && (slices.Contains(known, dir) || nearerBase(dir, home) < 0) {
					homes[name] = dir
				}
				break
			} else if dir = path.Join(dir, name); files.Exists(filepath.Join(root, dir, "__init__.py")) {
				break
			}
		}
	}
	return homes
}

// nearerBase orders the top first, then each src, then the rest by depth.
func nearerBase(a, b string) int {
	rank := func(dir string) int {
		switch path.Base(dir) {
		case ".":
			return -2
		case "src":
			return -1
		}
		return strings.Count(dir, "/")
	}
	return cmp.Or(rank(a)-rank(b), strings.Compare(a, b))
}

func isIdentifier(name string) bool {
	return strings.IndexFunc(name, unicode.IsDigit) != 0 &&
		!strings.ContainsFunc(strings.TrimSuffix(name, "-stubs"), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// excludeFlags has many paths to a pattern, since mypy tries each pattern on each file.
func (l *pythonLayout) excludeFlags() (flags []string) {
	for paths := range slices.Chunk(slices.Clone(l.left), 200) {
		for i := range paths {
			paths[i] = regexp.QuoteMeta(paths[i])
		}
		flags = append(flags, "--exclude=^(?:"+strings.Join(paths, "|")+")/?$")
	}
	return flags
}
