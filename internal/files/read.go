// Package files reads files within a limit and replaces them atomically.
package files

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/handrail/handrail/configdetect/input"
)

// Limit is the size of the largest source, config or handoff file.
const Limit = input.MaxSize

// ErrTooLarge is wrapped by the error for input past its limit.
var ErrTooLarge = input.ErrTooLarge

// Read returns a regular file's content.
func Read(path string) ([]byte, error) { return input.Read(path) }

// ReadOptional is Read, with an absent file read as nil.
func ReadOptional(path string) ([]byte, error) {
	content, err := Read(path)
	if Absent(err) {
		return nil, nil
	}
	return content, err
}

// ReadAll reads a stream of at most limit bytes; name is for the error.
func ReadAll(stream io.Reader, name string, limit int64) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(stream, limit+1))
	if int64(len(content)) > limit {
		return nil, TooLarge(name, limit)
	}
	return content, err
}

// TooLarge is the error for input past its limit.
func TooLarge(name string, limit int64) error { return input.TooLarge(name, limit) }

// Absent reports whether err means that there is no such file.
func Absent(err error) bool { return input.Absent(err) }

// Exists reports whether anything is at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsDir reports whether path is, or links to, a directory.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// WorkTreeTop returns the nearest directory at or above dir that has a git
// directory or a link to one, or "".
func WorkTreeTop(dir string) string { return input.WorkTreeTop(dir) }

// Real resolves the links in as much of an absolute path as exists.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if filepath.Dir(path) == path {
		return path
	}
	return RealParent(path)
}

// RealParent is Real, but a link in the last place stays itself.
func RealParent(path string) string {
	return filepath.Join(Real(filepath.Dir(path)), filepath.Base(path))
}

// From makes path absolute, reading a relative one from dir.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Below returns path relative to dir with forward slashes, if it lies in dir.
// Both must be clean and absolute.
func Below(dir, path string) (string, bool) {
	if path == dir {
		return ".", true
	}
	rel, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator))+string(filepath.Separator))
	return filepath.ToSlash(rel), ok
}

// Within is Below for a caller that needs no relative path.
func Within(dir, path string) bool {
	_, below := Below(dir, path)
	return below
}

// WorkDir is the process's directory with its links resolved.
func WorkDir() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("cannot find the current directory: %w", err)
	}
	return Real(dir), nil
}

// ScriptStart returns the first bytes of a file that has no extension, where its "#!" line would be.
func ScriptStart(path string) string {
	if filepath.Ext(path) != "" {
		return ""
	}
	script, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer script.Close()
	if info, err := script.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	start, _ := io.ReadAll(io.LimitReader(script, 256))
	return string(start)
}

// Show is path as someone in dir would type it.
func Show(dir, path string) string {
	if rel, below := Below(dir, path); below {
		return rel
	}
	return path
}
