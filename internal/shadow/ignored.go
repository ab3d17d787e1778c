package shadow

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/text"
)

// What is ignored is copied up to these limits, which hold for each file or directory.
const (
	maxBytes = 32 << 20
	maxFiles = 2000
)

const cmakeCache = "CMakeCache.txt"

// addUntrackedDir deals with a directory that is not to be copied, and reports whether it is one.
func (p *plan) addUntrackedDir(dir string, ignored bool) bool {
	switch {
	case filepath.Base(dir) == "node_modules":
		p.addNodeModules(dir)
		p.findDependents(dir)
	case isVenv(dir):
		p.share(dir)
		p.venvs = append(p.venvs, dir)
	case isCache(dir):
	case ignored && has(dir, cmakeCache):
		if !has(p.place(dir), cmakeCache) {
			p.warn(Configured, filepath.Join(dir, cmakeCache))
		}
	case ignored && !files.Within(dir, p.cache) && !p.written(dir) && isLargeDir(dir):
		p.share(dir)
		p.warn(Linked, dir)
	default:
		return false
	}
	return true
}

// written reports whether a command will write in dir, which a link would let through to the real one.
func (p *plan) written(dir string) bool {
	return slices.ContainsFunc(p.Own, func(path string) bool { return files.Within(dir, path) })
}

func has(dir, name string) bool { return files.Exists(filepath.Join(dir, name)) }

// isCache picks the directories that a tool fills by itself. The shadow keeps its own.
func isCache(dir string) bool {
	return text.Among(filepath.Base(dir), "__pycache__ .mypy_cache .pytest_cache .ruff_cache .tox .nox .gradle .next .turbo .parcel-cache .zig-cache") ||
		has(dir, "CACHEDIR.TAG") || has(dir, ".rustc_info.json")
}

func isLargeFile(file fs.DirEntry) bool {
	info, err := file.Info()
	return err == nil && info.Size() > maxBytes
}

// isLargeDir counts only what would be copied.
func isLargeDir(dir string) (large bool) {
	var count, size int64
	_ = filepath.WalkDir(dir, func(path string, child fs.DirEntry, err error) error {
		if err != nil {
			return nil // the copying reports it
		} else if child.IsDir() && (text.Among(child.Name(), ".git node_modules") || isVenv(path) || isCache(path) || has(path, ".git")) {
			return fs.SkipDir
		}
		if info, err := child.Info(); err == nil && !child.IsDir() {
			count, size = count+1, size+info.Size()
		}
		if large = count > maxFiles || size > maxBytes; large {
			return fs.SkipAll
		}
		return nil
	})
	return large
}

// findStaleBuilds warns of ignored code that may have been built from what is overridden.
func (p *plan) findStaleBuilds() {
	var firstChange time.Time
	for _, path := range p.overridden {
		if info, err := os.Lstat(path); err == nil && (firstChange.IsZero() || info.ModTime().Before(firstChange)) {
			firstChange = info.ModTime()
		}
	}
	if firstChange.IsZero() {
		return
	}
	for _, path := range slices.Sorted(maps.Keys(p.entries)) {
		if e := p.entries[path]; !e.ignored || e.link != "" || strings.Contains(path, "node_modules") {
			continue
		}
		info, err := os.Lstat(path)
		if err == nil && info.ModTime().After(firstChange) &&
			(info.Mode()&0o100 != 0 || text.Among(filepath.Ext(path), ".js .mjs .cjs .ts .py .go .rs .c .h .o .a .so .dylib .dll .pyd .node .wasm .class .jar .exe")) {
			p.warn(Built, path)
		}
	}
}
