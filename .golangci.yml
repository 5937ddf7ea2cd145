version: "2"
run:
  build-tags: [e2e]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      # These record what they return, which is there only to be given a fix.
      exclude-functions:
        - (*github.com/airgap-tools/airgap/manifests/internal/source.Found).Errorf
        - (*github.com/airgap-tools/airgap/internal/hint.Error).WithFix
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/airgap-tools/airgap]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
