version: "2"
linters:
  enable: [depguard, errorlint, gocritic, misspell, nolintlint, staticcheck, unconvert, unparam]
  settings:
    depguard:
      rules:
        decisions-take-plain-data:
          files: ["**/internal/decision/**", "!$test"]
          deny:
            - pkg: github.com/handrail/handrail/internal/edge
              desc: a decision does no input or output
            - pkg: github.com/handrail/handrail/internal/wiring
              desc: imports run from wiring down
        edges-know-no-wiring:
          files: ["**/internal/edge/**", "!$test"]
          deny:
            - pkg: github.com/handrail/handrail/internal/wiring
              desc: imports run from wiring down
        configdetect-stands-alone:
          files: ["**/configdetect/**", "!$test"]
          deny:
            - pkg: github.com/handrail/handrail/internal
              desc: it is public
        one-door-to-processes:
          files: ["!**/internal/edge/proc/**", "!**/internal/testbed/**", "!$test"]
          deny:
            - pkg: os/exec
              desc: start processes through internal/edge/proc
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
