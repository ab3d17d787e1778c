package files

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// ErrChanged means that someone else wrote the file since it was read.
var ErrChanged = errors.New("another writer changed the file meanwhile")

// Replace atomically swaps the file's content for next, if it is still old,
// and keeps its mode and owner. An absent file counts as empty and is created.
// The temporary file goes in tempDir if that works, else beside the file.
func Replace(path string, old, next []byte, tempDir string) error {
	return ReplaceAs(path, old, next, tempDir, nil)
}

// ReplaceAs is Replace, with chmod making the new mode of the one that it would have.
func ReplaceAs(path string, old, next []byte, tempDir string, chmod func(fs.FileMode) fs.FileMode) error {
	if tempDir != "" && os.MkdirAll(tempDir, 0o777) == nil {
		if err := replaceVia(tempDir, path, old, next, chmod); err == nil || errors.Is(err, ErrChanged) {
			return err
		}
	}
	return replaceVia(filepath.Dir(path), path, old, next, chmod)
}

func replaceVia(dir, path string, old, next []byte, chmod func(fs.FileMode) fs.FileMode) error {
	info, err := os.Lstat(path)
	if err != nil && !Absent(err) {
		return err
	}
	if info != nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	return publish(dir, path, next, func(temp *os.File) error {
		if info != nil {
			keepOwner(temp, info)
			if err := temp.Chmod(info.Mode()); err != nil {
				return err
			}
		}
		if made, err := temp.Stat(); err == nil && chmod != nil {
			if err := temp.Chmod(chmod(made.Mode())); err != nil {
				return err
			}
		}
		if err := temp.Sync(); err != nil {
			return err
		}
		current, err := ReadOptional(path)
		if err == nil && !bytes.Equal(current, old) {
			return ErrChanged
		}
		return err
	})
}

// Write atomically sets the content of a file that only we write.
func Write(path string, content []byte) error {
	return publish(filepath.Dir(path), path, content, func(*os.File) error { return nil })
}

// publish writes a temporary file in dir and, once ready agrees, renames it to path.
func publish(dir, path string, content []byte, ready func(temp *os.File) error) error {
	name := filepath.Join(dir, fmt.Sprintf(".handrail-%x.tmp", rand.Uint64()))
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		if _, err = temp.Write(content); err == nil {
			err = ready(temp)
		}
		if closeErr := temp.Close(); err == nil {
			err = closeErr
		}
		if err == nil {
			err = os.Rename(name, path)
		}
		if err != nil {
			_ = os.Remove(name)
		}
	}
	// The temporary file's name means nothing to the user.
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, failure.Err)
	}
	return err
}
