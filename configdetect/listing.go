package configdetect

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"
)

// mostListed is the size of directory past which asking for each name is cheaper than a listing.
const mostListed = 128

// Holds reports whether dir has a file of that name, which may be a path.
// One listing of dir rules out most names.
func (s *Search) Holds(dir, name string) bool {
	first, _, _ := strings.Cut(filepath.ToSlash(name), "/")
	// A file system may ignore letter case, and spell accents its own way.
	plain := strings.Trim(first, ".") != "" && !strings.ContainsFunc(first, func(r rune) bool { return r > unicode.MaxASCII })
	if names := s.listing(dir); plain && names != nil && !slices.ContainsFunc(names, func(listed string) bool {
		return len(listed) == len(first) && strings.EqualFold(listed, first)
	}) {
		return false
	}
	return s.isFile(filepath.Join(dir, name))
}

// listing is nil if dir is large, or cannot be listed.
func (s *Search) listing(dir string) []string {
	return remember(&s.listings, dir, func() []string {
		// A pipe of that name would block.
		opened, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return nil
		}
		defer opened.Close()
		names, err := opened.Readdirnames(mostListed)
		if err != nil || len(names) == mostListed {
			return nil
		}
		return names
	})
}
