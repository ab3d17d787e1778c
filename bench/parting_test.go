package bench

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/handrail/handrail/internal/testbed"
)

// pair is a file before and after each of two commits that changed it, one after the other.
type pair struct{ path, base, first, second string }

// parting is what came of asking for the first commit's content, with both changes in the file.
type parting struct{ verdict, got, said string }

const parted, refused, wrong = "parted", "refused", "wrong"

// BenchmarkParting replays a repository's history as two sessions. PARTING_REPO names another
// repository than this, PARTING_PAIRS another count, and PARTING_KEEP a directory for what was not parted.
func BenchmarkParting(b *testing.B) {
	count, err := strconv.Atoi(cmp.Or(os.Getenv("PARTING_PAIRS"), "200"))
	if err != nil {
		b.Fatal("PARTING_PAIRS: ", err)
	}
	pairs := neighbours(testbed.NewRepo(b).In(fromRoot(os.Getenv("PARTING_REPO"))), count)
	if len(pairs) == 0 {
		b.Fatal("no file was changed twice in that history")
	}
	ours, gits := map[string]int{}, map[string]int{}
	for n, p := range pairs {
		repo := testbed.NewRepo(b)
		result := p.byHandrail(repo, n%2 == 1)
		ours[result.verdict]++
		gits[p.byMergeFile(repo)]++
		if dir := os.Getenv("PARTING_KEEP"); dir != "" && result.verdict != parted {
			kept := repo.In(filepath.Join(fromRoot(dir), fmt.Sprintf("%s-%03d-%s", result.verdict, n, filepath.Base(p.path))))
			for name, content := range map[string]string{"base": p.base, "first": p.first, "second": p.second, "got": result.got, "said": result.said} {
				kept.Write(name, content)
			}
		}
	}
	header(fmt.Sprint(len(pairs), " pairs"), parted, refused, wrong)
	for i, tally := range []map[string]int{ours, gits} {
		fmt.Printf("| `%s` | %d (%.1f%%) | %d | %d |\n", []string{"handrail commit", "git merge-file"}[i],
			tally[parted], 100*float64(tally[parted])/float64(len(pairs)), tally[refused], tally[wrong])
	}
	if ours[wrong] > 0 || ours[parted] == 0 {
		b.Errorf("%v; PARTING_KEEP=DIR keeps the cases", ours)
	}
}

func fromRoot(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(testbed.Root(), path)
}

// neighbours draws pairs from the text files of a history.
func neighbours(history *testbed.Repo, count int) (pairs []pair) {
	var blobs []pair
	last := map[string][2]string{}
	for line := range strings.Lines(history.Git("log", "--reverse", "--topo-order", "--no-merges", "--no-renames", "--diff-filter=M", "--raw", "--no-abbrev", "--format=")) {
		entry, path, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if words := strings.Fields(entry); strings.HasPrefix(entry, ":100") && words[2] != words[3] {
			if last[path][1] == words[2] {
				blobs = append(blobs, pair{path, last[path][0], words[2], words[3]})
			}
			last[path] = [2]string{words[2], words[3]}
		}
	}
	content := func(id string) string { return history.Git("cat-file", "blob", id) }
	for _, n := range rand.New(rand.NewPCG(1, 1)).Perm(len(blobs)) {
		p := pair{blobs[n].path, content(blobs[n].base), content(blobs[n].first), content(blobs[n].second)}
		if all := p.base + p.first + p.second; utf8.ValidString(all) && !strings.Contains(all, "\x00") {
			if pairs = append(pairs, p); len(pairs) == count {
				break
			}
		}
	}
	return pairs
}

func (p pair) byHandrail(repo *testbed.Repo, byEdit bool) parting {
	const file = "file.txt" // which no formatter takes
	repo.Write(file, p.base)
	repo.Must("handrail", "install", "git")
	repo.CommitAll()
	first, second := repo.Claude("first"), repo.Claude("second")
	defer first.End()
	defer second.End()
	if !rewrite(first, file, p.base, p.first, byEdit) || !rewrite(second, file, p.first, p.second, byEdit) || repo.Read(file) != p.second {
		repo.T.Fatalf("%s could not be replayed: %v %v", p.path, first.Heard, second.Heard)
	}
	got := first.Bash("handrail commit -m First")
	result := parting{wrong, repo.Git("show", "HEAD:"+file), fmt.Sprintf("%s, by Edit: %t, exit %d\n%s%s", p.path, byEdit, got.Code, got.Stdout, got.Stderr)}
	switch {
	case repo.Read(file) != p.second:
		result.said += "the work tree changed\n"
	case got.Code == 0 && result.got == p.first:
		result.verdict = parted
	case (got.Code == 1 || got.Code == 2) && result.got == p.base:
		result.verdict = refused
	}
	return result
}

// rewrite writes the whole file, or makes one edit that spans the change and quotes enough to be unique.
func rewrite(agent *testbed.Claude, file, before, after string, byEdit bool) bool {
	if !byEdit || before == "" {
		return agent.Write(file, before, after)
	}
	lines := strings.SplitAfter(before, "\n")
	start, removed, added := testbed.Differing(before, after)
	for context := 1; ; context++ {
		end := start + len(removed)
		above, below := strings.Join(lines[max(0, start-context):start], ""), strings.Join(lines[end:min(len(lines), end+context)], "")
		if from := above + strings.Join(removed, "") + below; strings.Index(before, from) == strings.LastIndex(before, from) {
			return agent.Edit(file, from, above+strings.Join(added, "")+below)
		}
	}
}

// byMergeFile moves the second change onto the base, and then takes that out of the file that has both.
func (p pair) byMergeFile(repo *testbed.Repo) string {
	scratch, ancestor := repo.In(repo.Home), p.first
	scratch.Write("base", p.base)
	scratch.Write("both", p.second)
	for range 2 {
		scratch.Write("ancestor", ancestor)
		got := scratch.Run("git", "merge-file", "-p", "base", "ancestor", "both")
		if ancestor = got.Stdout; got.Code != 0 {
			return refused
		}
	}
	if ancestor != p.first {
		return wrong
	}
	return parted
}
