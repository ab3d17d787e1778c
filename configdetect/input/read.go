// Package input finds and reads what people wrote, within limits of size and
// nesting. It imports no parser, so it adds nothing to a program's start-up.
package input

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"unicode/utf16"
)

// MaxSize is the size of the largest file that [Read] returns.
const MaxSize = 8 << 20

// ErrTooLarge is wrapped by the error for input past its size limit.
var ErrTooLarge = errors.New("larger than the limit")

// Read returns a regular file's content.
func Read(path string) ([]byte, error) {
	// Without O_NONBLOCK, opening a named pipe would wait for a writer.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	if info.Size() > MaxSize {
		return nil, TooLarge(path, MaxSize)
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = content.ReadFrom(file)
	return content.Bytes(), err
}

// TooLarge is the error for input past its limit.
func TooLarge(name string, limit int64) error {
	return fmt.Errorf("%s is %w of %d MiB", name, ErrTooLarge, limit>>20)
}

// Absent reports whether err means that there is no such file.
func Absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// WorkTreeTop returns the nearest directory at or above dir that has a git
// directory or a link to one, or "".
func WorkTreeTop(dir string) string {
	for {
		dotGit := filepath.Join(dir, ".git")
		if info, err := os.Stat(dotGit); err == nil {
			if _, err := os.Lstat(filepath.Join(dotGit, "HEAD")); err == nil || !info.IsDir() {
				return dir
			}
		}
		if filepath.Dir(dir) == dir {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

// Decode returns data as UTF-8 without a byte-order mark.
func Decode(data []byte) []byte {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		order = binary.BigEndian
	default:
		return bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
	}
	units := make([]uint16, 0, len(data)/2)
	for i := 2; i+1 < len(data); i += 2 {
		units = append(units, order.Uint16(data[i:]))
	}
	return []byte(string(utf16.Decode(units)))
}
