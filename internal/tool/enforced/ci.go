package enforced

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

// github reads the workflows of GitHub Actions.
func (r *reader) github() {
	for _, file := range r.glob(top, ".github/workflows/*.{yml,yaml}") {
		workflow := r.data(file)
		s := scope{source: file, dir: top, rank: InCI}
		// A workflow that no change sets off judges none.
		if events := append(texts(workflow["on"]), workflow.at("on").keys()...); len(events) > 0 && !slices.ContainsFunc(events, func(event string) bool {
			return text.Among(event, "push pull_request pull_request_target merge_group workflow_call")
		}) {
			s.rank, s.generating = Lenient, true
		}
		s = within(s, workflow, nil)
		for _, name := range workflow.at("jobs").keys() {
			job := workflow.at("jobs", name)
			dir := cmp.Or(job.at("defaults", "run").text("working-directory"), workflow.at("defaults", "run").text("working-directory"))
			r.steps(within(s, job, nil), job, dir, nil)
		}
	}
}

// within takes on the variables of a workflow, job or step, and its leave to fail.
func within(s scope, part table, inputs map[string]string) scope {
	vars := map[string]string{}
	maps.Copy(vars, s.vars)
	for _, section := range []string{"env", "variables"} {
		for name := range part.at(section) {
			vars[name] = expressions(cmp.Or(part.at(section).text(name), part.at(section, name).text("value")), s.vars, inputs)
		}
	}
	if s.vars = vars; part["continue-on-error"] == true || part["allow_failure"] == true {
		s.rank = Lenient
	}
	return s
}

// expressions replaces each ${{ … }} that is a plain reference.
func expressions(source string, vars, inputs map[string]string) string {
	return substitute(source, "${{", "}}", func(expression string) string {
		context, name, _ := strings.Cut(expression, ".")
		if value, set := vars[name]; set && context == "env" {
			return value
		} else if value, set := inputs[name]; set && context == "inputs" {
			return value
		}
		return unset(expression)
	})
}

// steps reads a job, or a composite action with its inputs.
func (r *reader) steps(outer scope, job table, defaultDir string, inputs map[string]string) {
	for _, item := range job.list("steps") {
		step := asTable(item)
		s := within(outer, step, inputs)
		s.generating = s.generating || generates(step.text("name"))
		with := map[string]string{}
		for name := range step.at("with") {
			with[name] = expressions(step.at("with").text(name), s.vars, inputs)
		}
		action, _, _ := strings.Cut(strings.ToLower(step.text("uses")), "@")
		dir, script := cmp.Or(step.text("working-directory"), defaultDir), expressions(step.text("run"), s.vars, inputs)
		if strings.HasPrefix(action, "./") {
			r.localAction(s, step.text("uses"), with)
		} else if action != "" {
			dir, script = cmp.Or(step.at("with").text("working-directory"), step.at("with").text("workdir")), actionCommand(action, with)
		}
		for _, dir := range matrixValues(dir, job.at("strategy", "matrix")) {
			if s.dir = shell.Move(top, expressions(dir, s.vars, inputs)); script != "" && !text.Among(step.text("shell"), "python node") {
				r.script(s, script)
			}
		}
	}
}

// matrixValues gives a text once for each value of the matrix's variable in it.
func matrixValues(source string, matrix table) (each []string) {
	for _, name := range matrix.keys() {
		for _, value := range texts(matrix[name]) {
			used := false
			filled := substitute(source, "${{", "}}", func(expression string) string {
				if expression != "matrix."+name {
					return "${{" + expression + "}}"
				}
				used = true
				return value
			})
			if used {
				each = append(each, filled)
			}
		}
	}
	if each == nil {
		return []string{source}
	}
	return each
}

func (r *reader) localAction(s scope, dir string, with map[string]string) {
	file := r.first(path.Join(top, dir), "action.yml", "action.yaml")
	action := r.data(file)
	for name := range action.at("inputs") {
		with[name] = cmp.Or(with[name], expressions(action.at("inputs", name).text("default"), nil, nil))
	}
	if s.depth++; s.depth <= maxDepth && r.enter(&s, file, "", slices.Sorted(maps.Values(with))) {
		r.steps(s, action.at("runs"), "", with)
	}
}

// gitlab reads a GitLab pipeline, and the files of the repository that it includes.
func (r *reader) gitlab(file string, vars map[string]string) {
	s := scope{dir: top, rank: InCI, vars: vars}
	pipeline := r.data(file)
	if pipeline == nil || !r.enter(&s, file, "", nil) {
		return
	}
	s = within(s, pipeline, nil)
	for _, name := range pipeline.keys() {
		job := pipeline.at(name)
		own := s
		for _, parent := range texts(job["extends"]) {
			own = within(own, pipeline.at(parent), nil)
		}
		if own = within(own, job, nil); job["script"] != nil {
			own.generating = generates(name)
			r.script(own, job.text("before_script")+"\n"+job.text("script"))
		}
	}
	for _, item := range append(pipeline.list("include"), pipeline["include"]) {
		local, _ := item.(string)
		for _, included := range r.glob(top, strings.TrimPrefix(cmp.Or(local, asTable(item).text("local"), "."), "/")) {
			if strings.HasSuffix(included, "ml") {
				r.gitlab(included, s.vars)
			}
		}
	}
}
