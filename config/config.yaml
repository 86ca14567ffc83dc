# yaml-language-server: $schema=../workflow/schemas/config.schema.json
# Every key is described in docs/config.md.

solvers:
  tissue:
    bundled: tissue
  dead-zone:
    bundled: dead-zone
