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
          files: ["${base-path}/document/**", "${base-path}/vlm/**", "!$test"]
          deny:
            - { pkg: vlmocr/, desc: document and vlm import nothing of ours }
        profiling:
          list-mode: lax
          files: ["${base-path}/profiling/**", "!$test"]
          allow: [vlmocr/document]
          deny:
            - { pkg: vlmocr/, desc: every layer times its work }
        # Any package of internal/ that isn't named here lies below the six.
        shared-internals:
          files:
            - "${base-path}/internal/**"
            - "!${base-path}/internal/cli/**"
            - "!${base-path}/internal/server/**"
            - "!${base-path}/internal/doctor/**"
            - "!${base-path}/internal/fleet/**"
            - "!${base-path}/internal/manual/**"
            - "!${base-path}/internal/inputs/**"
            - "!${base-path}/internal/piecework/**"
            - "!$test"
          deny:
            - { pkg: vlmocr/input, desc: imports point down }
            - { pkg: vlmocr/detection, desc: imports point down }
            - { pkg: vlmocr/ordering, desc: imports point down }
            - { pkg: vlmocr/recognition, desc: imports point down }
            - { pkg: vlmocr/correction, desc: imports point down }
            - { pkg: vlmocr/output, desc: imports point down }
            - { pkg: vlmocr/stages, desc: imports point down }
            - { pkg: vlmocr/internal/piecework, desc: imports point down }
        the-six:
          list-mode: lax
          files:
            - "${base-path}/input/**"
            - "${base-path}/detection/**"
            - "${base-path}/ordering/**"
            - "${base-path}/recognition/**"
            - "${base-path}/correction/**"
            - "${base-path}/output/**"
            - "!$test"
          # The compiler keeps each of these to its own package.
          allow: [vlmocr/input/internal/, vlmocr/detection/internal/, vlmocr/ordering/internal/, vlmocr/recognition/internal/, vlmocr/correction/internal/, vlmocr/output/internal/]
          deny:
            - { pkg: vlmocr/input, desc: the six meet only in stages }
            - { pkg: vlmocr/detection, desc: the six meet only in stages }
            - { pkg: vlmocr/ordering, desc: the six meet only in stages }
            - { pkg: vlmocr/recognition, desc: the six meet only in stages }
            - { pkg: vlmocr/correction, desc: the six meet only in stages }
            - { pkg: vlmocr/output, desc: the six meet only in stages }
        below-the-pipeline:
          files:
            - "$all"
            - "!${base-path}/pipeline/**"
            - "!${base-path}/cmd/**"
            - "!${base-path}/benchmarks/**"
            - "!${base-path}/examples/**"
            - "!${base-path}/integration/**"
            - "!${base-path}/internal/cli/**"
            - "!${base-path}/internal/server/**"
            - "!${base-path}/internal/doctor/**"
            - "!${base-path}/internal/fleet/**"
            - "!${base-path}/internal/manual/**"
            - "!${base-path}/internal/piecework/**"
            - "!${base-path}/internal/provider/**"
            - "!$test"
          deny:
            - { pkg: vlmocr/stages, desc: only the pipeline and what is above it may }
            - { pkg: vlmocr/internal/provider, desc: only the pipeline and what is above it may }
            - { pkg: vlmocr/internal/resume, desc: only the pipeline and what is above it may }
            - { pkg: vlmocr/internal/piecework, desc: only the pipeline and what is above it may }
        above-the-pipeline:
          files:
            - "$all"
            - "!${base-path}/cmd/**"
            - "!${base-path}/benchmarks/**"
            - "!${base-path}/examples/**"
            - "!${base-path}/integration/**"
            - "!${base-path}/internal/cli/**"
            - "!${base-path}/internal/server/**"
            - "!${base-path}/internal/doctor/**"
            - "!${base-path}/internal/fleet/**"
            - "!${base-path}/internal/manual/**"
            - "!$test"
          deny:
            - { pkg: vlmocr/pipeline, desc: imports point down }
            - { pkg: vlmocr/internal/server, desc: imports point down }
            - { pkg: vlmocr/internal/doctor, desc: imports point down }
            - { pkg: vlmocr/internal/inputs, desc: imports point down }
        the-command-line:
          files:
            - "$all"
            - "!${base-path}/cmd/**"
            - "!${base-path}/internal/fleet/command/**"
            - "!${base-path}/internal/manual/**"
            - "!$test"
          deny:
            - { pkg: vlmocr/internal/cli, desc: imports point down }
        only-the-fleet:
          files: ["$all", "!${base-path}/internal/fleet/**", "!${base-path}/cmd/vlmocr-fleet/**", "!${base-path}/internal/manual/**", "!${base-path}/integration/**"]
          deny:
            - { pkg: go.temporal.io, desc: vlmocr must stay small and quick to start }
            - { pkg: github.com/aws, desc: vlmocr must stay small and quick to start }
            - { pkg: gocloud.dev, desc: vlmocr must stay small and quick to start }
            - { pkg: vlmocr/internal/fleet, desc: vlmocr must stay small and quick to start }

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
