package enforced

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

// Syntax is what has to be known of a tool to take its arguments apart.
type Syntax struct {
	Formats bool
	Verbs   []string
	// Drop names flags to leave out. A trailing "=" marks one that takes a value.
	Drop []string
	// Valued are flags that take a value, though their names do not show it.
	Valued []string
	// Lists are flags that take every word up to the next flag.
	Lists []string
	// Own are the arguments that we pass ourselves, and that may not be given twice.
	Own []string
}

// arguments are a command's words, by kind.
type arguments struct {
	flags, operands, dropped []string
	// excludes are the values of --exclude and its like.
	excludes []string
	// unknown is set if there may be flags that could not be told.
	unknown bool
	strict  bool
}

// neverPassed fix, write, or change what a tool prints.
const (
	neverPassed = "-- --in-place --check --check-only --diff --list-different --watch --show-fixes --quiet -q --verbose -v --color --no-color --cache --interactive " +
		"--format= --formatter= --reporter= --output= --fix-type= --cache-strategy= --loglevel= --log-level= --junit-xml= --cpu-profile-path= --mem-profile-path= --trace-path="
	neverPassedFamilies = "--fix --no-fix --apply --unsafe --exit- --no-exit- --write --auto-correct --autocorrect --auto-gen --regenerate --add-noqa --add-ignore " +
		"--suppress- --prune- --output- --output. --out- --cache- --report-path --report-format --update- --stdin"
	// valueNames end the names of flags that take a value.
	valueNames = "conf config configuration settings path paths dir directory file location pattern patterns glob exclude excludes include ignore ignores skip " +
		"rc rcfile rulesdir rule rules plugin plugins require project tsconfig src to syntax parser shell tags features select profile version ext words list " +
		"format style dialect enable disable source regex builtins checks package target hook names folder env c"
)

func (x Syntax) takesValue(flag string) bool {
	words := strings.FieldsFunc(flag, func(r rune) bool { return r == '-' || r == '.' })
	if slices.Contains(x.Valued, flag) {
		return true
	} else if len(words) == 0 || len(words) > 1 && text.Among(words[0], "no force respect apply all show list use require warn extra") || slices.Contains(words, "on") {
		return false
	}
	return text.Among(words[len(words)-1], valueNames)
}

// drops reports whether a flag is left out, and if so whether it has a value.
func (x Syntax) drops(flag string) (dropped, valued bool) {
	switch {
	case slices.Contains(x.Drop, flag+"="), text.Among(flag+"=", neverPassed):
		return true, true
	case slices.Contains(x.Drop, flag), slices.Contains(x.Drop, strings.TrimPrefix(flag, "-")), text.Among(flag, neverPassed):
		return true, false
	}
	for i, own := range x.Own {
		if name, value, joined := strings.Cut(own, "="); name == flag {
			return true, joined && !text.Among(value, "true false") || !joined && !strings.HasPrefix(flag, "--no-") && i+1 < len(x.Own) && !strings.HasPrefix(x.Own[i+1], "-")
		}
	}
	for family := range strings.FieldsSeq(neverPassedFamilies) {
		if strings.HasPrefix(flag, family) && flag != "--fixable" {
			return true, x.takesValue(flag)
		}
	}
	return false, false
}

// uncluster spells out short flags that are written as one, such as -lw, if any of them is left out.
func (x Syntax) uncluster(args []string) (spelled []string) {
	for _, arg := range args {
		var each []string
		if dropped, _ := x.drops(arg); !dropped && isFlag(arg) && len(arg) <= 5 && !x.takesValue(arg) && !strings.ContainsFunc(arg[1:], func(r rune) bool { return !unicode.IsLetter(r) }) {
			for i, letter := range arg[1:] {
				each = append(each, "-"+string(letter))
				if _, valued := x.drops(each[len(each)-1]); (valued || slices.Contains(x.Valued, each[len(each)-1])) && i+2 < len(arg) {
					each = append(each, arg[i+2:])
					break
				}
			}
		}
		if !slices.ContainsFunc(each, func(flag string) bool { dropped, _ := x.drops(flag); return dropped }) {
			each = []string{arg}
		}
		spelled = append(spelled, each...)
	}
	return spelled
}

// split never lets an operand among the flags: a formatter would rewrite it in place.
func (x Syntax) split(args []string, dir string) (a arguments) {
	args = x.uncluster(args)
	for i := 0; i < len(args); i++ {
		word := args[i]
		if !isFlag(word) {
			if strings.Trim(word, shell.Unknown) == "" && word != "" {
				a.unknown = true
			} else if word != "" {
				a.operands = append(a.operands, word)
			}
			continue
		}
		name, value, joined := strings.Cut(word, "=")
		name, _, spaced := strings.Cut(name, " ")
		open := !joined && !spaced && i+1 < len(args) && (!isFlag(args[i+1]) || args[i+1] == "-1") && args[i+1] != handed
		if dropped, valued := x.drops(name); dropped {
			if a.dropped = append(a.dropped, name); open && (valued || text.Among(args[i+1], "always never auto true false lax strict")) {
				i++
				value = args[i]
			}
			a.strict = a.strict || name == "--error-on-warnings" || text.Among(name, "--max-warnings --mw") && value == "0"
			continue
		}
		kept := []string{word}
		switch {
		case !open:
		case slices.Contains(x.Lists, name):
			for kept = nil; i+1 < len(args) && !isFlag(args[i+1]) && args[i+1] != handed; i++ {
				kept = append(kept, name+"="+args[i+1])
			}
		case !looksLikePath(dir, args[i+1]) || slices.Contains(x.Valued, name):
			i++
			value, kept = args[i], append(kept, args[i])
		case x.takesValue(name):
			// Joined, it is the flag's value or an error, and never an operand.
			i++
			value, kept[0] = args[i], word+"="+args[i]
		}
		if text.Among(name, "--exclude --extend-exclude --skip --skip-glob --extend-skip") {
			a.excludes = append(a.excludes, value)
		}
		a.strict = a.strict || text.Among(name, "--deny-warnings --strict")
		// A config that is not there is made or fetched on the way.
		if text.Among(name, "-c --config --config-file --rcfile") && filepath.Ext(value) != "" && !strings.ContainsAny(value, "= "+top[1:]) {
			a.unknown = a.unknown || !files.Exists(files.From(dir, value))
		}
		a.unknown = a.unknown || strings.ContainsAny(strings.Join(kept, ""), shell.Unknown+handed)
		a.flags = append(a.flags, kept...)
	}
	return a
}

func looksLikePath(dir, word string) bool {
	return word == "-" || word != "" && slices.ContainsFunc(asModule(word), func(name string) bool { return files.Exists(filepath.Join(dir, name)) }) ||
		strings.ContainsAny(word, "/*{") && !strings.Contains(word, ": ") || text.Among(word, generatedDirs)
}

// asModule lists the paths that a word may stand for, since a bare name may be a Python module's.
func asModule(word string) []string {
	if strings.ContainsAny(word, "/*.{") {
		return []string{word}
	}
	return []string{word, "src/" + word, word + ".py"}
}
