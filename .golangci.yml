version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: unused-parameter
        - name: var-naming
formatters:
  enable: [gofmt]
