package shadow

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/text"
)

func isVenv(dir string) bool { return has(dir, "pyvenv.cfg") || has(dir, "conda-meta") }

// redirectEditables returns the shadow's directories that must come first for Python to import from there.
func (p *plan) redirectEditables() (path []string) {
	var roots, searched []string
	for _, pth := range p.pathFiles() {
		content, _ := files.Read(pth) // nor can Python read it
		for line := range strings.Lines(string(text.Decode(content))) {
			line = strings.TrimSpace(line)
			if code, isCode := strings.CutPrefix(line, "import "); isCode {
				module, _, _ := strings.Cut(code, ";")
				for _, dir := range p.readFinder(pth, strings.TrimSpace(module)) {
					roots, searched = append(roots, filepath.Dir(dir)), append(searched, dir)
				}
			} else if dir, ok := p.isSource(files.From(filepath.Dir(pth), line)); ok && line != "" && line[0] != '#' {
				roots, searched = append(roots, dir), append(searched, dir)
			}
		}
	}
	for _, file := range p.overridden {
		if filepath.Ext(file) == ".py" && !files.Exists(p.place(file)) && slices.ContainsFunc(searched, func(dir string) bool { return p.fallsThrough(dir, file) }) {
			p.warn(Importable, file)
		}
	}
	for _, root := range roots {
		if !slices.Contains(path, p.place(root)) {
			path = append(path, p.place(root))
		}
	}
	return path
}

// pathFiles lists the .pth files of each environment that a command is likely to use.
func (p *plan) pathFiles() (found []string) {
	prefixes := append(slices.Clone(p.venvs), os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"), os.Getenv("UV_PROJECT_ENVIRONMENT"),
		p.repo.Path(".venv"), filepath.Join(os.Getenv("HOME"), ".local"))
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		prefixes = append(prefixes, filepath.Dir(dir))
	}
	slices.Sort(prefixes)
	for _, prefix := range slices.Compact(prefixes) {
		if filepath.IsAbs(prefix) {
			found = slices.Concat(found, glob(prefix, "lib/py*/*-packages/*.pth"), glob(prefix, "Lib/site-packages/*.pth"))
		}
	}
	return found
}

// isSource is inTree, less the environments there.
func (p *plan) isSource(path string) (string, bool) {
	path, inside := p.inTree(path)
	return path, inside && !slices.ContainsFunc(p.venvs, func(venv string) bool { return files.Within(venv, path) })
}

// readFinder returns the work tree's packages and modules that setuptools' import hook maps under their own
// names. It warns of any other hook that names the work tree.
func (p *plan) readFinder(pth, module string) (mapped []string) {
	content, _ := files.Read(filepath.Join(filepath.Dir(pth), module+".py"))
	if !strings.HasPrefix(module, "__editable__") {
		if strings.Contains(string(content), p.repo.Top) {
			p.warn(Editable, pth)
		}
		return nil
	}
	mapping := regexp.MustCompile(`(?m)^MAPPING\b.*`).FindString(string(content))
	for _, pair := range regexp.MustCompile(`'([^']+)': (?:'([^']+)'|"([^"]+)")`).FindAllStringSubmatch(mapping, -1) {
		if path, ok := p.isSource(strings.ReplaceAll(pair[2]+pair[3], `\\`, `\`)); ok && filepath.Base(path) == pair[1] {
			mapped = append(mapped, path)
		} else if ok {
			p.warn(Editable, pth)
		}
	}
	return mapped
}

// fallsThrough reports whether Python, missing a file in the shadow, goes on to find it below the real dir.
// A regular package on the way ends the search.
func (p *plan) fallsThrough(dir, file string) bool {
	if !files.Within(dir, file) {
		return file == dir+".py"
	}
	for parent := filepath.Dir(file); len(parent) > len(dir); parent = filepath.Dir(parent) {
		if has(p.place(parent), "__init__.py") || strings.ContainsAny(filepath.Base(parent), "-. ") {
			return false
		}
	}
	return true
}
