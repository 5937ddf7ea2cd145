version: "2"
run:
  build-tags: [e2e]
  allow-parallel-runners: true
  relative-path-mode: gomod
linters:
  default: standard
  enable: [depguard, errorlint, funlen, gocognit, lll, misspell, nakedret, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      # These record what they return, which is there only to be given a fix.
      exclude-functions:
        - (*github.com/airgap-tools/airgap/manifests/internal/source.Found).Errorf
        - (*github.com/airgap-tools/airgap/internal/hint.Error).WithFix
    funlen:
      lines: 50
      statements: 40
      ignore-comments: true
    gocognit:
      min-complexity: 15
    lll:
      line-length: 120
      tab-width: 4
    nakedret:
      max-func-lines: 0
    depguard:
      # Imports point one way. docs/architecture.md has the table.
      rules:
        # The program is signals and an exit code.
        main:
          list-mode: strict
          files: ["${base-path}/cmd/**", "!$test"]
          allow: [$gostd, github.com/airgap-tools/airgap/internal/command]
        # Only the program knows the command line.
        libraries:
          list-mode: lax
          files:
            - "${base-path}/**"
            - "!${base-path}/cmd/**"
            - "!$test"
          deny:
            - pkg: github.com/airgap-tools/airgap/internal/command
        # Leaves import only leaves.
        leaves:
          list-mode: lax
          files:
            - "${base-path}/internal/**"
            - "${base-path}/mirror/record/**"
            - "${base-path}/mirror/ref/**"
            - "!${base-path}/internal/command/**"
            - "!${base-path}/internal/placement/**"
            - "!$test"
          deny:
            - pkg: github.com/airgap-tools/airgap/internal/placement
            - pkg: github.com/airgap-tools/airgap/manifests
            - pkg: github.com/airgap-tools/airgap/mirror$
            - pkg: github.com/airgap-tools/airgap/mirror/internal
            - pkg: github.com/airgap-tools/airgap/preflight
            - pkg: github.com/airgap-tools/airgap/rewrite
        # placement reads a scan for preflight and rewrite.
        placement:
          list-mode: lax
          files:
            - "${base-path}/internal/placement/**"
            - "!$test"
          deny:
            - pkg: github.com/airgap-tools/airgap/mirror$
            - pkg: github.com/airgap-tools/airgap/preflight
            - pkg: github.com/airgap-tools/airgap/rewrite
        # preflight may import manifests and mirror.
        preflight:
          list-mode: lax
          files:
            - "${base-path}/preflight/**"
            - "!$test"
          deny:
            - pkg: github.com/airgap-tools/airgap/rewrite
        # rewrite may import manifests.
        rewrite:
          list-mode: lax
          files:
            - "${base-path}/rewrite/**"
            - "!$test"
          deny:
            - pkg: github.com/airgap-tools/airgap/mirror$
            - pkg: github.com/airgap-tools/airgap/preflight
        # manifests reads images through oci.Source alone.
        manifests:
          list-mode: lax
          files:
            - "${base-path}/manifests/**"
            - "!$test"
          deny:
            - pkg: github.com/airgap-tools/airgap/mirror$
            - pkg: github.com/airgap-tools/airgap/preflight
            - pkg: github.com/airgap-tools/airgap/rewrite
        # No format knows another. Each may make requests.
        formats:
          list-mode: lax
          files:
            - "${base-path}/manifests/internal/**"
            - "!${base-path}/manifests/internal/scantest/**"
            - "!$test"
          deny:
            - pkg: github.com/airgap-tools/airgap/manifests$
            - pkg: github.com/airgap-tools/airgap/manifests/internal/format
        # What formats and requests share knows neither.
        readers:
          list-mode: lax
          files:
            - "${base-path}/manifests/internal/ansible/**"
            - "${base-path}/manifests/internal/fields/**"
            - "${base-path}/manifests/internal/operators/**"
            - "${base-path}/manifests/internal/shell/**"
            - "${base-path}/manifests/internal/source/**"
            - "!$test"
          deny:
            - pkg: github.com/airgap-tools/airgap/manifests/internal/request
        # mirror knows nothing of Kubernetes.
        mirror:
          list-mode: lax
          files:
            - "${base-path}/mirror/**"
            - "!$test"
          deny:
            - pkg: github.com/airgap-tools/airgap/manifests
            - pkg: github.com/airgap-tools/airgap/preflight
            - pkg: github.com/airgap-tools/airgap/rewrite
        # pack, push, prune and server do not know each other, and nothing below knows them.
        verbs:
          list-mode: lax
          files:
            - "${base-path}/mirror/internal/**"
            - "!$test"
          deny:
            - pkg: github.com/airgap-tools/airgap/mirror$
            - pkg: github.com/airgap-tools/airgap/mirror/internal/pack
            - pkg: github.com/airgap-tools/airgap/mirror/internal/prune
            - pkg: github.com/airgap-tools/airgap/mirror/internal/push
            - pkg: github.com/airgap-tools/airgap/mirror/internal/server
        # The file format, the HTTP client and the server stand on leaves alone.
        transport:
          list-mode: lax
          files:
            - "${base-path}/mirror/internal/archive/**"
            - "${base-path}/mirror/internal/registry/**"
            - "${base-path}/mirror/internal/server/**"
            - "!$test"
          deny:
            - pkg: github.com/airgap-tools/airgap/mirror/internal
        # Bundles are read, and signatures judged, with no network.
        store:
          list-mode: lax
          files:
            - "${base-path}/mirror/internal/cosign/**"
            - "${base-path}/mirror/internal/store/**"
            - "!$test"
          deny:
            - pkg: github.com/airgap-tools/airgap/mirror/internal/registry
            - pkg: github.com/airgap-tools/airgap/mirror/internal/remote
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [funlen, gocognit]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/airgap-tools/airgap]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
