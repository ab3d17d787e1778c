package enforced

import "strings"

// recipes is a Makefile or a justfile.
type recipes struct {
	byName map[string]*recipe
	order  []string
	vars   map[string]string
	// expand replaces the references to variables in a line.
	expand func(line string) string
}

// recipe is a target, or one of just's recipes.
type recipe struct {
	file, dir    string
	needs, lines []string
	// oneShell is set if the lines are one script.
	oneShell bool
}

func (all *recipes) add(name, file, dir string) *recipe {
	if all.byName[name] == nil {
		all.byName[name], all.order = &recipe{file: file, dir: dir}, append(all.order, name)
	}
	return all.byName[name]
}

// parsed reads a file of recipes once.
func (r *reader) parsed(file, dir string, parse func(*recipes)) *recipes {
	if r.recipes == nil {
		r.recipes = map[string]*recipes{}
	}
	key := file + "\x00" + dir
	if r.recipes[key] == nil {
		r.recipes[key] = &recipes{byName: map[string]*recipe{}, vars: map[string]string{}}
		parse(r.recipes[key])
	}
	return r.recipes[key]
}

// runRecipes reads the recipes that are named, with those that they need; or all of them.
func (r *reader) runRecipes(s scope, all *recipes, names []string) {
	if names == nil {
		names = all.order
	}
	for _, name := range names {
		one, own := all.byName[name], s
		if one == nil || s.depth > maxDepth {
			continue
		}
		// A target that is a file is made by its recipe.
		if own.dir, own.generating = one.dir, s.generating || strings.ContainsAny(name, "%."); !r.enter(&own, one.file, name, nil) {
			continue
		}
		own.depth++
		r.runRecipes(own, all, append([]string{}, strings.Fields(all.expand(strings.Join(one.needs, " ")))...))
		var scripts []string
		for _, line := range one.lines {
			scripts = append(scripts, strings.Split(all.expand(line), "\n")...)
		}
		for i, line := range scripts {
			line = strings.TrimSpace(line)
			if scripts[i] = strings.TrimLeft(line, "@+-"); strings.Contains(line[:len(line)-len(scripts[i])], "-") {
				scripts[i] += " || true"
			}
			if rest, negated := strings.CutPrefix(scripts[i], "!("); negated { // sh has no such pattern
				scripts[i] = "(" + rest
			}
		}
		if one.oneShell {
			scripts = []string{strings.Join(scripts, "\n")}
		}
		for _, script := range scripts {
			own.follows = r.script(own, script)
		}
	}
}

// logicalLines joins each line that ends in a backslash to the next.
func logicalLines(source string) []string {
	return strings.Split(strings.ReplaceAll(source, "\\\n", " "), "\n")
}
