version: "2"
linters:
  enable: [depguard, errorlint, gocritic, misspell, nolintlint, staticcheck, unconvert, unparam]
  settings:
    depguard:
      rules:
        only-from-above-cli:
          files: ["**/internal/**", "!**/internal/{cli,testbed}/**", "!$test"]
          deny:
            - {pkg: github.com/handrail/handrail/internal/cli, desc: imports run down the list in docs/architecture.md}
        only-from-above-hook:
          files: ["**/internal/**", "!**/internal/{cli,hook,testbed}/**", "!$test"]
          deny:
            - {pkg: github.com/handrail/handrail/internal/hook, desc: imports run down the list in docs/architecture.md}
        only-from-above-install:
          files: ["**/internal/**", "!**/internal/{cli,hook,install,handoff,leaf,optin,mine,testbed}/**", "!$test"]
          deny:
            - {pkg: github.com/handrail/handrail/internal/install, desc: imports run down the list in docs/architecture.md}
            - {pkg: github.com/handrail/handrail/internal/handoff, desc: imports run down the list in docs/architecture.md}
            - {pkg: github.com/handrail/handrail/internal/leaf, desc: imports run down the list in docs/architecture.md}
            - {pkg: github.com/handrail/handrail/internal/mine, desc: imports run down the list in docs/architecture.md}
            - {pkg: github.com/handrail/handrail/internal/optin, desc: imports run down the list in docs/architecture.md}
        only-from-above-guard:
          files: ["**/internal/**", "!**/internal/{cli,hook,install,handoff,leaf,optin,mine,guard,testbed}/**", "!$test"]
          deny:
            - {pkg: github.com/handrail/handrail/internal/guard, desc: imports run down the list in docs/architecture.md}
        only-from-above-check:
          files: ["**/internal/**", "!**/internal/{cli,hook,install,handoff,leaf,optin,mine,guard,check,testbed}/**", "!$test"]
          deny:
            - {pkg: github.com/handrail/handrail/internal/check, desc: imports run down the list in docs/architecture.md}
        only-from-above-shadow:
          files: ["**/internal/**", "!**/internal/{cli,hook,install,handoff,leaf,optin,mine,guard,check,shadow,testbed}/**", "!$test"]
          deny:
            - {pkg: github.com/handrail/handrail/internal/shadow, desc: imports run down the list in docs/architecture.md}
        only-from-above-journal:
          files: ["**/internal/**", "!**/internal/{cli,hook,install,handoff,leaf,optin,mine,guard,check,shadow,journal,testbed}/**", "!$test"]
          deny:
            - {pkg: github.com/handrail/handrail/internal/journal, desc: imports run down the list in docs/architecture.md}
        only-from-above-tool:
          files: ["**/internal/**", "!**/internal/{cli,hook,install,handoff,leaf,optin,mine,guard,check,shadow,journal,tool,testbed}/**", "!$test"]
          deny:
            - {pkg: github.com/handrail/handrail/internal/tool, desc: imports run down the list in docs/architecture.md}
        only-from-above-report:
          files: ["**/internal/**", "!**/internal/{cli,hook,install,handoff,leaf,optin,mine,guard,check,shadow,journal,tool,report,testbed}/**", "!$test"]
          deny:
            - {pkg: github.com/handrail/handrail/internal/report, desc: imports run down the list in docs/architecture.md}
        configdetect-stands-alone:
          files: ["**/configdetect/**", "!$test"]
          deny:
            - pkg: github.com/handrail/handrail/internal
              desc: it is public
        one-door-to-processes:
          files: ["!**/internal/proc/**", "!**/internal/testbed/**", "!$test"]
          deny:
            - pkg: os/exec
              desc: start processes through internal/proc
        only-cli-and-hook-print:
          files: ["**/internal/{install,handoff,leaf,optin,mine,guard,check,shadow,journal,tool,report}/**", "!$test"]
          deny:
            - {pkg: github.com/handrail/handrail/internal/term, desc: return data and let cli or hook word it}
        quick-start-up:
          files: ["!**/internal/testbed/**", "!$test"]
          deny:
            - pkg: net
              desc: it links cgo and slows every start
            - pkg: os/user
              desc: it links cgo and slows every start
            - pkg: github.com/handrail/handrail/internal/testbed
              desc: it is for tests
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
