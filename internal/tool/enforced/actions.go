package enforced

import (
	"cmp"
	"strings"
)

// actions has the command that each well-known action runs. $name is an input, with
// its default after a colon, and a flag is left out if its input is empty.
var actions = [][2]string{
	{"golangci/golangci-lint-action", "golangci-lint run $args"},
	{"reviewdog/action-golangci-lint", "golangci-lint run $golangci_lint_flags"},
	{"dominikh/staticcheck-action", "staticcheck -checks=$checks -tags=$build-tags ./..."},
	{"golang/govulncheck-action", "govulncheck ./..."},
	{"securego/gosec", "gosec $args"},
	{"astral-sh/ruff-action", "ruff $args:check $src"},
	{"chartboost/ruff-action", "ruff $args:check $src"},
	{"psf/black", "black $options:--check $src:."},
	{"isort/isort-action", "isort $configuration:--check-only $sort-paths:."},
	{"py-actions/flake8", "flake8 --ignore=$ignore --exclude=$exclude --max-line-length=$max-line-length $args $path"},
	{"jakebailey/pyright-action", "pyright"},
	{"actions-rs/cargo", "cargo $command $args"},
	{"actions-rs/clippy-check", "cargo clippy $args"},
	{"giraffate/clippy-action", "cargo clippy $clippy_flags"},
	{"actions-rust-lang/rustfmt", "cargo fmt --check"},
	{"embarkstudios/cargo-deny-action", "cargo deny $command:check"},
	{"obi1kenobi/cargo-semver-checks-action", "cargo semver-checks"},
	{"bnjbvr/cargo-machete", "cargo machete"},
	{"rustsec/audit-check", "cargo audit"},
	{"crate-ci/typos", "typos --config=$config $files"},
	{"codespell-project/actions-codespell", "codespell --skip=$skip --ignore-words=$ignore_words_file --ignore-words-list=$ignore_words_list --exclude-file=$exclude_file --builtin=$builtin $path"},
	{"streetsidesoftware/cspell-action", "cspell --config=$config $files:."},
	{"zizmorcore/zizmor-action", "zizmor --config=$config --persona=$persona --min-severity=$min-severity --min-confidence=$min-confidence $inputs:."},
	{"raven-actions/actionlint", "actionlint $flags"},
	{"reviewdog/action-actionlint", "actionlint $actionlint_flags"},
	{"docker://rhysd/actionlint", "actionlint $args"},
	{"hadolint/hadolint-action", "hadolint --config=$config --failure-threshold=$failure-threshold --ignore=$ignore $dockerfile:Dockerfile"},
	{"gitleaks/gitleaks-action", "gitleaks detect"},
	{"davidanson/markdownlint-cli2-action", "markdownlint-cli2 --config=$config $globs:*.{md,markdown}"},
	{"articulate/actions-markdownlint", "markdownlint --config=$config --ignore=$ignore $files:."},
	{"nosborn/github-action-markdown-cli", "markdownlint --config=$config_file --ignore=$ignore_files $files:."},
	{"ludeeus/action-shellcheck", "shellcheck --severity=$severity $scandir:."},
	{"reviewdog/action-shellcheck", "shellcheck $shellcheck_flags:--external-sources $path:."},
	{"ibiqlik/action-yamllint", "yamllint --config-file=$config_file --config-data=$config_data $file_or_dir:."},
	{"reviewdog/action-rubocop", "rubocop $rubocop_flags"},
	{"creyd/prettier_action", "prettier $prettier_options"},
	{"johnnymorganz/stylua-action", "stylua $args"},
	{"jidicula/clang-format-action", "clang-format --dry-run $check-path:."},
	{"dprint/check", "dprint check --config=$config-path $args"},
	{"trufflesecurity/trufflehog", "trufflehog"},
	{"errata-ai/vale-action", "vale"},
	{"lycheeverse/lychee-action", "lychee"},
	{"justinbeckwith/linkinator-action", "linkinator"},
	{"gaurav-nelson/github-action-markdown-link-check", "markdown-link-check"},
	{"github/codeql-action/analyze", "codeql"},
	{"aquasecurity/trivy-action", "trivy"},
	{"bridgecrewio/checkov-action", "checkov"},
	{"semgrep/semgrep-action", "semgrep"},
	{"returntocorp/semgrep-action", "semgrep"},
	{"pycqa/bandit-action", "bandit"},
	{"pypa/gh-action-pip-audit", "pip-audit"},
	{"actions-rs/audit-check", "cargo audit"},
	{"actions-rust-lang/audit", "cargo audit"},
	{"bufbuild/buf-action", "buf lint"},
	{"bufbuild/buf-lint-action", "buf lint"},
	{"ansible/ansible-lint", "ansible-lint"},
	{"fsfe/reuse-action", "reuse lint"},
	{"check-spelling/check-spelling", "check-spelling"},
	{"super-linter/super-linter", "super-linter"},
	{"super-linter/super-linter/slim", "super-linter"},
	{"github/super-linter", "super-linter"},
	{"oxsecurity/megalinter", "megalinter"},
}

// actionCommand is the shell text of what an action runs, or "".
func actionCommand(action string, with map[string]string) string {
	if image, isImage := strings.CutPrefix(action, "docker://"); isImage {
		image, _, _ = strings.Cut(image, ":")
		action = "docker://" + image
	}
	for _, known := range actions {
		if known[0] != action || with["install-only"] == "true" || with["args"] == "false" {
			continue
		}
		var words []string
		for word := range strings.FieldsSeq(known[1]) {
			flag, input, isInput := strings.Cut(word, "$")
			input, fallback, _ := strings.Cut(input, ":")
			switch value := strings.TrimSpace(cmp.Or(with[input], fallback)); {
			case !isInput:
				words = append(words, word)
			case value == "":
			case flag == "--ignore=" && !strings.Contains(known[0], "flake8"):
				for one := range strings.SplitSeq(value, ",") {
					words = append(words, withArgs("", flag+strings.TrimSpace(one)))
				}
			case flag != "":
				words = append(words, withArgs("", flag+value))
			case with["recursive"] == "true":
				words = append(words, "**/"+value)
			case input == "globs" || input == "files":
				words = append(words, withArgs("", strings.Fields(value)...))
			default:
				words = append(words, strings.ReplaceAll(value, "\n", " "))
			}
		}
		return strings.Join(words, " ")
	}
	return ""
}
