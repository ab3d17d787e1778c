package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/proc"
)

// Mirror gives top, a copy of the work tree, a new git directory. That borrows r's objects, and has copies of its
// refs and index, but no stash, remote or hook. The paths in unstaged are as in HEAD there, and those in ignored are ignored.
func (r *Repo) Mirror(ctx context.Context, top string, unstaged, ignored []string) error {
	mirror := &Repo{Top: top, Dir: filepath.Join(top, ".git")}
	if err := os.RemoveAll(mirror.Dir); err != nil {
		return err
	}
	refs, refsErr := r.run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
	config, configErr := r.portableConfig(ctx)
	head, err := r.optional(ctx, "symbolic-ref", "--quiet", "HEAD")
	if head != "" {
		head = "ref: " + head
	} else if err == nil {
		head, err = r.Commit(ctx, "HEAD")
	}
	if err := cmp.Or(refsErr, configErr, err, os.MkdirAll(filepath.Join(mirror.Dir, "refs"), 0o777)); err != nil {
		return err
	}
	contents := map[string]string{"HEAD": head + "\n", "packed-refs": refs, "config": config,
		"objects/info/alternates": filepath.Join(r.CommonDir(), "objects") + "\n"}
	for _, name := range []string{"shallow", "info/exclude", "info/attributes"} {
		if content, err := files.Read(filepath.Join(r.CommonDir(), name)); err == nil {
			contents[name] = string(content)
		}
	}
	var patterns []string
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")
	for _, path := range ignored {
		patterns = append(patterns, "\n/"+escape.Replace(path))
	}
	contents["info/exclude"] += strings.Join(patterns, "") + "\n"
	for name, content := range contents {
		path := filepath.Join(mirror.Dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
			return err
		}
	}
	return r.mirrorIndex(ctx, mirror, unstaged)
}

func (r *Repo) mirrorIndex(ctx context.Context, mirror *Repo, unstaged []string) error {
	names, err := os.ReadDir(r.Dir)
	for _, entry := range names {
		if name := entry.Name(); name == "index" || strings.HasPrefix(name, "sharedindex.") {
			err = errors.Join(err, copyIndex(filepath.Join(r.Dir, name), filepath.Join(mirror.Dir, name)))
		}
	}
	if err != nil || len(unstaged) == 0 {
		return err
	}
	committed, err := mirror.Entries(ctx, "HEAD", unstaged)
	if err != nil {
		return err
	}
	entries := map[string]Entry{}
	for _, path := range unstaged {
		entries[path] = committed[path]
	}
	return mirror.SetEntries(ctx, entries)
}

// portableConfig is a config file with those of the repository's settings that say how to read its files, and who commits.
func (r *Repo) portableConfig(ctx context.Context) (string, error) {
	out, err := r.Config(ctx, "--local", "--includes", "-z", "--get-regexp",
		`^(user\.|filter\.|extensions\.objectformat$|core\.(repositoryformatversion|autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|excludesfile)$)`)
	var config strings.Builder
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	for _, entry := range fields(out) {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		dot := strings.LastIndex(key, ".")
		section, subsection, nested := strings.Cut(key[:dot], ".")
		if nested {
			section += ` "` + quote(subsection) + `"`
		}
		fmt.Fprintf(&config, "[%s]\n\t%s = \"%s\"\n", section, key[dot+1:], quote(value))
	}
	return config.String(), err
}

// WriteContent is Content for a blob of any size.
func (r *Repo) WriteContent(ctx context.Context, blob, path string, out *os.File) error {
	_, err := r.exec(ctx, proc.Command{Args: []string{"cat-file", "--filters", "--path=" + path, blob}, Out: out})
	return err
}

// Outermost is the superproject at the top of a submodule's, and otherwise r.
func (r *Repo) Outermost() *Repo {
	if top := files.WorkTreeTop(filepath.Dir(r.Top)); top != "" && top != r.Top {
		if _, below := files.Below(filepath.Join(Open(top).Dir, "modules"), r.Dir); below {
			return Open(top).Outermost()
		}
	}
	return r
}
