version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - nolintlint
    - unconvert
  exclusions:
    presets:
      - std-error-handling
  settings:
    # Imports point one way; docs/architecture.md has the picture.
    depguard:
      rules:
        foundations:
          files: ["**/document/*.go", "**/vlm/*.go", "!$test"]
          deny:
            - { pkg: vlmocr/, desc: document and vlm import nothing of ours }
        only-the-fleet:
          files: ["$all", "!${base-path}/internal/fleet/**", "!${base-path}/cmd/vlmocr-fleet/**", "!${base-path}/internal/manual/**", "!${base-path}/integration/**"]
          deny:
            - { pkg: go.temporal.io, desc: vlmocr must stay small and quick to start }
            - { pkg: github.com/aws, desc: vlmocr must stay small and quick to start }
            - { pkg: gocloud.dev, desc: vlmocr must stay small and quick to start }
            - { pkg: vlmocr/internal/fleet, desc: vlmocr must stay small and quick to start }
        below-the-stages:
          files:
            - "${base-path}/input/**"
            - "${base-path}/detection/**"
            - "${base-path}/ordering/**"
            - "${base-path}/recognition/**"
            - "${base-path}/correction/**"
            - "${base-path}/output/**"
            - "!$test"
          deny:
            - { pkg: vlmocr/input$, desc: the six stage packages meet only in stages }
            - { pkg: vlmocr/detection$, desc: the six stage packages meet only in stages }
            - { pkg: vlmocr/ordering$, desc: the six stage packages meet only in stages }
            - { pkg: vlmocr/recognition$, desc: the six stage packages meet only in stages }
            - { pkg: vlmocr/correction$, desc: the six stage packages meet only in stages }
            - { pkg: vlmocr/output$, desc: the six stage packages meet only in stages }
            - { pkg: vlmocr/stages, desc: imports point down }
            - { pkg: vlmocr/pipeline, desc: imports point down }

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
