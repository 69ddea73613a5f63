default:
  image: debian:12
  interruptible: true

test:
  script: .ci/run
  timeout: 30 minutes

demo:
  script: bin/demo
