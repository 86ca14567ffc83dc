# yaml-language-server: $schema=../workflow/schemas/config.schema.json
# Every key is described in docs/config.md.

solvers:
  tissue:
    bundled: tissue
    experiments: [silicone-beam, ecoflex-linear, ecoflex-cubic]
  dead-zone:
    bundled: dead-zone
  dormand-prince:
    bundled: dormand-prince
  fin:
    bundled: fin

validation: config/experiments/intended-use.yaml
accepted: config/accepted.yaml
