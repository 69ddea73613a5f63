# Each job is one script, which also runs in a checkout; docs/testing.md lists them.
stages: [build, lint, test, package, conformance]

default:
  image: debian:12
  interruptible: true

build:
  stage: build
  script: .ci/build
  artifacts:
    paths: [build-ci/prefix]

one-vendor:
  stage: build
  parallel:
    matrix:
      - VENDOR: [amd, intel, asahi]
  script: .ci/build "$VENDOR"

lint:
  stage: lint
  needs: []
  script: .ci/lint

test:
  stage: test
  needs: []
  script: .ci/run --without lint/

demo:
  stage: test
  needs: []
  script: bin/demo

embed:
  stage: test
  needs: [build]
  script: .ci/embed

package:
  stage: package
  needs: []
  before_script:
    - bin/setup --packages
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
  script: .ci/package
  artifacts:
    paths: [build-ci/packages]

install:
  stage: package
  needs: [package]
  script: .ci/install

.sharded:
  stage: conformance
  needs: [build]
  artifacts:
    when: always
    paths: [build-ci/results]

corpus:
  extends: .sharded
  parallel: 2
  script: .ci/corpus "$CI_NODE_INDEX/$CI_NODE_TOTAL"

conformance:
  extends: .sharded
  parallel: 4
  script: .ci/conformance "$CI_NODE_INDEX/$CI_NODE_TOTAL"

merge:
  stage: conformance
  needs: [corpus, conformance]
  when: always
  script: .ci/merge
  artifacts:
    when: always
    paths: [build-ci/corpus.csv, build-ci/conformance.txt]
