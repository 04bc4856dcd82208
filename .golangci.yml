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
    # Imports point one way; docs/architecture.md shows the layers.
    depguard:
      rules:
        data:
          list-mode: lax
          files: ["${base-path}/document/**", "${base-path}/vlm/**", "${base-path}/profiling/**", "!$test"]
          allow: [vlmocr/document]
          deny:
            - { pkg: vlmocr/, desc: every layer imports these }
        stage-packages-and-below:
          list-mode: lax
          files:
            - "${base-path}/{input,detection,ordering,recognition,correction,output}/**"
            - "${base-path}/internal/{formula,geometry,imaging,mupdf,ocr,onnx,sys,text,vlm}/**"
            - "!$test"
          # The compiler keeps each of these to its own package.
          allow: [vlmocr/input/internal/, vlmocr/detection/internal/, vlmocr/ordering/internal/, vlmocr/recognition/internal/, vlmocr/correction/internal/, vlmocr/output/internal/]
          deny:
            - { pkg: vlmocr/input, desc: only the layers above join the stage packages }
            - { pkg: vlmocr/detection, desc: only the layers above join the stage packages }
            - { pkg: vlmocr/ordering, desc: only the layers above join the stage packages }
            - { pkg: vlmocr/recognition, desc: only the layers above join the stage packages }
            - { pkg: vlmocr/correction, desc: only the layers above join the stage packages }
            - { pkg: vlmocr/output, desc: only the layers above join the stage packages }
            - { pkg: vlmocr/stages, desc: imports point down }
            - { pkg: vlmocr/internal/job, desc: imports point down }
        below-the-front-ends:
          files: ["$all", "!${base-path}/{cmd,benchmarks,examples,integration}/**", "!${base-path}/internal/{cli,fleet,mcp,server}/**", "!$test"]
          deny:
            - { pkg: vlmocr/pipeline, desc: imports point down }
            - { pkg: vlmocr/internal/cli, desc: imports point down }
            - { pkg: vlmocr/internal/mcp, desc: imports point down }
            - { pkg: vlmocr/internal/server, desc: imports point down }
        only-the-fleet:
          files: ["$all", "!${base-path}/{internal/fleet,internal/cli/gendocs,cmd/vlmocr-fleet,integration}/**"]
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
